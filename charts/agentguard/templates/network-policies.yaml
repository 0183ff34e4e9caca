{{- if .Values.networkPolicy.enabled }}
{{- $metrics := dict "ports" (list (dict "port" 9090)) }}
{{- $test := dict "podSelector" (dict "matchLabels" (include "agentguard.selector" "test" | fromYaml)) }}
{{- with .Values.networkPolicy.metricsFrom }}{{ $_ := set $metrics "from" (append . $test) }}{{ end }}
# No selector can name the API server. So the ports that it calls are open, and so is egress to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "agentguard.metadata" (list $ "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "agentguard.selector" "gateway" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7443}]
      from:
        - namespaceSelector: {}
          podSelector:
            matchExpressions: [{key: agentguard.dev/run, operator: Exists}]
        - namespaceSelector: {}
          podSelector:
            matchExpressions: [{key: agentguard.dev/applies-to, operator: Exists}]
        - {{ toJson $test }}
        - podSelector: # for the investigator's tool calls
            matchLabels:
              {{- include "agentguard.selector" "worker" | nindent 14 }}
        # So that the probe meets no obstacle but the sandbox namespace's own policy, which it tests.
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ .Values.sandbox.namespace | quote }}}
          podSelector:
            matchLabels:
              {{- include "agentguard.selector" "sandbox-probe" | nindent 14 }}
    - ports: [{port: 7444}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ .Values.sandbox.namespace | quote }}}
    - ports: [{port: 8443}]
    - {{ toJson $metrics }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "agentguard.metadata" (list $ "operator") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "agentguard.selector" "operator" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9443}]
    - {{ toJson $metrics }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "agentguard.metadata" (list $ "worker") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "agentguard.selector" "worker" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - {{ toJson $metrics }}
{{- if .Values.console.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "agentguard.selector" "console" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      {{- with .Values.networkPolicy.consoleFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
{{- if not .Values.externalDatabase.secret }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "agentguard.metadata" (list $ "postgres") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "agentguard.selector" "postgres" | nindent 6 }}
  policyTypes: [Ingress, Egress] # with no egress rule, it calls nobody
  ingress:
    - ports: [{port: 5432}]
      from:
        {{- range list "gateway" "worker" "operator" "migrate" "evaluation" }}
        - podSelector:
            matchLabels:
              {{- include "agentguard.selector" . | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
