# Questions that the search was not tuned on. They are model-labelled: a model that did not write the search wrote them
# from the runbooks' names alone. To keep them unseen, look only at the totals.
unseen:
- query: X of the Alertmanager instances in the X cluster keep restarting, five times or more within 10m.
  path: alertmanager/AlertmanagerClusterCrashlooping.md
- query: X of the Alertmanager instances in the X cluster were unreachable for most of the last 5m.
  path: alertmanager/AlertmanagerClusterDown.md
- query: Every instance of the X Alertmanager cluster fails to deliver at least X of its notifications to X.
  path: alertmanager/AlertmanagerClusterFailedToSendAlerts.md
- query: Alertmanager X/X could not load its new configuration.
  path: alertmanager/AlertmanagerFailedReload.md
- query: The database of etcd member X has reached X of its quota, and writes will stop when it is full.
  path: etcd/etcdBackendQuotaLowSpace.md
- query: On etcd member X, the 99th percentile of gRPC calls to X takes Xs.
  path: etcd/etcdGRPCRequestsSlow.md
- query: On etcd member X, the 99th percentile of fsync takes Xs.
  path: etcd/etcdHighFsyncDurations.md
- query: X of the requests for X ended in an error on etcd member X.
  path: etcd/etcdHighNumberOfFailedGRPCRequests.md
- query: etcd cluster X has only X members, too few for a quorum.
  path: etcd/etcdInsufficientMembers.md
- query: X members of etcd cluster X are down.
  path: etcd/etcdMembersDown.md
- query: Member X of etcd cluster X is without a leader.
  path: etcd/etcdNoLeader.md
- query: Network interface X on X keeps going up and down.
  path: general/NodeNetworkInterfaceFlapping.md
- query: X of the targets of job X in namespace X cannot be scraped.
  path: general/TargetDown.md
- query: This alert always fires, to show that the whole alerting pipeline works.
  path: general/Watchdog.md
- query: List operations of kube-state-metrics fail at a high rate, so metrics about objects may be wrong.
  path: kube-state-metrics/KubeStateMetricsListErrors.md
- query: The pods of kube-state-metrics disagree on --total-shards, so objects may be exposed twice or not at all.
  path: kube-state-metrics/KubeStateMetricsShardingMismatch.md
- query: Some shards of kube-state-metrics are absent, so some objects are not exposed.
  path: kube-state-metrics/KubeStateMetricsShardsMissing.md
- query: Prometheus no longer discovers any Kubernetes API server target.
  path: kubernetes/KubeAPIDown.md
- query: The API server of cluster X uses up its error budget too fast.
  path: kubernetes/KubeAPIErrorBudgetBurn.md
- query: The namespaces' CPU quotas in cluster X add up to more than the cluster has.
  path: kubernetes/KubeCPUQuotaOvercommit.md
- query: 'Container X of pod X/X has been waiting for over an hour (reason: "X").'
  path: kubernetes/KubeContainerWaiting.md
- query: X pods of DaemonSet X/X have not been placed on a node in cluster X.
  path: kubernetes/KubeDaemonSetNotScheduled.md
- query: The update of DaemonSet X/X has made no progress for 15m in cluster X.
  path: kubernetes/KubeDaemonSetRolloutStuck.md
- query: The observed generation of Deployment X/X differs from its spec's, so it may have failed without a rollback.
  path: kubernetes/KubeDeploymentGenerationMismatch.md
- query: Deployment X/X has had fewer available replicas than wanted for over 15 minutes.
  path: kubernetes/KubeDeploymentReplicasMismatch.md
- query: Job X/X has been running for over 12 hours without finishing.
  path: kubernetes/KubeJobCompletion.md
- query: Job X/X ended in failure in cluster X.
  path: kubernetes/KubeJobFailed.md
- query: Pods in cluster X request X bytes more memory than would be left if a node failed.
  path: kubernetes/KubeMemoryOvercommit.md
- query: The namespaces' memory quotas in cluster X add up to more than the cluster has.
  path: kubernetes/KubeMemoryQuotaOvercommit.md
- query: Node X has not been ready for over 15 minutes in cluster X.
  path: kubernetes/KubeNodeNotReady.md
- query: Node X cannot be reached, and its workloads may move elsewhere.
  path: kubernetes/KubeNodeUnreachable.md
- query: Persistent volume X is in phase X in cluster X.
  path: kubernetes/KubePersistentVolumeErrors.md
- query: The volume claimed by X in namespace X has only X free, and will be full within four days.
  path: kubernetes/KubePersistentVolumeFillingUp.md
- query: Prometheus no longer discovers any kube-proxy target.
  path: kubernetes/KubeProxyDown.md
- query: Prometheus no longer discovers any kube-scheduler target.
  path: kubernetes/KubeSchedulerDown.md
- query: The observed generation of StatefulSet X/X differs from its spec's, so it may have failed without a rollback.
  path: kubernetes/KubeStatefulSetGenerationMismatch.md
- query: The kubelet's client certificate on node X runs out in X.
  path: kubernetes/KubeletClientCertificateExpiration.md
