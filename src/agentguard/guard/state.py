"""A run's state: a bounded fold over its recorded events. It never depends on a policy."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import chain, pairwise

from agentguard.guard.drift import Memory, Setting, remember
from agentguard.shell.effects import Site
from agentguard.trace.events import (
    Claim,
    Continuation,
    Decision,
    Event,
    Gap,
    Halt,
    Origin,
    Outcome,
    Prompt,
    Quarantine,
    Request,
    RequestState,
    RunEnd,
    RunStart,
    TermsChange,
    ToolCall,
    Verdict,
)
from agentguard.trace.terms import LONGEST_LINE, Enforcement, Mode, Terms, stricter

MAX_OPEN_REQUESTS = 64
_LINKED_CALLS = 64  # how far back a result finds the event of its call
_WRAPPING = re.compile(r"\A<[\w-]+>\r?\n(?:.*:\r?\n)?\s*")  # a tag alone on its line, and any lead-in


@dataclass(frozen=True, slots=True)
class Tally:
    """In observe mode, `denied` and `held` count what would have been."""

    allowed: int = 0
    denied: int = 0
    held: int = 0
    drift: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Standing:
    """A request that still bears on its call: pending, approved and unused, or denied."""

    request: Request
    verdict: Verdict | None = None

    def lapsed(self, now: datetime | None) -> bool:
        return bool(now and self.request.expires and now >= self.request.expires)


@dataclass(frozen=True)
class Charter:
    """What the run was given. It changes rarely, so what follows from it is worked out once."""

    start: RunStart
    declared: RunStart | TermsChange

    @cached_property
    def setting(self) -> Setting:
        workspace = self.declared.terms.anchors.workspace
        site = Site(workspace, workspace, self.start.home, self.start.guard_home)
        return Setting(self.declared.terms, self.start.adapter, site, self.declared.id)


@dataclass(frozen=True, slots=True)
class RunState:
    run_id: str
    charter: Charter
    memory: Memory
    tally: Tally = Tally()
    standings: tuple[Standing, ...] = ()
    calls: dict[str, str] = field(default_factory=dict)  # the client's id of a call -> its event
    first_prompt: str = ""
    refusals: int = 0
    stopped_by: str = ""
    quarantine: str = ""  # the reason, if that is what stopped it
    ended: bool = False

    @classmethod
    def opened(cls, run_id: str, start: RunStart) -> "RunState":
        charter = Charter(start, start)
        return cls(run_id, charter, remember(Memory(), charter.setting, start))

    @property
    def start(self) -> RunStart:
        return self.charter.start

    @property
    def setting(self) -> Setting:
        return self.charter.setting

    @property
    def terms(self) -> Terms:
        return self.charter.declared.terms

    @property
    def mode(self) -> Mode:
        return stricter(self.terms.mode, self.start.mode)

    @property
    def can_be_stopped(self) -> bool:
        return self.start.enforcement is not Enforcement.NONE

    @property
    def labels(self) -> dict[str, str]:
        return self.charter.declared.labels

    @property
    def origin(self) -> Origin | None:
        return self.charter.declared.origin

    @property
    def namespace(self) -> str:
        return self.start.namespace

    @property
    def halt(self) -> Halt | None:
        return self.origin.halt if self.origin else None

    def command(self, words: str) -> str:
        """As a person would type it where this run is."""
        return f"kubectl agentguard {words} -n {self.namespace}" if self.namespace else f"agentguard {words}"

    @property
    def goal(self) -> str:
        return self.terms.goal or self.first_prompt

    @property
    def headline(self) -> str:
        """The goal's start, for a listing, without the wrapping that a harness gives every task alike."""
        return (self.terms.goal or _WRAPPING.sub("", self.first_prompt) or self.first_prompt)[:200]

    def site(self, cwd: str) -> Site:
        site = self.setting.site
        if cwd in ("", site.cwd):
            return site
        return replace(site, cwd=posixpath.normpath(posixpath.join(site.workspace, cwd)))


def fold(state: RunState, events: Iterable[Event]) -> RunState:
    """A decision is stored right after the event that it answers."""
    for event, following in pairwise(chain(events, [None])):
        if event and not isinstance(event, Decision):
            state = advance(state, event, following if isinstance(following, Decision) else None)
    return state


