{{- if .Values.tls.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "agentguard.metadata" (list $ "tls") | nindent 2 }}
spec:
  secretName: agentguard-tls
  issuerRef: {{ toJson .Values.tls.certManager.issuerRef }}
  dnsNames:
    - agentguard-gateway.{{ .Release.Namespace }}.svc
    - agentguard-operator.{{ .Release.Namespace }}.svc
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
{{- end }}
