"""The gateway's metrics, and the log line of a decision that a person may ask about."""

import structlog
from prometheus_client import Counter, Histogram

from agentguard.guard.state import RunState
from agentguard.metrics import LATENCY_BUCKETS, bounded
from agentguard.trace.events import AgentEvent, Decision, Detector, Outcome, ToolCall
from agentguard.trace.terms import Mode

DECISIONS = Counter(
    "agentguard_decisions",
    "Tool calls decided. In observe mode, the outcome is the one that enforce would have given.",
    ["namespace", "outcome", "mode"],
)
DECISION_SECONDS = Histogram(
    "agentguard_decision_seconds", "Time to decide an event and commit it.", buckets=LATENCY_BUCKETS
)
DRIFT_FINDINGS = Counter("agentguard_drift_findings", "Drift findings.", ["namespace", "detector"])
FAILED_CALLS = Counter("agentguard_failed_calls", "gRPC calls that got an error, not an answer.", ["code"])
SPANS_RECEIVED = Counter(
    "agentguard_spans_received", "Agents' spans, `kept` or `rejected`, with repeats.", ["outcome"]
)
for _outcome in ("kept", "rejected"):
    SPANS_RECEIVED.labels(_outcome)

log = structlog.get_logger()


def expect(namespace: str) -> None:
    """`increase()` cannot see the first event of a series that is born with it."""
    for outcome in Outcome:
        for mode in Mode:
            DECISIONS.labels(bounded(namespace), outcome, mode)
    for detector in Detector:
        DRIFT_FINDINGS.labels(bounded(namespace), detector)


def observe(state: RunState, event: AgentEvent, decision: Decision, mode: Mode) -> None:
    outcome = decision.would or decision.outcome
    if isinstance(event, ToolCall):
        DECISIONS.labels(bounded(state.namespace), outcome, mode).inc()
    for finding in decision.findings:
        DRIFT_FINDINGS.labels(bounded(state.namespace), finding.detector).inc()
    if decision.rule or decision.findings:  # a plain allow is in the ledger, and would drown the rest
        log.info(
            "decided",
            run=state.run_id,
            decision=decision.id,
            namespace=state.namespace,
            agent_run=state.origin.name if state.origin else "",
            outcome=outcome,
            mode=mode,
            rule=decision.rule,
            request=decision.request.id if decision.request else "",
            drift=[finding.detector for finding in decision.findings],
        )