- query: Prometheus no longer discovers any kubelet target.
  path: kubernetes/KubeletDown.md
- query: On node X, the slowest pods take X seconds to start.
  path: kubernetes/KubeletPodStartUpLatencyHigh.md
- query: The kubelet's serving certificate on node X runs out in X.
  path: kubernetes/KubeletServerCertificateExpiration.md
- query: The kubelet on node X could not renew its server certificate, X times in 5 minutes.
  path: kubernetes/KubeletServerCertificateRenewalErrors.md
- query: The filesystem on X at X has X% of its space left, and will be full within a day at this rate.
  path: node/NodeFilesystemSpaceFillingUp.md
- query: The connection tracking table on X is X full.
  path: node/NodeHighNumberConntrackEntriesUsed.md
- query: Interface X on X had X errors while sending packets in the last two minutes.
  path: node/NodeNetworkTransmitErrs.md
- query: A device of RAID array X at X has failed, and may need to be swapped.
  path: node/NodeRAIDDiskFailure.md
- query: Prometheus X/X skipped X evaluations of rule groups in the last 5m.
  path: prometheus/PrometheusMissingRuleEvaluations.md
- query: Prometheus X/X has no connection to any Alertmanager.
  path: prometheus/PrometheusNotConnectedToAlertmanagers.md
- query: Prometheus X/X takes in no samples.
  path: prometheus/PrometheusNotIngestingSamples.md
- query: The queue of alerts to be sent by Prometheus X/X will soon be full.
  path: prometheus/PrometheusNotificationQueueRunningFull.md
- query: Remote write in Prometheus X/X wants X shards for queue X, more than its maximum of X.
  path: prometheus/PrometheusRemoteWriteDesiredShards.md
- query: Prometheus X/X could not evaluate X rules in the last 5m.
  path: prometheus/PrometheusRuleFailures.md
- query: Prometheus X/X failed X times in 3h to reload its blocks from disk.
  path: prometheus/PrometheusTSDBReloadsFailing.md
- query: Prometheus X/X dropped X targets, since there were more than target_limit allows.
  path: prometheus/PrometheusTargetLimitHit.md
- query: X targets of Prometheus X/X could not be synced because of an invalid configuration.
  path: prometheus/PrometheusTargetSyncFailure.md
- query: Controller X in namespace X gets errors when it lists resources.
  path: prometheus-operator/PrometheusOperatorListErrors.md
- query: The Prometheus operator in namespace X is not ready to reconcile X.
  path: prometheus-operator/PrometheusOperatorNotReady.md
- query: X of the reconciliations of controller X in namespace X fail.
  path: prometheus-operator/PrometheusOperatorReconcileErrors.md
- query: The Prometheus operator in namespace X refused X resources of kind X.
  path: prometheus-operator/PrometheusOperatorRejectedResources.md
- query: Controller X in namespace X failed its last sync of X objects.
  path: prometheus-operator/PrometheusOperatorSyncFailed.md
- query: Controller X in namespace X gets errors when it watches resources.
  path: prometheus-operator/PrometheusOperatorWatchErrors.md
outside:
- How long should I roast a whole chicken?
- What can I use in place of buttermilk in pancakes?
- My sourdough starter has stopped rising. What now?
- How do I stop rice from sticking to the pot?
- Who won the football world cup in 1998?
- What is the capital of Mongolia?
- When is the best time to prune apple trees?
- How do I get red wine out of a carpet?
- What are the symptoms of a vitamin D deficiency?
- How do I file my income tax return late?
- Recommend a novel for a long flight.
- Why does my cat knock things off the table?
- How do I tune a violin?
- What is the derivative of the natural logarithm?
- Translate "good morning" into Portuguese.
- My car's engine makes a clicking noise and will not start.
- How much should I tip in Japan?
- What is the parental leave policy?
- Write a poem about the sea.
- How do I train for a half marathon?
- My bathtub is filling up and the drain is blocked.
- The kitchen clock runs ten minutes slow.
- My passport expires next month. How do I renew it?
- Who is the leader of the opposition?
- I failed my job interview. What should I do?
- 红烧肉怎么做？
- 明天北京的天气怎么样？
- How do I center a div in CSS?
- Why does my React component render twice?
- How do I write a pivot table in Excel?
- What does the borrow checker do in Rust?
- How do I train a convolutional network on images?
- Kafka consumer group X lags by X messages on topic X.
- MySQL replica X is X seconds behind its primary.
- Redis instance X has evicted X keys in the last 5m.
- Elasticsearch cluster X has X unassigned primary shards.
- RabbitMQ queue X has X unacknowledged messages.
- The Jenkins agent X is offline.
- Stripe webhook deliveries are failing with a signature mismatch.
- How do I reset a user's password in Active Directory?
- The office printer shows a paper jam.
- My iPhone battery drains overnight.
- How do I undo a git rebase?
- Terraform says that the state is locked.
- How do I set up DKIM for our mail domain?
- Why is my Android build slow in Gradle?
- The JVM of service X spends X of its time in garbage collection.
- How do I add a composite index in MongoDB?
- Our CloudFront bill doubled this month.
- How do I configure BGP on a Juniper router?
