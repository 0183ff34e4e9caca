"""The targets for speed and memory, and the last figure measured for each, which `benchmarks.chart` draws."""

import json
from pathlib import Path
from typing import NamedTuple

MEASURED = Path(__file__).with_name("figures.json")


class Target(NamedTuple):
    label: str
    limit: float
    at_least: bool = False
    unit: str = "x"

    def margin(self, value):
        """Over 1 is better than the target."""
        return value / self.limit if self.at_least else self.limit / value

    def spelled(self, value):
        return f"{value:,.{0 if value >= 20 else 1 if value >= 5 else 2}f}{self.unit}"

    @property
    def bound(self):
        return f"{'at least' if self.at_least else 'at most'} {self.limit:g}{self.unit}"


TARGETS = {
    "decision_median": Target("Median decision, against a bare commit", 1.5),
    "decision_p99": Target("p99 decision, against a bare commit", 2),
    "throughput": Target("Decisions per CPU-second, against the toolkit", 1.5, at_least=True),
    "history": Target("A rule over history, faster than invariant", 100, at_least=True),
    "hook": Target("A hook call, faster than cc-safety-net", 3, at_least=True),
    "gateway_memory": Target("Gateway with 1,000 live runs", 300, unit=" MB"),
    "sidecar_memory": Target("Sidecar with 1,000 live runs", 80, unit=" MB"),
    "large_decision": Target("A decision, in a ledger ten times the size", 1.2),
    "large_listing": Target("Listing runs, in a ledger ten times the size", 1.2),
    "help": Target("agentguard --help, against a bare Python", 10),
}


def measured():
    return json.loads(MEASURED.read_text()) if MEASURED.exists() else {}


def record(name, value):
    """Prints the figure beside its target, and keeps it for the chart."""
    target = TARGETS[name]
    verdict = "met" if target.margin(value) >= 1 else "MISSED"
    print(f"{target.label}: {target.spelled(value)} (target: {target.bound}, {verdict})", flush=True)
    figures = measured() | {name: round(value, 3)}
    MEASURED.write_text(json.dumps(figures, indent=2, sort_keys=True) + "\n")
