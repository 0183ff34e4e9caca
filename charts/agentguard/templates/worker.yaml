{{- $worker := .Values.worker -}}
{{- $investigator := .Values.investigator -}}
{{- $tools := pick $investigator "repositories" "servers" | merge (dict "version" "agentguard.tools.v1") | toYaml -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "agentguard.metadata" (list $ "worker") | nindent 2 }}
data:
  tools.yaml: |
    {{- $tools | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "agentguard.metadata" (list $ "worker") | nindent 2 }}
spec:
  selector:
    {{- include "agentguard.selector" "worker" | nindent 4 }}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics, appProtocol: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "agentguard.metadata" (list $ "worker") | nindent 2 }}
spec:
  replicas: {{ $worker.replicas }}
  selector:
    matchLabels:
      {{- include "agentguard.selector" "worker" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agentguard.selector" "worker" | nindent 8 }}
      annotations:
        agentguard.dev/tools: {{ sha256sum $tools }} # so that they are in force when an upgrade returns
    spec:
      {{- include "agentguard.pod" . | nindent 6 }}
      serviceAccountName: agentguard-worker
      containers:
        - name: worker
          {{- include "agentguard.container" (list $ "gateway") | nindent 10 }}
          command: [python, -m, agentguard.worker.cluster]
          env:
            {{- include "agentguard.workerEnvironment" . | nindent 12 }}
            - {name: AGENTGUARD_TOOLS, value: /etc/agentguard/tools.yaml}
            {{- with $investigator.skills }}
            - {name: AGENTGUARD_SKILLS, value: {{ quote . }}}
            {{- end }}
            {{- include "agentguard.telemetryEnvironment" . | indent 12 }}
          ports:
            - {name: metrics, containerPort: 9090}
          {{- include "agentguard.probes" . | nindent 10 }}
          resources: {{ toJson $worker.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: identity, mountPath: /var/run/secrets/agentguard.dev, readOnly: true}
            - {name: tools, mountPath: /etc/agentguard, readOnly: true}
            {{- range $name, $_ := $investigator.volumes }}
            - {name: mnt-{{ $name }}, mountPath: /mnt/{{ $name }}, readOnly: true}
            {{- end }}
            {{- include "agentguard.telemetryMounts" . | indent 12 }}
            {{- if $worker.models.volume }}
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: identity # what the gateway knows the investigator by
          projected:
            sources: [{serviceAccountToken: {audience: agentguard, path: token}}]
        - {name: tools, configMap: {name: agentguard-worker}}
        {{- range $name, $volume := $investigator.volumes }}
        - {{ merge (dict "name" (print "mnt-" $name)) $volume | toJson }}
        {{- end }}
        {{- include "agentguard.telemetryVolumes" . | indent 8 }}
        {{- with $worker.models.volume }}
        - {{ merge (dict "name" "models") . | toJson }}
        {{- end }}
