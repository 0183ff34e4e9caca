# No caBundle here: the operator owns that field, so an upgrade leaves it alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: agentguard
  labels:
    {{- include "agentguard.labels" . | nindent 4 }}
webhooks:
  # Only what opts in is sent here, so no other pod needs the operator, the guard's own included.
  # No namespace is exempt: a labelled pod there would run unguarded.
  - name: inject.agentguard.dev
    objectSelector:
      matchExpressions:
        - {key: agentguard.dev/run, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, statefulsets, daemonsets]
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    matchConditions:
      # Taking off a finalizer is an update, and must not wait for the operator.
      - name: not-being-deleted
        expression: request.operation == 'CREATE' || !has(oldObject.metadata.deletionTimestamp)
    clientConfig:
      service: {name: agentguard-operator, namespace: {{ .Release.Namespace | quote }}, port: 9443, path: /inject}
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded # a later webhook may add a container
    sideEffects: None
    admissionReviewVersions: [v1]
