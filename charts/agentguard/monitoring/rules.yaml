# A plain Prometheus rules file. The chart wraps it in a PrometheusRule.
# Every selector names its job, since a tenant's pod can export any metric under the sidecars' job.
groups:
  - name: agentguard-agents
    rules:
      # increase() misses what a series had counted before its first scrape, which may be a new namespace's
      # only finding. So a series that is younger than the window counts whole.
      - record: namespace_detector:agentguard_drift_findings:increase10m
        expr: |
          sum by (namespace, detector) (
            (
              max_over_time(agentguard_drift_findings_total{job="agentguard-gateway"}[10m])
              unless max_over_time(agentguard_drift_findings_total{job="agentguard-gateway"}[1h] offset 10m)
            )
            or increase(agentguard_drift_findings_total{job="agentguard-gateway"}[10m])
          )
      - record: namespace:agentguard_denials:increase10m
        expr: |
          sum by (namespace) (
            (
              max_over_time(agentguard_decisions_total{job="agentguard-gateway", outcome="deny", mode="enforce"}[10m])
              unless max_over_time(agentguard_decisions_total{job="agentguard-gateway", outcome="deny", mode="enforce"}[1h] offset 10m)
            )
            or increase(agentguard_decisions_total{job="agentguard-gateway", outcome="deny", mode="enforce"}[10m])
          )

      - alert: AgentGuardDrift
        expr: namespace_detector:agentguard_drift_findings:increase10m > 0
        labels: {severity: warning}
        annotations:
          summary: "An agent in {{ $labels.namespace }} is drifting: {{ $labels.detector }}."
          description: >-
            Find the run with `kubectl get agentruns -n {{ $labels.namespace }}`, and read its findings with
            `kubectl agentguard events RUN -n {{ $labels.namespace }}`.
          runbook_url: docs/guides/runbooks.md#agentguarddrift

      - alert: AgentGuardDenialSurge
        expr: |
          namespace:agentguard_denials:increase10m >= 10
          unless namespace:agentguard_denials:increase10m <= 3 * 600 * sum by (namespace) (
            rate(agentguard_decisions_total{job="agentguard-gateway", outcome="deny", mode="enforce"}[6h] offset 10m)
          )
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | printf "%.0f" }} calls were denied in {{ $labels.namespace }} in 10 minutes.'
          description: >-
            Either an agent keeps trying what it may not do, or a policy has begun to block ordinary work.
            `kubectl get agentruns -n {{ $labels.namespace }}` shows whether it is one run or all of them.
          runbook_url: docs/guides/runbooks.md#agentguarddenialsurge

      - alert: AgentGuardRequestWaiting
        expr: max by (namespace) (agentguard_oldest_pending_request_seconds{job="agentguard-gateway"}) > 900
        labels: {severity: warning}
        annotations:
          summary: A held call in {{ $labels.namespace }} has waited {{ $value | humanizeDuration }} for a person.
          description: See it with `kubectl agentguard approvals -n {{ $labels.namespace }}`, and approve or deny it.
          runbook_url: docs/guides/runbooks.md#agentguardrequestwaiting

      - alert: AgentGuardAgentNotConnected
        expr: max by (namespace) (agentguard_unconnected_runs{job="agentguard-operator"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An agent in {{ $labels.namespace }} is running, and has never called its guard.
          description: >-
            It may be working unguarded. `kubectl get agentruns -n {{ $labels.namespace }}` shows which run is not
            connected. Check that its client reads the hook's settings.
          runbook_url: docs/guides/runbooks.md#agentguardagentnotconnected

      - alert: AgentGuardPolicyFailing
        expr: max by (namespace) (agentguard_failing_policies{job="agentguard-operator"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An AgentPolicy in {{ $labels.namespace }} was not accepted.
          description: >-
            Its latest rules are not in force. `kubectl describe agentpolicies -n {{ $labels.namespace }}` names
            the field and the fix.
          runbook_url: docs/guides/runbooks.md#agentguardpolicyfailing

      - alert: AgentGuardSidecarFailing
        expr: |
          sum by (namespace) (rate(agentguard_hook_calls_total{job="agentguard-sidecar", outcome="failed"}[5m])) > 0
          unless on () ALERTS{alertname="AgentGuardFailingClosed"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls in {{ $labels.namespace }} are blocked with no decision, though the gateway is up.
          description: >-
            `kubectl logs -n {{ $labels.namespace }} -l agentguard.dev/run -c agentguard` says why. Look first
            for a NetworkPolicy that stops egress to the gateway.
          runbook_url: docs/guides/runbooks.md#agentguardsidecarfailing

  - name: agentguard-guard
    rules:
      - alert: AgentGuardFailingClosed
        expr: absent(up{job="agentguard-gateway"} == 1)
        for: 1m
        labels: {severity: critical, cause: gateway}
        annotations:
          summary: No AgentGuard gateway is up, so every enforced call is blocked.
          description: >-
            See `kubectl get pods -n agentguard-system`, and the events and logs of the gateway's pods. If they are
            healthy, Prometheus cannot scrape them.
          runbook_url: docs/guides/runbooks.md#agentguardfailingclosed

      - alert: AgentGuardFailingClosed
        expr: max(agentguard_ledger_up{job="agentguard-gateway"}) == 0
        for: 1m
        labels: {severity: critical, cause: ledger}
        annotations:
          summary: No AgentGuard gateway can reach Postgres, so every enforced call is blocked.
          description: >-
            `kubectl logs -n agentguard-system deployment/agentguard-gateway` says why. Calls go on by themselves
            once the database is back.
          runbook_url: docs/guides/runbooks.md#agentguardfailingclosed

      - alert: AgentGuardFailingClosed
        expr: |
          sum(rate(agentguard_failed_calls_total{job="agentguard-gateway", code="UNAVAILABLE"}[3m])) > 0
          and sum(rate(agentguard_ledger_errors_total{job="agentguard-gateway"}[3m])) > 0
          and max(agentguard_ledger_up{job="agentguard-gateway"}) == 1
        for: 4m
        labels: {severity: critical, cause: commits}
        annotations:
          summary: Postgres answers, but AgentGuard's commits keep failing, and those calls are blocked.
          description: Look for a full disk, a read-only replica or a long lock in the database's log.
          runbook_url: docs/guides/runbooks.md#agentguardfailingclosed

      - alert: AgentGuardEmergency
        expr: max(agentguard_emergency_active{job=~"agentguard-gateway|agentguard-operator"}) == 1
        labels: {severity: critical}
        annotations:
          summary: An emergency is declared, and AgentGuard's policies block nothing.
          description: >-
            `kubectl get configmap agentguard-emergency -n agentguard-system -o yaml` says who declared it and why.
            Delete it to enforce again.
          runbook_url: docs/guides/runbooks.md#agentguardemergency

      - alert: AgentGuardOperatorDown
        expr: absent(up{job="agentguard-operator"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The AgentGuard operator is down, so no guarded pod can start and no Approval takes effect.
          description: >-
            Running agents are still decided. See `kubectl get pods -n agentguard-system`, and the events and logs
            of the operator's pod.
          runbook_url: docs/guides/runbooks.md#agentguardoperatordown

      - alert: AgentGuardOperatorLagging
        expr: |
          histogram_quantile(0.9, sum by (kind, le) (
            rate(agentguard_reconcile_lag_seconds_bucket{job="agentguard-operator"}[5m])
          )) > 30
          or sum by (kind) (rate(agentguard_reconcile_errors_total{job="agentguard-operator"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The AgentGuard operator is slow to reconcile {{ $labels.kind }}, or keeps failing to.
          description: Look for "cannot reconcile" in `kubectl logs -n agentguard-system deployment/agentguard-operator`.
          runbook_url: docs/guides/runbooks.md#agentguardoperatorlagging

      - alert: AgentGuardWorkerDown
        expr: absent(up{job="agentguard-worker"} == 1) or max(agentguard_workers{job="agentguard-gateway"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No AgentGuard worker is working, so no run is diagnosed.
          description: >-
            Calls are still decided, and no diagnosis is lost. See `kubectl get pods -n agentguard-system`, and the
            events and logs of the worker's pod.
          runbook_url: docs/guides/runbooks.md#agentguardworkerdown

      - alert: AgentGuardJobsStuck
        expr: |
          max(agentguard_oldest_open_job_seconds{job="agentguard-gateway"}) > 1800
          and max(agentguard_workers{job="agentguard-gateway"}) > 0
        for: 5m
        labels: {severity: warning, cause: backlog}
        annotations:
          summary: A job has waited {{ $value | humanizeDuration }} for the AgentGuard worker.
          description: >-
            `kubectl logs -n agentguard-system deployment/agentguard-worker` shows whether jobs are slow or are
            being postponed. If they are only slow, raise worker.replicas.
          runbook_url: docs/guides/runbooks.md#agentguardjobsstuck

      - alert: AgentGuardJobsStuck
        expr: max(agentguard_failed_jobs{job="agentguard-gateway"}) > 0
        labels: {severity: warning, cause: failed}
        annotations:
          summary: The AgentGuard worker has given up a job in the last hour.
          description: >-
            Look for "given_up" and "refused" in `kubectl logs -n agentguard-system deployment/agentguard-worker`,
            and for OOMKilled in its pod's status.
          runbook_url: docs/guides/runbooks.md#agentguardjobsstuck

      - alert: AgentGuardApprovalsUntrusted
        expr: max(agentguard_approvals_trusted{job="agentguard-operator"}) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The API server is not seen to refuse a forged Approval, so AgentGuard honours none.
          description: >-
            Check that `kubectl get validatingadmissionpolicy,validatingadmissionpolicybinding agentguard-approvals`
            finds both. Upgrading the Helm release with its present values puts them back.
          runbook_url: docs/guides/runbooks.md#agentguardapprovalsuntrusted

      - alert: AgentGuardCertificateExpiring
        expr: max(agentguard_certificate_expiry_timestamp_seconds{job="agentguard-operator"} > 0) - time() < 7 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: AgentGuard's certificate has less than a week left, and has not been renewed.
          description: >-
            Once it ends, every enforced call is blocked. Look for "cannot keep the certificates" in the operator's
            log, or with cert-manager see `kubectl describe certificate agentguard-tls -n agentguard-system`.
          runbook_url: docs/guides/runbooks.md#agentguardcertificateexpiring

      - alert: AgentGuardNotificationsFailing
        expr: |
          sum(increase(agentguard_notifications_total{job="agentguard-operator", result="dropped"}[1h])) > 0
          or (
            sum(increase(agentguard_notifications_total{job="agentguard-operator", result="retried"}[10m])) > 0
            and sum(increase(agentguard_notifications_total{job="agentguard-operator", result="sent"}[10m])) == 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: AgentGuard's notifications are not reaching their receiver.
          description: >-
            Look for "notification" in `kubectl logs -n agentguard-system deployment/agentguard-operator`, and for
            calls that nobody was told of with `kubectl agentguard approvals -A`.
          runbook_url: docs/guides/runbooks.md#agentguardnotificationsfailing
