"""What every process's Prometheus metrics share."""

from collections.abc import Callable

from prometheus_client import REGISTRY, Counter, Gauge, disable_created_metrics

MAX_NAMESPACES = 200
OTHER_NAMESPACES = "(other)"
LATENCY_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

LEDGER_ERRORS = Counter(
    "agentguard_ledger_errors",
    "Database operations that failed or took too long, in the gateway, the worker and the operator.",
)
EMERGENCY = Gauge(
    "agentguard_emergency_active",
    "1 while an emergency drops every run to observe, as the gateway and the operator each see it.",
    registry=None,
)

_namespaces: set[str] = set()
disable_created_metrics()  # type: ignore[no-untyped-call]


def bounded(namespace: str) -> str:
    """A namespace as a label's value. Those past the limit share one."""
    if len(_namespaces) < MAX_NAMESPACES:
        _namespaces.add(namespace)
    return namespace if namespace in _namespaces else OTHER_NAMESPACES


def export_emergency(active: Callable[[], bool]) -> None:
    """The gateway and the operator both do, since the absence of either may be the emergency."""
    EMERGENCY.set_function(active)
    REGISTRY.register(EMERGENCY)
