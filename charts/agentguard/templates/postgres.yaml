{{- if not .Values.externalDatabase.secret }}
# Not a volumeClaimTemplate, whose size an upgrade could not change.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "agentguard.metadata" (list $ "postgres") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.postgres.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.postgres.storage }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "agentguard.metadata" (list $ "postgres") | nindent 2 }}
spec:
  selector:
    {{- include "agentguard.selector" "postgres" | nindent 4 }}
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "agentguard.metadata" (list $ "postgres") | nindent 2 }}
spec:
  replicas: 1
  serviceName: agentguard-postgres
  podManagementPolicy: Parallel # or a pod that never became ready would hold up the upgrade that mends it
  selector:
    matchLabels:
      {{- include "agentguard.selector" "postgres" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agentguard.selector" "postgres" | nindent 8 }}
    spec:
      {{- include "agentguard.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: postgres
          {{- include "agentguard.container" (list $ "postgres") | nindent 10 }}
          env:
            {{- range list "owner" "gateway" }}
            - name: {{ upper . }}_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "agentguard.keysSecret" $ }}, key: {{ . }}-password}
            {{- end }}
          ports:
            - {name: postgres, containerPort: 5432}
          # No liveness probe: a restart does not mend a slow database, and would interrupt its recovery.
          readinessProbe:
            tcpSocket: {port: postgres} # it listens only once it has recovered and has its passwords
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.postgres.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: agentguard-postgres}}
        - {name: tmp, emptyDir: {}}
{{- end }}