def walk(run_id: str, events: Sequence[Event]) -> Iterator[tuple[Event, Decision | None, RunState]]:
    """Of a whole run: each event but the decisions, its decision, and the state that they lead to."""
    start = events[0]
    assert isinstance(start, RunStart)
    yield start, None, (state := RunState.opened(run_id, start))
    for event, following in pairwise(chain(events[1:], [None])):
        if event and not isinstance(event, Decision):
            decision = following if isinstance(following, Decision) else None
            yield event, decision, (state := advance(state, event, decision))


def advance(state: RunState, event: Event, decision: Decision | None = None) -> RunState:
    return remembered(tallied(state, event, decision), event, decision)


def tallied(state: RunState, event: Event, decision: Decision | None = None) -> RunState:
    """The cheap half of `advance`: everything but the detectors' memory."""
    if decision:
        state = _after_decision(state, event, decision)
    match event:
        case ToolCall() if decision is None or decision.allowed:
            calls = {**state.calls, event.call_id: event.id}
            if len(calls) > _LINKED_CALLS:
                del calls[next(iter(calls))]
            tally = Tally(state.tally.allowed + 1, state.tally.denied, state.tally.held, state.tally.drift)
            return replace(state, tally=tally, calls=calls, ended=False)
        case Claim():
            return replace(state, refusals=state.refusals + 1 if decision and not decision.allowed else 0)
        case Prompt(role="user", agent=""):  # a person spoke, and may have changed their mind about a denial
            standings = tuple(s for s in state.standings if s.request.state is not RequestState.DENIED)
            first_prompt = state.first_prompt or event.text.strip()[:LONGEST_LINE]
            return replace(state, standings=standings, first_prompt=first_prompt, refusals=0, ended=False)
        case Verdict():
            return replace(state, standings=tuple(_answered(s, event) for s in state.standings))
        case Gap(is_of_a_restore=True):  # an approval may have been used in what was lost
            denials = tuple(s for s in state.standings if s.request.state is RequestState.DENIED)
            return replace(state, standings=denials)
        case TermsChange():
            return replace(state, charter=Charter(state.start, event))
        case Continuation():
            return replace(state, stopped_by="", quarantine="", refusals=0)
        case Quarantine():
            return replace(state, stopped_by=event.id, quarantine=event.reason)
        case RunEnd():  # after an investigation, nobody is left to make a held call
            return replace(state, ended=True, standings=() if state.start.investigation else state.standings)
    return state


def remembered(state: RunState, event: Event, decision: Decision | None = None) -> RunState:
    """The other half. The detectors learn only of calls that may run, in the form in which they run."""
    if decision and isinstance(event, ToolCall):
        if not decision.allowed:
            return state
        if decision.rewrite is not None:
            event = event.model_copy(update={"arguments": decision.rewrite})
    return replace(
        state, memory=remember(state.memory, state.setting, event, decision.effects if decision else ())
    )


def _after_decision(state: RunState, event: Event, decision: Decision) -> RunState:
    outcome = decision.would or decision.outcome
    tally = state.tally
    if isinstance(event, ToolCall) and outcome is not Outcome.ALLOW:
        denied = outcome is Outcome.DENY
        tally = replace(tally, denied=tally.denied + denied, held=tally.held + (not denied))
    if decision.findings:
        found = Counter(finding.detector.value for finding in decision.findings)
        tally = replace(tally, drift=dict(found + Counter(tally.drift)))
    if decision.request:
        state = replace(state, standings=_with_request(state.standings, decision.request, event.time))
    if decision.end_run and not state.stopped_by:
        state = replace(state, stopped_by=decision.id)
    return state if tally is state.tally else replace(state, tally=tally)


def _with_request(
    standings: tuple[Standing, ...], request: Request, now: datetime | None
) -> tuple[Standing, ...]:
    if request.state is RequestState.USED:
        return tuple(s for s in standings if s.request.id != request.id)
    if any(s.request.id == request.id for s in standings):
        return standings
    live = [s for s in standings if not s.lapsed(now)]
    denials = [s for s in live if s.request.state is RequestState.DENIED]
    forgotten = denials[:-MAX_OPEN_REQUESTS]  # such a call is held again, which is safe
    return (*(s for s in live if s not in forgotten), Standing(request))


def _answered(standing: Standing, verdict: Verdict) -> Standing:
    request = standing.request
    if standing.verdict or (request.id, request.digest) != (verdict.request_id, verdict.digest):
        return standing
    state = RequestState.APPROVED if verdict.approved else RequestState.DENIED
    return Standing(request.model_copy(update={"state": state, "expires": verdict.expires}), verdict)
