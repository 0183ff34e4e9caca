{{- define "agentguard.migratePod" -}}
metadata:
  labels:
    {{- include "agentguard.selector" "migrate" | nindent 4 }}
spec:
  {{- include "agentguard.pod" . | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: OnFailure
  containers:
    - name: migrate
      {{- include "agentguard.container" (list $ "operator") | nindent 6 }}
      command: [python, -m, agentguard.operator.migrate]
      env:
        {{- include "agentguard.environment" (list $ "owner") | nindent 8 }}
        - name: AGENTGUARD_GATEWAY_ROLE
          {{- with .Values.externalDatabase }}
          value: {{ empty .secret | ternary "agentguard_gateway" .gatewayRole | quote }}
          {{- end }}
      resources: {{ toJson .Values.operator.resources }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
  volumes:
    - {name: tmp, emptyDir: {}}
{{- end }}
{{- $pod := include "agentguard.migratePod" . -}}
# Not a hook: one before the install would wait for Postgres, and one after it for pods that wait for it.
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, and where the chart is only rendered the revision is always 1.
  name: agentguard-migrate-{{ .Release.Revision }}-{{ sha256sum $pod | trunc 6 }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agentguard.labels" . | nindent 4 }}
    app.kubernetes.io/component: migrate
spec:
  backoffLimit: 100 # the new pods wait for it, so it must outlast a database that is slow to come
  template:
    {{- $pod | nindent 4 }}
---
{{- $restored := fromYaml $pod }}
{{- $_ := set (first $restored.spec.containers) "args" (list "--restored") }}
# Never scheduled: it is the template of the Job that follows a restore. See docs/guides/backup.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "agentguard.metadata" (list $ "restored") | nindent 2 }}
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      template:
        {{- toYaml $restored | nindent 8 }}
