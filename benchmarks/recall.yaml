# Memories, and questions with the one that each should recall. All is written and labelled by a model.
# The relevance formula was set on `development`. A question with null should recall nothing.
memories:
  failover: The payments database fails over to the replica in eu-west-1, and the application reconnects within a minute.
  keys: To rotate the signing key, add the new key to the JWKS, wait an hour for caches, then remove the old key.
  freeze: No deploys to production are allowed on Fridays after 14:00 UTC, unless the incident commander agrees.
  oom: In March the search indexer was OOMKilled every night, because its batch size had grown to 50,000 documents.
  kafka: When the orders consumer lags, add replicas up to the topic's 24 partitions. More than that sit idle.
  certs: TLS certificates for the public ingress are renewed by cert-manager 30 days before they expire.
  owner: The checkout service belongs to team Basket, whose on-call is paged through the basket-oncall schedule.
  flaky: test_refund_timeout is flaky on shared runners. It depends on the wall clock, and a retry usually passes.
  disk: Prometheus filled its volume in June. We cut retention from 30 to 15 days and dropped the per-pod histograms.
  dns: Intermittent name resolution failures came from ndots 5. Setting ndots to 2 in the pod's dnsConfig ended them.
  migrations: Schema migrations run as a Helm pre-upgrade hook and must stay compatible with the previous release.
  rate: The model provider allows us 400 requests a minute. Agents that pass it get HTTP 429 and must back off.
  backups: Postgres is backed up nightly with pgBackRest to object storage, and a restore takes about 40 minutes.
  redis: The session cache in Redis evicts with allkeys-lru. Flushing it logs every customer out.
  drain: Before draining a node, cordon it and check that each PodDisruptionBudget allows one eviction.
  registry: Image pulls fail with 401 when the registry token in the regcred secret has expired. It lasts 12 hours.
  flags: The new pricing engine is behind the feature flag pricing-v2. Turning the flag off is the quickest rollback.
  lock: A Terraform state lock left by a cancelled pipeline is released with terraform force-unlock and the lock's id.
  npm: Builds in the sandbox have no network, so npm install fails there. Use the vendored cache with --offline.
  clock: Tokens were refused as not yet valid after one node's clock drifted by 90 seconds. Restarting chronyd mended it.
  zh-db: 订单数据库的主从切换需要先停止写入，然后提升从库为主库。
  zh-log: 日志保留期限是三十天，超过期限的日志会被归档到对象存储。
development:
  Where does the payments database fail over to?: failover
  how do I rotate the JWT signing key: keys
  Can I ship to production on a Friday evening?: freeze
  search indexer keeps running out of memory: oom
  The orders consumer is lagging behind. Should I scale it?: kafka
  Who owns checkout?: owner
  test_refund_timeout failed again: flaky
  Prometheus disk is almost full: disk
  pods sometimes cannot resolve DNS names: dns
  why do agents get 429 from the model provider: rate
  How long does it take to restore Postgres from backup?: backups
  订单数据库怎么做主从切换？: zh-db
  How do I bake sourdough bread?: null
  Who won the football world cup?: null
  Why did this run fail, and what does our runbook say?: null
  What does this change touch?: null
  How do I configure an Istio virtual service?: null
  etcd has no leader: null
  Which database does the reporting team use?: null
  the production line at the bakery stops on Fridays: null
  How do I rotate a picture in Photoshop?: null
  the node exporter is down: null
  红烧肉怎么做？: null
  how do we verify it?: null
unseen:
  When are the ingress certificates renewed?: certs
  when do schema migrations run during an upgrade: migrations
  Is it safe to flush the Redis session cache?: redis
  what should I check before I drain a node: drain
  ImagePullBackOff with 401 unauthorized from the registry: registry
  How do we roll back the new pricing engine?: flags
  terraform says the state is locked: lock
  npm install fails in the sandbox: npm
  tokens are rejected as not valid yet: clock
  who do I page about the checkout service: owner
  how many partitions does the orders topic have: kafka
  日志保留多久？: zh-log
  What wine goes with fish?: null
  Translate good morning into French: null
  KubeAPIErrorBudgetBurn is firing: null
  How do I add a dashboard to Grafana?: null
  what is the capital of Australia: null
  Which tests reach the cart module?: null
  my front door lock is stuck: null
  How do I upgrade the Kafka brokers?: null
  compare Helm and Kustomize: null
  the load balancer returns 502: null
  今天天气怎么样？: null
  plan a task to add dark mode: null
