{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "agentguard.labels" . | fromYaml) $monitoring.labels }}
{{- $metadata := dict "name" "agentguard" "namespace" .Release.Namespace "labels" $labels }}
{{- if $monitoring.serviceMonitor.enabled }}
---
# Each Service's name becomes its `job`. Pods that are not ready are scraped too, as the alerts need.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: agentguard}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, worker, operator]}
  endpoints:
    - port: metrics
      honorLabels: true # `namespace` is the agent's, not the guard's
---
# These pods are the tenants', so they get no say in their labels, and a cap.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ toJson $metadata }}
spec:
  namespaceSelector: {any: true}
  selector:
    matchExpressions:
      - {key: agentguard.dev/run, operator: Exists}
  sampleLimit: 100
  podMetricsEndpoints:
    - port: agentguard
      relabelings:
        - {action: replace, targetLabel: job, replacement: agentguard-sidecar}
      metricRelabelings:
        - {action: keep, sourceLabels: [__name__], regex: agentguard_hook_.*}
{{- end }}
{{- if $monitoring.prometheusRule.enabled }}
{{- $rules := .Files.Get "monitoring/rules.yaml" | replace "agentguard-system" .Release.Namespace }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  {{- $rules | replace "docs/guides/runbooks.md" $monitoring.prometheusRule.runbookUrl | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: agentguard-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (dict) $labels (dict "grafana_dashboard" "1") | toJson }}
data:
  agentguard.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
