{{- /* None is aggregated into view, edit or admin: who reads the ledger, or approves, is a choice. */}}
{{- range $role := list "viewer" "author" "approver" "snapshot-reader" "asker" "teacher" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: agentguard-{{ $role }}
  labels:
    {{- include "agentguard.labels" $ | nindent 4 }}
rules:
  - apiGroups: [agentguard.dev]
    resources: [agentruns, agentpolicies, approvals, recoveryplans, frozenevaluations]
    verbs: [get, list, watch]
  - {apiGroups: [agentguard.dev], resources: [agentruns/ledger], verbs: [get, list]}
  - {apiGroups: [agentguard.dev], resources: [frozenevaluations/sets], verbs: [list]}
  - {apiGroups: [agentguard.dev], resources: [frozenevaluations/results], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]} # for `kubectl describe`
  # A ticket tells the gateway who is calling, and grants nothing. It is namespaced, so a RoleBinding will do.
  - {apiGroups: [agentguard.dev], resources: [ledgertickets], verbs: [create]}
  {{- if eq $role "author" }}
  - apiGroups: [agentguard.dev]
    resources: [agentruns, agentpolicies, recoveryplans, frozenevaluations]
    verbs: [create, update, patch, delete, deletecollection]
  - {apiGroups: [agentguard.dev], resources: [frozenevaluations/sets], verbs: [create, delete]}
  {{- else if eq $role "snapshot-reader" }}
  - {apiGroups: [agentguard.dev], resources: [agentruns/snapshots], verbs: [get]} # files, unredacted
  {{- else if eq $role "approver" }}
  - {apiGroups: [agentguard.dev], resources: [approvals], verbs: [create]}
  - {apiGroups: [agentguard.dev], resources: [agentruns], verbs: [approve, confirm]}
  - {apiGroups: [agentguard.dev], resources: [recoveryplans, investigations], verbs: [approve]}
  {{- else if eq $role "asker" }}
  # Its answers quote the namespace's repositories, and what its tools give.
  - {apiGroups: [agentguard.dev], resources: [investigations], verbs: [ask]}
  {{- else if eq $role "teacher" }}
  - {apiGroups: [agentguard.dev], resources: [knowledge], verbs: [teach]} # documents and memories
  {{- end }}
{{- end }}
