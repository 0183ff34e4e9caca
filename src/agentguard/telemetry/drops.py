"""Counts what was not exported: in a metric, and in the log, since a laptop has no metrics."""

import threading
import time
from typing import Literal, get_args

import structlog
from prometheus_client import Counter

Output = Literal["otlp", "jsonl"]
Reason = Literal["queue_full", "failed"]

DROPPED = Counter(
    "agentguard_telemetry_dropped",
    "Spans and lines that the gateway or the worker did not export.",
    ["output", "reason"],
)
_TELL_EVERY_SECONDS = 60
log = structlog.get_logger()

for _output in get_args(Output):
    for _reason in get_args(Reason):
        DROPPED.labels(_output, _reason)


class Drops:
    def __init__(self, output: Output) -> None:
        self._output, self._lock = output, threading.Lock()
        self._untold, self._why, self._quiet_until = 0, "", 0.0

    def count(self, records: int, reason: Reason, why: str) -> None:
        DROPPED.labels(self._output, reason).inc(records)
        with self._lock:
            self._untold, self._why = self._untold + records, why
        self.tell_if_due()

    def tell_if_due(self) -> None:
        with self._lock:
            if not self._untold or time.monotonic() < self._quiet_until:
                return
            records, self._untold = self._untold, 0
            self._quiet_until = time.monotonic() + _TELL_EVERY_SECONDS
        log.warning("dropped telemetry", output=self._output, records=records, why=self._why)

    def tell_the_last(self, *, unsent: int) -> None:
        self._quiet_until = 0
        self.tell_if_due()
        if unsent:
            self._quiet_until = 0
            self.count(unsent, "failed", "The process is ending")
