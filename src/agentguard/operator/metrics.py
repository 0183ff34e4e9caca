"""The reconcilers' metrics."""

from prometheus_client import Counter, Gauge, Histogram

from agentguard.metrics import LATENCY_BUCKETS, bounded
from agentguard.operator.objects import Key

LAG = Histogram(
    "agentguard_reconcile_lag_seconds",
    "From a change to the end of the reconcile that took it in.",
    ["kind"],
    buckets=(*LATENCY_BUCKETS[3:], 60, 300),
)
ERRORS = Counter("agentguard_reconcile_errors", "Reconciles that failed, and will be tried again.", ["kind"])
APPROVALS_TRUSTED = Gauge("agentguard_approvals_trusted", "1 while the API server refuses a forged Approval.")


class Census:
    """Counts the resources of which something is true, by namespace."""

    def __init__(self, name: str, description: str) -> None:
        self.gauge, self._members = Gauge(name, description, ["namespace"]), set[Key]()

    def count(self, key: Key, member: bool) -> None:
        if member != (key in self._members):
            self._members ^= {key}
            self.gauge.labels(bounded(key.namespace)).inc(1 if member else -1)


UNCONNECTED = Census(
    "agentguard_unconnected_runs", "Runs with a running pod whose agent has never called in."
)
FAILING_POLICIES = Census("agentguard_failing_policies", "Policies whose latest spec was not accepted.")
