"""Every Prometheus metric. Each is an object at the top of a module, so importing finds it."""

from dataclasses import dataclass
from importlib import import_module

from prometheus_client.metrics import MetricWrapperBase

from . import ROOT

PROCESSES = ("gateway", "worker", "operator", "sidecar")


@dataclass(frozen=True)
class Metric:
    name: str
    kind: str
    labels: tuple[str, ...]
    meaning: str
    process: str
    """Empty if several report it."""


def metrics() -> list[Metric]:
    found: dict[str, Metric] = {}
    for process, module in sorted(_modules()):  # shared modules first, since the others import from them
        for value in vars(import_module(module)).values():
            if isinstance(wrapper := getattr(value, "gauge", value), MetricWrapperBase):
                [family] = wrapper.describe()
                name = f"{family.name}_total" if family.type == "counter" else family.name
                metric = Metric(name, family.type, wrapper._labelnames, family.documentation, process)
                found.setdefault(name, metric)
    return list(found.values())


def _modules() -> list[tuple[str, str]]:
    return [
        (parts[1] if parts[1] in PROCESSES else "", ".".join(parts))
        for path in ROOT.glob("src/agentguard/**/*.py")
        if "from prometheus_client import" in path.read_text()
        for parts in [path.relative_to(ROOT / "src").with_suffix("").parts]
    ]
