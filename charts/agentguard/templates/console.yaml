{{- if .Values.console.enabled }}
{{- $console := .Values.console }}
# No role names it, and no pod has its token: the console calls the API server only with a person's.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
spec:
  selector:
    {{- include "agentguard.selector" "console" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "agentguard.selector" "console" | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
spec:
  replicas: {{ $console.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      {{- include "agentguard.selector" "console" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agentguard.selector" "console" | nindent 8 }}
    spec:
      {{- include "agentguard.pod" . | nindent 6 }}
      serviceAccountName: agentguard-console
      containers:
        - name: console
          {{- include "agentguard.container" (list $ "gateway") | nindent 10 }}
          command: [python, -m, agentguard.console.cluster]
          env:
            - {name: AGENTGUARD_CONSOLE_URL, value: {{ $console.url | quote }}}
            - {name: AGENTGUARD_DEFAULT_NAMESPACE, value: {{ $console.defaultNamespace | quote }}}
            - {name: AGENTGUARD_OIDC_ISSUER, value: {{ $console.oidc.issuer | quote }}}
            - {name: AGENTGUARD_OIDC_CLIENT_ID, value: {{ $console.oidc.clientId | quote }}}
            - {name: AGENTGUARD_OIDC_SCOPES, value: {{ join " " $console.oidc.scopes | quote }}}
            - name: AGENTGUARD_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef: {name: {{ $console.existingSecret | quote }}, key: client-secret, optional: true}
            - name: AGENTGUARD_SESSION_KEY
              valueFrom:
                secretKeyRef: {name: {{ $console.existingSecret | quote }}, key: session-key}
            {{- if $console.oidc.caConfigMap }}
            - {name: AGENTGUARD_OIDC_CA, value: /provider/ca.crt}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # None of them asks the provider or the gateway: a page that says what is down is better than none.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 3} # until the Service has stopped sending requests here
          resources: {{ toJson $console.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: cluster, mountPath: /cluster, readOnly: true}
            {{- if $console.oidc.caConfigMap }}
            - {name: provider, mountPath: /provider, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: cluster, configMap: {name: kube-root-ca.crt}}
        {{- with $console.oidc.caConfigMap }}
        - {name: provider, configMap: {name: {{ quote . }}}}
        {{- end }}
{{- with $console.ingress }}
{{- if .enabled }}
{{- $host := (urlParse $console.url).hostname }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "agentguard.metadata" (list $ "console") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: agentguard-console, port: {name: http}}
{{- end }}
{{- end }}
{{- end }}
