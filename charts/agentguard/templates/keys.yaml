{{- if not .Values.keys.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace "agentguard-keys").data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "agentguard.metadata" (list $ "keys") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep # the ledger's digests were made with it
data:
  {{- range list "digest-key" "owner-password" "gateway-password" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) }}
  {{- end }}
{{- end }}
