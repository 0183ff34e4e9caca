{{- $account := dict "kind" "ServiceAccount" "name" "agentguard-gateway" "namespace" .Release.Namespace -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "agentguard.metadata" (list $ "gateway") | nindent 2 }}
---
{{ include "agentguard.boundRole" (list $ "ClusterRole" "agentguard-gateway" $account) }}
rules:
  # Which pod is calling, and which run its label names.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  # What a person may read.
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
{{ include "agentguard.boundRole" (list $ "Role" "agentguard-gateway" $account) }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [agentguard-tls], verbs: [get]}
