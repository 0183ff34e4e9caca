"""A run's events and diagnosis as nodes. An edge comes from a field that names an event, never from `seq`."""

from collections import defaultdict
from typing import Final

from agentguard.casegraph.draft import Draft, Origin, least_live, node_id, state_id
from agentguard.casegraph.graph import NodeType, Observed, Record, Relation, Voice
from agentguard.casegraph.sources import Diagnosed, RunSource
from agentguard.casegraph.wording import said_by
from agentguard.plans.tasks import State
from agentguard.shell.effects import Kind
from agentguard.trace import events as ev
from agentguard.trace.terms import Capture

_LEAVE_NO_MARK: Final = (Kind.EXEC, Kind.READ, Kind.NETWORK, Kind.UNKNOWN)
_DOUBTS: Final = (ev.Detector.UNVERIFIED_DONE, ev.Detector.FALSE_CLAIM)
_ENDINGS: Final = {"ok": NodeType.COMPLETED, "error": NodeType.FAILED, "unknown": NodeType.UNKNOWN}


class RunProjection:
    def __init__(self, draft: Draft, run: RunSource) -> None:
        self.draft, self.run, self.id = draft, run, node_id("run", run.id)
        self.events = sorted(run.events, key=lambda each: (each.seq, each.id))
        self.start = next((each for each in self.events if isinstance(each, ev.RunStart)), None)
        self.capture = self.start.capture if self.start else Capture.RECONSTRUCTED
        self.closed_at = max((each.seq for each in self.events if isinstance(each, ev.RunEnd)), default=0)
        self.calls = {each.id: each for each in self.events if isinstance(each, ev.ToolCall)}
        self.decisions = {each.parent: each for each in self.events if isinstance(each, ev.Decision)}
        self.verdicts = {each.request_id: each for each in self.events if isinstance(each, ev.Verdict)}
        self.results: dict[str, list[ev.ToolResult]] = defaultdict(list)
        self.by_call_id = self._by_call_id()

    def add(self) -> None:
        self._run()
        for event in self.events:
            self._node(event)
        for event in self.events:
            self._references(event)
        for call in self.calls.values():
            self._execution(call)
        if self.run.diagnosis:
            self._diagnosis(self.run.diagnosis)

    def _by_call_id(self) -> dict[str, str]:
        """A held call is sent again under its `call_id`. If two might have run, the id names neither."""
        sent, might_have_run = defaultdict(list), defaultdict(list)
        for call in self.calls.values():
            sent[call.call_id].append(call.id)
            if call.id not in self.decisions or self.decisions[call.id].allowed:
                might_have_run[call.call_id].append(call.id)
        found = {call_id: might_have_run[call_id] or ids for call_id, ids in sent.items()}
        return {call_id: ids[0] for call_id, ids in found.items() if len(ids) == 1}

    def _of(self, event_id: str) -> str:
        return node_id("event", self.run.id, event_id)

    def _origin(self, event: ev.Event, voice: Voice = Voice.GUARD, author: str = "") -> Origin:
        source = event.source
        place = f"{source.name}#{source.index}" if source and source.index is not None else ""
        record = Record(
            kind="event", of=self.run.id, seq=event.seq, event_id=event.id, time=event.time, source=place
        )
        return Origin(record, least_live([event.capture, self.capture]), voice, author)

    def _run(self) -> None:
        start = self.start
        origin = self._origin(start) if start else Origin(Record(kind="event", of=self.run.id), self.capture)
        facts: dict[str, object] = {"events": len(self.events)}
        if start:
            facts |= {
                "adapter": start.adapter.name,
                "enforcement": start.enforcement,
                "mode": start.terms.mode,
            }
        name = start.origin.name if start and start.origin else self.run.id
        status = self.run.diagnosis.verdict if self.run.diagnosis else ""
        self.draft.node(self.id, NodeType.RUN, f"run {name}", origin, status=status, facts=facts)
        # As `Terms.goal` is defined: the latest that was set, or else the first prompt.
        stated = [(e, e.terms.goal) for e in self.events if isinstance(e, ev.RunStart | ev.TermsChange)]
        asked = [(e, e.text) for e in self.events if isinstance(e, ev.Prompt) and e.role == "user"]
        for event, text in (*stated[-1:], *asked[:1]):
            if text:
                goal, origin = node_id("goal", self.run.id), self._origin(event)
                self.draft.node(goal, NodeType.GOAL, text, origin)
                self.draft.edge(goal, Relation.IMPLEMENTED_BY, self.id, origin, "terms.goal")
                break

    def _node(self, event: ev.Event) -> None:
        said = said_by(event)
        decision = self.decisions.get(event.id)
        marks = [each for each in (decision.effects if decision else ()) if each.kind not in _LEAVE_NO_MARK]
        if isinstance(event, ev.Claim) and decision and any(f.detector in _DOUBTS for f in decision.findings):
            said = said._replace(status="doubted")
        origin = self._origin(event, said.voice, said.author)
        self.draft.node(
            self._of(event.id),
            said.type,
            said.title,
            origin,
            text=said.text,
            status=said.status,
            changes=bool(marks),
            targets=tuple(sorted({each.target for each in marks if each.target})),
            facts={"event": event.kind, "subagent": event.agent, **(said.facts or {})},
        )
        origin = Origin(origin.record, origin.capture)
        self.draft.edge(self.id, Relation.CONTAINS, self._of(event.id), origin, "run")

    def _references(self, event: ev.Event) -> None:
        this, origin, edge = self._of(event.id), self._origin(event), self.draft.edge
        match event:
            case ev.Decision():
                return self._decision(event, origin)
            case ev.ToolResult() if call := self._call_of(event):
                self.results[call].append(event)
                basis = "tool_result.parent" if event.parent == call else "tool_result.call_id"
                edge(this, Relation.CHECKS, self._of(call), origin, basis)
                return edge(this, Relation.SUPPORTS, state_id(self._of(call)), origin, basis)
            case ev.Verdict(case=None):  # a case shows its own requests
                approval = self._approval(event.request_id, ev.RequestState.PENDING, origin)
                edge(this, Relation.EXPLAINS, approval, origin, "verdict.request_id")
            case ev.Snapshot() if call := self.by_call_id.get(event.call_id):
                edge(self._of(call), Relation.PRECEDES, this, origin, "snapshot.call_id")
            case ev.Bisection():
                named = {"calls": event.calls, "passing": [event.passing], "failing": [event.failing]}
                for field, ids in named.items():
                    for each in filter(None, ids):
                        edge(this, Relation.CHECKS, self._of(each), origin, f"bisection.{field}")
            case ev.Rollback() if self._of(event.target) in self.draft.nodes:
                edge(this, Relation.TARGETS, self._of(event.target), origin, "rollback.target")
        if event.parent:
            edge(self._of(event.parent), Relation.PRECEDES, this, origin, f"{event.kind}.parent")
        return None

    def _call_of(self, result: ev.ToolResult) -> str | None:
        if result.parent:
            return result.parent if result.parent in self.calls else None
        return self.by_call_id.get(result.call_id)

    def _decision(self, decision: ev.Decision, origin: Origin) -> None:
        this, edge = self._of(decision.id), self.draft.edge
        for index, finding in enumerate(decision.findings, 1):
            drift = node_id("drift", self.run.id, decision.id, str(index))
            status, facts = "inferred" if finding.inferred else "found", {"detector": finding.detector}
            self.draft.node(drift, NodeType.CLAIM, finding.message, origin, status=status, facts=facts)
            edge(drift, Relation.EXPLAINS, this, origin, "decision.findings")
            for each in finding.evidence:
                edge(self._of(each), Relation.SUPPORTS, drift, origin, "finding.evidence")
        if not decision.parent:
            return
        asked, request = self._of(decision.parent), decision.request
        edge(this, Relation.CHECKS, asked, origin, "decision.parent")
        approval = self._approval(request.id, request.state, origin) if request else ""
        if not decision.allowed:
            gate = node_id("gate", "policy", self.run.id, decision.id)
            title, facts_ = decision.reason or decision.rule, {"gate": "policy", "rule": decision.rule}
            self.draft.node(gate, NodeType.GATE, title, origin, status="blocked", facts=facts_)
            edge(asked, Relation.BLOCKED_BY, gate, origin, "decision.outcome")
            edge(this, Relation.EXPLAINS, gate, origin, "decision.outcome")
            if approval:
                edge(gate, Relation.BLOCKED_BY, approval, origin, "decision.request")
        elif request and self._is_granted(request):
            edge(asked, Relation.APPROVED_BY, approval, origin, "decision.request")

    def _is_granted(self, request: ev.Request) -> bool:
        verdict = self.verdicts.get(request.id)
        return verdict is not None and verdict.approved and verdict.digest == request.digest

    def _approval(self, request_id: str, state: ev.RequestState, origin: Origin) -> str:
        approval = node_id("approval", self.run.id, request_id)
        known, verdict = self.draft.nodes.get(approval), self.verdicts.get(request_id)
        if known and state is not ev.RequestState.USED:
            return approval
        if verdict:
            origin = self._origin(verdict, Voice.PERSON, verdict.by)
            if state is not ev.RequestState.USED:
                state = ev.RequestState.APPROVED if verdict.approved else ev.RequestState.DENIED
        text, facts = verdict.reason if verdict else "", {"request": request_id}
        self.draft.node(
            approval, NodeType.APPROVAL, f"request {request_id}", origin, text=text, status=state, facts=facts
        )
        return approval

    def _execution(self, call: ev.ToolCall) -> None:
        step, results, decision = self._of(call.id), self.results[call.id], self.decisions.get(call.id)
        origin = self._origin(results[-1] if results else call)
        if results:
            endings = {each.status for each in results}
            state, why = _ENDINGS[endings.pop()] if len(endings) == 1 else NodeType.UNKNOWN, ""
        elif decision and not decision.allowed:
            state, why = NodeType.BLOCKED, decision.reason
        elif origin.capture is Capture.LIVE and call.seq > self.closed_at:
            state, why = NodeType.RUNNING, "No result is recorded yet."
        else:
            state, why = NodeType.UNKNOWN, "No result was recorded."
        self.draft.state(step, state, origin, why)
        if state in (NodeType.COMPLETED, NodeType.FAILED):
            self.draft.begun[step] = State(state)
        if results and origin.capture is Capture.LIVE:
            last = results[-1]
            if last.duration_ms is not None or (call.time and last.time):
                timed = Observed(node=step, started=call.time, ended=last.time, duration_ms=last.duration_ms)
                self.draft.observed.append(timed)

    def _diagnosis(self, diagnosis: Diagnosed) -> None:
        this, edge = node_id("diagnosis", self.run.id), self.draft.edge
        origin = Origin(Record(kind="diagnosis", of=self.run.id), self.capture)
        # To abstain, or to find no fault, is to assert nothing that an event could bear out.
        asserts = diagnosis.verdict == "failed" or (diagnosis.verdict == "healthy" and diagnosis.citations)
        self.draft.node(
            this,
            NodeType.CLAIM if asserts else NodeType.OBSERVATION,
            diagnosis.summary,
            origin,
            status=diagnosis.verdict,
            facts={"failure_class": diagnosis.failure_class, "missing": " ".join(diagnosis.missing)},
        )
        edge(this, Relation.EXPLAINS, self.id, origin, "diagnosis.source")
        if diagnosis.root:
            edge(self._of(diagnosis.root), Relation.EXPLAINS, this, origin, "diagnosis.root")
        for event_id, says in sorted(diagnosis.citations):
            edge(self._of(event_id), Relation.SUPPORTS, this, origin, "diagnosis.evidence", says)
