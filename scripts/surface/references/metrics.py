"""metrics.md"""

from collections.abc import Iterator

from ..metrics import PROCESSES, metrics
from .markdown import code, table

_INTRO = """# Metrics

What each process reports to Prometheus on a cluster. [Monitoring](../guides/monitoring.md) says how to
scrape and sum them, and lists the alerts."""


def blocks() -> Iterator[str]:
    found = metrics()
    yield _INTRO
    for process in (*PROCESSES, ""):
        yield f"## The {process}" if process else "## Several processes"
        yield table(
            ["metric", "type", "labels", "meaning"],
            ((code(it.name), it.kind, code(*it.labels), it.meaning) for it in found if it.process == process),
        )
