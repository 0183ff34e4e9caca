{{/* The labels of every object. Takes the root context. */}}
{{- define "agentguard.labels" -}}
app.kubernetes.io/name: agentguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The labels of a component's pods. Takes its name. No version, which would restart Postgres. */}}
{{- define "agentguard.selector" -}}
app.kubernetes.io/name: agentguard
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* The metadata of a component's object. Takes (list $ COMPONENT). */}}
{{- define "agentguard.metadata" -}}
name: agentguard-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "agentguard.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ IMAGE). */}}
{{- define "agentguard.image" -}}
{{- $ := first . }}
{{- $tag := eq (last .) "postgres" | ternary $.Values.postgres.imageTag ($.Values.image.tag | default $.Chart.AppVersion) }}
{{- printf "%s/agentguard-%s:%s" (trimSuffix "/" $.Values.image.registry) (last .) $tag }}
{{- end }}

{{- define "agentguard.pullSecrets" -}}
{{- $references := list }}
{{- range .Values.image.pullSecrets }}{{ $references = append $references (dict "name" .) }}{{ end }}
{{- toJson $references }}
{{- end }}

{{/* What the spec of each of our pods has: the `restricted` Pod Security Standard, and where it may run. */}}
{{- define "agentguard.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- if .Values.image.pullSecrets }}
imagePullSecrets: {{ include "agentguard.pullSecrets" . }}
{{- end }}
{{- range $field, $value := .Values.scheduling }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What each of our containers has. Takes (list $ IMAGE). */}}
{{- define "agentguard.container" -}}
image: {{ include "agentguard.image" . | quote }}
imagePullPolicy: {{ (first .).Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "agentguard.probes" -}}
startupProbe:
  httpGet: {path: /livez, port: metrics}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 180
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 2
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /livez, port: metrics}
  timeoutSeconds: 10
  failureThreshold: 6
{{- end }}

{{- define "agentguard.keysSecret" -}}
{{ .Values.keys.existingSecret | default "agentguard-keys" | quote }}
{{- end }}

{{/* The namespace, and the database as the `owner` or the `gateway`. Takes (list $ ROLE). */}}
{{- define "agentguard.environment" -}}
{{- $ := first . }}
{{- $gateway := eq (last .) "gateway" -}}
- {name: AGENTGUARD_NAMESPACE, value: {{ $.Release.Namespace | quote }}}
{{- $external := $.Values.externalDatabase }}
{{- if $external.secret }}
- name: AGENTGUARD_DATABASE_URL
  valueFrom:
    secretKeyRef:
      name: {{ and $gateway $external.gatewaySecret | default $external.secret | quote }}
      key: {{ $external.key | quote }}
{{- else }}
- name: AGENTGUARD_DATABASE_URL
  value: postgresql://{{ ternary "agentguard_gateway" "agentguard" $gateway }}@agentguard-postgres/agentguard
- name: PGPASSWORD
  valueFrom:
    secretKeyRef: {name: {{ include "agentguard.keysSecret" $ }}, key: {{ last . }}-password}
{{- end }}
{{- end }}
