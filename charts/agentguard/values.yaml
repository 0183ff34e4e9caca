image:
  registry: localhost # what `make images push REGISTRY=...` was given
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

gateway:
  replicas: 2
  retentionDays: 90 # 0 keeps every run
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 1Gi}

worker:
  replicas: 1
  resources: # each of its three lanes is a process, and may load the models
    requests: {cpu: 100m, memory: 1Gi}
    limits: {memory: 3Gi}
  # For similar cases and the knowledge base. Each is the name of one that the image holds, a folder under /models, or none.
  models:
    embedding: "" # the image's default
    reranking: "" # a cross-encoder; by default there is none
    volume: {} # mounted at /models, such as {persistentVolumeClaim: {claimName: models}}
  # An OpenAI-compatible endpoint. It is sent redacted parts of the runs of every namespace.
  languageModel:
    url: ""
    name: ""
    existingSecret: "" # holds key
    timeoutSeconds: 60

# What answers `kubectl agentguard ask`, in the worker.
investigator:
  volumes: {} # by name, each mounted read-only at /mnt/NAME, such as {code: {persistentVolumeClaim: {claimName: clones}}}
  repositories: [] # such as {name: shop, namespaces: [shop], path: /mnt/code/shop}
  servers: [] # MCP servers, such as {name: tickets, namespaces: [shop], url: "https://tickets.example.com/mcp"}
  skills: "" # a folder of your own skills, under /mnt
  teachingAccounts: [] # NAMESPACE/NAME of each service account that may teach, given the role too

# Copies of each run's workspace, kept in the database for as long as the run.
snapshots:
  enabled: true
  fileMiB: 16 # a larger file is skipped
  treeMiB: 512 # a larger workspace has no snapshot
  namespaceMiB: 4096 # all of one namespace's together

# The pods in which the worker runs checks and recoveries.
sandbox:
  namespace: agentguard-sandbox # the chart makes it, and an uninstall leaves it
  acceptOpenNetwork: false # otherwise the worker refuses where NetworkPolicy is not enforced
  runtimeClassName: "" # such as gvisor
  pullPolicy: "" # of the checks' images; by default image.pullPolicy
  maxPods: 8
  nodeSelector: {}
  tolerations: []
  limits: {seconds: 600, memoryMiB: 2048, diskMiB: 1024, processes: 512}

# The Jobs of FrozenEvaluations. Their pods have the worker's models and sandboxes.
evaluation:
  atOnce: 2 # the others wait their turn
  parallelism: 4 # pods of one evaluation
  deadlineHours: 24
  namespaceMiB: 1024 # of pushed sets and sealed runs, in the database
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 2Gi}

# One web console for everybody, who sign in by OIDC. `kubectl agentguard console` needs none of this.
console:
  enabled: false
  url: "" # where people open it, such as https://agentguard.example.com
  existingSecret: "" # holds session-key, and client-secret unless the client is a public one
  defaultNamespace: default # where those start who may not read every namespace
  replicas: 2
  oidc:
    issuer: "" # one that the API server trusts
    clientId: "" # an audience that the API server accepts
    scopes: [email, profile] # besides openid; some providers need groups
    caConfigMap: "" # holds ca.crt, if no public authority has signed the issuer's certificate
  ingress:
    enabled: false
    className: ""
    annotations: {}
    tlsSecret: "" # by default the controller's own certificate
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}

operator:
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 512Mi}

sidecar:
  resources:
    requests: {cpu: 10m, memory: 96Mi}
    limits: {memory: 512Mi}

# Where the guard's own pods run.
scheduling:
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""

# The chart's own Postgres. It is left out when externalDatabase.secret is set.
postgres:
  imageTag: "18" # apart from image.tag, so that an upgrade does not restart it
  storage: 10Gi
  storageClass: "" # the cluster's default
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

# Secrets that each hold a Postgres address, under `key`.
externalDatabase:
  secret: "" # of the role that owns the database
  gatewaySecret: "" # of a second role, for the gateway
  gatewayRole: "" # that role's name
  key: uri

keys:
  # Holds digest-key, and for the chart's own Postgres owner-password and gateway-password.
  # Set it where the chart is rendered with no cluster to ask, as by Argo CD or `helm template`.
  existingSecret: ""

tls:
  certManager:
    enabled: false
    issuerRef: {} # name, kind and group of a CA issuer

notifications:
  existingSecret: "" # holds url and secret
  format: json # or slack

# Decisions, drift and diagnoses, redacted, of every namespace. Each output is off until it is named.
telemetry:
  otlp:
    endpoint: "" # such as http://collector.observability:4318
    protocol: http/protobuf # or grpc
    existingSecret: "" # holds headers
    tlsSecret: "" # holds ca.crt, and is mounted at /collector
    env: {} # any other OTEL_* settings
  jsonl:
    volume: {} # mounted at /telemetry, such as {emptyDir: {}}
    sizeMiB: 100 # of one pod's files

networkPolicy:
  enabled: true
  consoleFrom: [] # NetworkPolicy peers that may reach the console; none means all
  metricsFrom: [] # NetworkPolicy peers that may scrape; none means all

monitoring:
  labels: {} # those that your Prometheus selects by
  serviceMonitor:
    enabled: false
  prometheusRule:
    enabled: false
    runbookUrl: docs/guides/runbooks.md # where you publish that page; each alert links to its section
  dashboard:
    enabled: false
