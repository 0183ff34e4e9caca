"""A case's entries, taken one by one into its graph. An entry that breaks a rule has no effect there.

The exception is a step that started when it should not have: hiding it would hide that it ran.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Final

from agentguard.casegraph import rules
from agentguard.casegraph.draft import CASE, Draft, Origin, node_id
from agentguard.casegraph.entries import EdgeEntry, Entry, LinkEntry, NodeEntry, Opening, StateEntry, Status
from agentguard.casegraph.graph import Node, NodeType, Record, Relation, Voice
from agentguard.casegraph.problems import Code, Problem
from agentguard.casegraph.rules import Breach, either
from agentguard.casegraph.sources import Sources, step_digest
from agentguard.plans.scope import Scope
from agentguard.plans.tasks import Gate, Position, State, Task, frontier_of
from agentguard.trace.events import RequestState, Verdict
from agentguard.trace.terms import Capture

_CODES: Final = {
    Gate.TARGETS: Code.CHANGE_WITHOUT_TARGET,
    Gate.APPROVAL: Code.CHANGE_WITHOUT_APPROVAL,
    Gate.LIVE: Code.POSING_AS_LIVE,
}
_NOT_LIVE: Final = "It was not recorded live, and only a live step can change anything."


def wait_in(source: str, relation: Relation, target: str) -> tuple[str, str] | None:
    """What waits, and what for."""
    return {Relation.PRECEDES: (target, source), Relation.BLOCKED_BY: (source, target)}.get(relation)


class Book:
    def __init__(self, draft: Draft, sources: Sources) -> None:
        self.draft, self.sources = draft, sources
        self.problems: list[Problem] = []
        self.steps: dict[str, NodeEntry] = {}
        self._waits: dict[str, list[str]] = defaultdict(list)
        self._moved: dict[str, StateEntry] = {}
        self._answers = {(each.step, each.digest, each.state) for each in sources.approvals}

    def take(self, entry: Entry, *, new: bool = False) -> None:
        breaches = [*rules.breaches_in(entry)] or [*self._breaches(entry, new)]
        if not breaches:
            if isinstance(entry, StateEntry):
                breaches = [*self._at_the_gates(entry, new)]
            self._apply(entry)
        place = entry.source or ("" if new else f"entry {entry.seq}")
        self.problems += [Problem(code=c, place=place, message=said, fix=fix) for c, said, fix in breaches]

    def close(self) -> None:
        """Adds what follows from all the entries together."""
        for name, step in self.steps.items():
            moved = self._moved.get(name)
            origin = self._origin(moved) if moved else Origin(self._origin(step).record, step.capture)
            self.draft.place(self.position(name), origin, moved.reason if moved else "")
        verdicts = {
            event.request_id: node_id("event", run.id, event.id)
            for run in self.sources.runs
            for event in run.events
            if isinstance(event, Verdict) and event.case == self.sources.id
        }
        for each in sorted(self.sources.approvals, key=lambda each: each.request_id):
            this, asked = node_id("approval", each.request_id), self.steps.get(each.step)
            fits = asked is not None and each.digest == step_digest(self.sources.id, asked)
            voice = Voice.PERSON if each.by else Voice.GUARD
            origin = Origin(Record(kind="request", of=each.request_id), Capture.LIVE, voice, each.by)
            self.draft.node(
                this,
                NodeType.APPROVAL,
                f"request {each.request_id}",
                origin,
                text=each.reason,
                status=each.state,
                targets=asked.targets if asked and fits else (),
                facts={"request": each.request_id},
            )
            self.draft.edge(this, Relation.TARGETS, each.step, origin, "request.step")
            if verdict := verdicts.get(each.request_id):
                self.draft.edge(verdict, Relation.EXPLAINS, this, origin, "verdict.request_id")
            if fits and each.state in (RequestState.APPROVED, RequestState.USED):
                self.draft.edge(each.step, Relation.APPROVED_BY, this, origin, "request.digest")

    def position(self, name: str, *, in_hindsight: bool = False) -> Position:
        """In hindsight, an approval that has been used was there to use, and nothing had been undone."""
        step = self.steps[name]
        digest, targets = step_digest(self.sources.id, step), Scope(step.targets)
        good = (RequestState.APPROVED, RequestState.USED) if in_hindsight else (RequestState.APPROVED,)
        approved = targets if any((name, digest, state) in self._answers for state in good) else None
        task = Task(
            name=name,
            after=tuple(sorted({*self._waits[name]})),
            changes=rules.is_change(step),
            targets=targets,
        )
        live = step.capture is Capture.LIVE
        begun = ChainMap(self.draft.begun, self.draft.undone if in_hindsight else {})
        [found] = frontier_of([task], begun, approved=approved, live=live).positions
        blockers = (replace(b, why=_NOT_LIVE) if b.gate is Gate.LIVE else b for b in found.blocked_by)
        return replace(found, blocked_by=tuple(blockers))

    def _breaches(self, entry: Entry, new: bool) -> Iterator[Breach]:
        case = self.draft.nodes.get(CASE)
        if isinstance(entry, Opening):
            if case:
                yield Code.ILLEGAL_TRANSITION, "The case has been opened already.", ""
        elif not case and new:
            yield Code.ILLEGAL_TRANSITION, "The case has not been opened.", "Open it first."
        elif (
            case
            and case.status == Status.CLOSED
            and not (isinstance(entry, StateEntry) and entry.node == CASE)
        ):
            yield Code.ILLEGAL_TRANSITION, "The case is closed.", "Set the state of `case` to `open` first."
        elif isinstance(entry, NodeEntry) and (entry.node in self.draft.nodes or entry.node == CASE):
            yield Code.ILLEGAL_TRANSITION, f"There is a node `{entry.node}` already.", "Pick another name."
        elif isinstance(entry, EdgeEntry):
            yield from self._in_edge(entry, new)
        elif isinstance(entry, StateEntry):
            yield from self._in_move(entry, new)

    def _missing(self, name: str, *, suggest: bool) -> Breach:
        own = (key for key, node in self.draft.nodes.items() if node.record.kind != "event")
        close = get_close_matches(name.lower(), list(own), n=1) if suggest else []
        return Code.DANGLING_EDGE, f"There is no node `{name}`.", f"Is it `{close[0]}`?" if close else ""

    def _in_edge(self, entry: EdgeEntry, new: bool) -> Iterator[Breach]:
        if entry.relation is Relation.APPROVED_BY:
            yield Code.NOT_PERMITTED, "Only a verdict approves.", "Ask for a person's verdict."
            return
        names = (entry.from_node, entry.to_node)
        for name, side, types in zip(names, ("start", "end"), rules.ENDS[entry.relation], strict=True):
            node = self.draft.nodes.get(name)
            if new and (step := self._step_behind(name)):
                yield Code.INVALID_ENTRY, f"`{name}` only shows how a step stands.", f"Name `{step}`."
            elif node is None and new:  # one that is recorded is kept, and lint finds it in the graph
                yield self._missing(name, suggest=entry.voice is Voice.PERSON)
            elif node and node.type not in types:
                said = f"`{entry.relation}` cannot {side} at the {node.type} `{name}`."
                yield Code.INVALID_ENTRY, said, f"Turn it round, or {side} it at a {either(types)}."
            elif node and new and name.startswith("gate:"):
                yield Code.INVALID_ENTRY, f"`{name}` is there only while it blocks.", "Name its step."
        source, target = map(self.draft.nodes.get, names)
        if source and target and rules.is_backwards(source.type, entry.relation, target.type):
            said = f"The claim `{source.id}` cannot support the {target.type} `{target.id}`."
            yield Code.INVALID_ENTRY, said, "Turn it round, or use `explains`."
        if wait := wait_in(entry.from_node, entry.relation, entry.to_node):
            yield from self._in_wait(entry, *map(self.draft.nodes.get, wait))

    def _step_behind(self, name: str) -> str:
        """The case's own step, if `name` is its state, gate or request, which only `close` adds."""
        kind, *parts = name.split(":")
        if kind == "approval":
            return next((each.step for each in self.sources.approvals if [each.request_id] == parts), "")
        is_its = (kind, len(parts)) in (("state", 1), ("gate", 2)) and parts[-1] in self.steps
        return parts[-1] if is_its else ""

    def _in_wait(self, entry: EdgeEntry, step: Node | None, awaited: Node | None) -> Iterator[Breach]:
        if not step:
            return
        # Whatever its type: with a gate put after a step, a person's edge the right way would be a cycle.
        if entry.voice is Voice.AGENT and step.voice is Voice.PERSON:
            yield Code.NOT_PERMITTED, f"An agent cannot make a person's {step.type} wait.", "Record a claim."
        elif step.type is not NodeType.STEP:
            return
        elif step.id not in self.steps:
            said = f"`{step.id}` belongs to a run or a plan, which does not wait for a case."
            yield Code.INVALID_ENTRY, said, "Use `explains`."
        elif awaited and not rules.can_be_waited_for(awaited.type):
            said = f"The {awaited.type} `{awaited.id}` never completes, so `{step.id}` could never start."
            yield Code.INVALID_ENTRY, said, "Wait for a step, a dependency or a gate."
        elif step.id in self.draft.begun:
            yield Code.ILLEGAL_TRANSITION, f"`{step.id}` has begun, and can wait for nothing more.", ""

    def _in_move(self, entry: StateEntry, new: bool) -> Iterator[Breach]:
        node = self.draft.nodes.get(entry.node)
        if node is None:
            yield self._missing(entry.node, suggest=new and entry.voice is Voice.PERSON)
        elif ":" in node.id or node.type not in rules.MOVES:
            said = f"The {node.type} `{node.id}` has no state that an entry can change."
            yield Code.ILLEGAL_TRANSITION, said, "Add a claim about it."
        elif entry.voice is Voice.AGENT and self._is_for_a_person(node, entry.state):
            said = f"Only a person can mark the {node.type} `{node.id}` as {entry.state}."
            yield Code.NOT_PERMITTED, said, "Record a claim."
        elif entry.capture is not Capture.LIVE and node.capture is Capture.LIVE:
            yield Code.POSING_AS_LIVE, f"A {entry.capture} entry cannot move `{node.id}`, which is live.", ""
        elif entry.state not in (allowed := rules.MOVES[node.type].get(node.status, ())):
            said = f"`{node.id}` is {node.status}, and cannot become {entry.state}."
            fix = f"It can become {either(allowed)}." if allowed else f"Add a new {node.type}."
            yield Code.ILLEGAL_TRANSITION, said, fix

    def _is_for_a_person(self, node: Node, state: Status) -> bool:
        moved = self._moved.get(node.id)
        is_judged = node.type is NodeType.CLAIM and moved and moved.voice is Voice.PERSON
        return (
            node.voice is not Voice.AGENT
            or node.type in (NodeType.CASE, NodeType.GATE)
            or state is Status.CONFIRMED
            or bool(is_judged and node.status != Status.OPEN)
        )

    def _at_the_gates(self, entry: StateEntry, new: bool) -> Iterator[Breach]:
        """History is not gated. Nor is giving a step up."""
        name = entry.node
        if name not in self.steps or name in self.draft.begun or entry.state is Status.FAILED:
            return
        if entry.capture is not Capture.LIVE:
            return
        blockers = self.position(name, in_hindsight=not new).blocked_by
        for each in blockers:
            yield _CODES.get(each.gate, Code.ILLEGAL_TRANSITION), f"`{name}` is blocked. {each.why}", ""
        if not blockers and entry.state is Status.COMPLETED and rules.is_change(self.steps[name]):
            yield (
                Code.ILLEGAL_TRANSITION,
                f"`{name}` is a change, and has not begun.",
                "Mark it running first.",
            )

    def _origin(self, entry: Entry) -> Origin:
        record = Record(kind="entry", of=self.sources.id, seq=entry.seq, time=entry.time, source=entry.source)
        return Origin(record, entry.capture, entry.voice, entry.author)

    def _apply(self, entry: Entry) -> None:
        draft, origin = self.draft, self._origin(entry)
        match entry:
            case Opening():
                draft.node(CASE, NodeType.CASE, entry.title, origin, text=entry.text, status=Status.OPEN)
            case NodeEntry():
                type_ = rules.type_of(entry)
                draft.node(
                    entry.node,
                    type_,
                    entry.title,
                    origin,
                    text=entry.text,
                    status=rules.first_status(type_),
                    changes=rules.is_change(entry),
                    targets=entry.targets,
                    facts={} if type_ is entry.type else {"offered_as": entry.type},
                )
                draft.edge(CASE, Relation.CONTAINS, entry.node, origin, "entry.node")
                if type_ is NodeType.STEP:
                    self.steps[entry.node] = entry
            case EdgeEntry():
                draft.edge(entry.from_node, entry.relation, entry.to_node, origin, "entry.edge")
                if wait := wait_in(entry.from_node, entry.relation, entry.to_node):
                    self._waits[wait[0]].append(wait[1])
            case StateEntry():
                node = draft.nodes[entry.node]
                said = {"status_by": entry.author or entry.voice.value, "status_reason": entry.reason}
                facts = {name: value for name, value in (node.facts | said).items() if value}
                draft.nodes[node.id] = node.model_copy(update={"status": entry.state.value, "facts": facts})
                self._moved[node.id] = entry
                if rules.can_be_waited_for(node.type):
                    draft.begun[node.id] = State(entry.state)
            case LinkEntry():
                draft.edge(CASE, Relation.CONTAINS, node_id("run", entry.run_id), origin, "entry.link")
