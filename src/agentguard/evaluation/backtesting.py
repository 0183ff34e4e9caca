"""Policies that are not applied yet, as a recorded run would have met them."""

from collections.abc import Iterator, Sequence

from agentguard.diagnosis.rules.workspace import settled_start
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.replay.backtest import Judged, backtest
from agentguard.trace.events import RunStart
from agentguard.trace.recording import Recording
from agentguard.trace.terms import Capture, Lever


class Candidate:
    def __init__(self, own: Sequence[CompiledPolicy], baseline: Sequence[CompiledPolicy] = ()) -> None:
        self._namespaced = Policy(own, baseline)
        self._alone = self._namespaced if baseline else Policy(own)
        self._selected = {
            label: value
            for each in (*own, *baseline)
            for label, value in each.resource.spec.selector.match_labels.items()
        }

    def judge(self, recording: Recording) -> Iterator[Judged]:
        start = self._start(recording)
        policy = self._namespaced if start.namespace else self._alone
        return backtest(policy, recording.source, [start, *recording.events[1:]])

    def _start(self, recording: Recording) -> RunStart:
        """A run from elsewhere gets the labels that the candidate selects, and a client that rewrites."""
        start = recording.events[0]
        assert isinstance(start, RunStart)
        if start.capture is Capture.LIVE:
            return start
        adapter = start.adapter.model_copy(update={"controls": (*start.adapter.controls, Lever.REWRITE)})
        placed = settled_start(start, recording.events)
        return placed.model_copy(update={"adapter": adapter, "labels": {**self._selected, **start.labels}})
