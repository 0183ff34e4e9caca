apiVersion: v1
kind: Service
metadata:
  {{- include "agentguard.metadata" (list $ "gateway") | nindent 2 }}
spec:
  selector:
    {{- include "agentguard.selector" "gateway" | nindent 4 }}
  ports:
    - {name: agents, port: 7443, targetPort: agents, appProtocol: tls}
    - {name: snapshots, port: 7444, targetPort: snapshots, appProtocol: tls}
    - {name: people, port: 8443, targetPort: people, appProtocol: tls}
    - {name: metrics, port: 9090, targetPort: metrics, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "agentguard.metadata" (list $ "gateway") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "agentguard.selector" "gateway" | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "agentguard.metadata" (list $ "gateway") | nindent 2 }}
spec:
  replicas: {{ .Values.gateway.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      {{- include "agentguard.selector" "gateway" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agentguard.selector" "gateway" | nindent 8 }}
    spec:
      {{- include "agentguard.pod" . | nindent 6 }}
      serviceAccountName: agentguard-gateway
      terminationGracePeriodSeconds: 30 # it drains by itself, in 15 seconds at most
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "agentguard.selector" "gateway" | nindent 14 }}
        {{- end }}
      containers:
        - name: gateway
          {{- include "agentguard.container" (list $ "gateway") | nindent 10 }}
          command: [python, -m, agentguard.gateway.cluster]
          env:
            {{- include "agentguard.environment" (list $ "gateway") | nindent 12 }}
            - name: AGENTGUARD_DIGEST_KEY
              valueFrom:
                secretKeyRef: {name: {{ include "agentguard.keysSecret" . }}, key: digest-key}
            - {name: AGENTGUARD_RETENTION_DAYS, value: {{ .Values.gateway.retentionDays | int | quote }}}
            - {name: AGENTGUARD_SNAPSHOTS, value: {{ ternary "on" "off" .Values.snapshots.enabled | quote }}}
            - {name: AGENTGUARD_SNAPSHOT_FILE_MIB, value: {{ .Values.snapshots.fileMiB | int | quote }}}
            - {name: AGENTGUARD_SNAPSHOT_TREE_MIB, value: {{ .Values.snapshots.treeMiB | int | quote }}}
            - {name: AGENTGUARD_SNAPSHOT_NAMESPACE_MIB, value: {{ .Values.snapshots.namespaceMiB | int | quote }}}
            - {name: AGENTGUARD_EVALUATION_NAMESPACE_MIB, value: {{ .Values.evaluation.namespaceMiB | int | quote }}}
            {{- with .Values.investigator.teachingAccounts }}
            - {name: AGENTGUARD_TEACHING_ACCOUNTS, value: {{ join " " . | quote }}}
            {{- end }}
            {{- include "agentguard.telemetryEnvironment" . | indent 12 }}
          ports:
            - {name: agents, containerPort: 7443}
            - {name: snapshots, containerPort: 7444}
            - {name: people, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
          {{- include "agentguard.probes" . | nindent 10 }}
          resources: {{ toJson .Values.gateway.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- include "agentguard.telemetryMounts" . | indent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "agentguard.telemetryVolumes" . | indent 8 }}
