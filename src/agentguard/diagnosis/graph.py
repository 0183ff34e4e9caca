"""The diagnosis, as a LangGraph graph.

    context -> constraints -> evidence -> similar cases -> hypothesis -> validation -> report
                                                               ^             |
                                                               +-- repair <--+  (once)

It has no checkpointer: it only reads, so a diagnosis that was cut short is simply made again.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agentguard.diagnosis.analysis import Analysis, check_constraints, conclude, lay_out
from agentguard.diagnosis.cases.fingerprints import fingerprint_of
from agentguard.diagnosis.cases.similar import Query, Search, Similar
from agentguard.diagnosis.cases.traits import traits_of
from agentguard.diagnosis.classes import FailureClass, Verdict
from agentguard.diagnosis.excerpts import redacted
from agentguard.diagnosis.key_events import NARROW, WIDE, KeyEvents, key_events
from agentguard.diagnosis.opinion import INSTRUCTIONS, PROMPT_VERSION, Finding, Opinion, question
from agentguard.diagnosis.order import as_it_happened
from agentguard.diagnosis.report import write_up
from agentguard.diagnosis.result import Consultation, Diagnosis
from agentguard.diagnosis.rules import RULE_SETS
from agentguard.diagnosis.rules.engine import RuleSet
from agentguard.diagnosis.rules.results import Evidence, RuleResult
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.signature import signature_of
from agentguard.diagnosis.validation import objection_to_analysis, objection_to_opinion, vetted
from agentguard.errors import AgentGuardError
from agentguard.llm.client import Chat, Reply, Usage
from agentguard.trace.recording import Recording

Update = dict[str, Any]
_MOST_STEPS = 12


@dataclass
class State:
    recording: Recording
    rule_sets: Sequence[RuleSet]
    chat: Chat | None
    search: Search | None
    usage: Usage = field(default_factory=Usage)
    timeline: Timeline | None = None
    results: tuple[RuleResult, ...] = ()
    analysis: Analysis | None = None
    signature: str | None = None
    key_events: KeyEvents | None = None
    """Set where a model is to be asked."""
    similar: Similar = field(default_factory=Similar)
    reply: Reply[Opinion] | None = None
    objection: str = ""
    repaired: bool = False
    diagnosis: Diagnosis | None = None


def diagnose(
    recording: Recording,
    chat: Chat | None = None,
    rule_sets: Sequence[RuleSet] = RULE_SETS,
    *,
    similar: Search | None = None,
) -> Diagnosis:
    keep_langsmith_off()
    state = State(as_it_happened(recording), rule_sets, chat, similar)
    final = _graph().invoke(state, {"recursion_limit": _MOST_STEPS})
    diagnosis: Diagnosis = final["diagnosis"]
    return diagnosis


def diagnose_in_steps(
    recording: Recording, chat: Chat | None, similar: Search | None
) -> Iterator[tuple[str, State]]:
    """Each node as it ends, with the state that it leaves. The last has the diagnosis."""
    keep_langsmith_off()
    state = State(as_it_happened(recording), RULE_SETS, chat, similar)
    for updates in _graph().stream(state, {"recursion_limit": _MOST_STEPS}, stream_mode="updates"):
        for node, update in updates.items():
            yield node, (state := replace(state, **update or {}))


def keep_langsmith_off() -> None:
    """It would upload the whole run, unredacted. Its own off switch crashes under LANGCHAIN_TRACING."""
    for name in [name for name in os.environ if name.startswith(("LANGSMITH_", "LANGCHAIN_"))]:
        del os.environ[name]


def _context(state: State) -> Update:
    return {"timeline": lay_out(state.recording)}


def _constraints(state: State) -> Update:
    assert state.timeline
    results = check_constraints(state.timeline, state.rule_sets)
    return {"results": tuple(vetted(each, state.recording.events) for each in results)}


def _evidence(state: State) -> Update:
    assert state.timeline
    analysis = conclude(state.timeline, state.results, state.rule_sets)
    update: Update = {"analysis": analysis, "signature": signature_of(analysis)}
    if state.chat and analysis.verdict is not Verdict.FAILED:  # no model can overturn a rule's failure
        update["key_events"] = key_events(
            state.recording.events, (e.event for e in analysis.evidence), NARROW
        )
    return update


def _similar_cases(state: State) -> Update:
    """They inform a person, and a model. No verdict rests on them, so none is lost with a failed search."""
    assert state.analysis
    analysis, events = state.analysis, state.recording.events
    if not state.search or analysis.verdict is Verdict.HEALTHY:
        return {}
    traits = traits_of(events, analysis.evidence, analysis.root, state.signature)
    if not (traits.signature or traits.lines):
        return {}
    try:
        return {"similar": state.search(Query(traits=traits, itself=fingerprint_of(events)))}
    except AgentGuardError as error:
        problem = error.problem
    except Exception as error:  # its message may quote the run, unredacted
        problem = f"a fault of AgentGuard's ({type(error).__name__})"
    return {"similar": Similar(lacking=(redacted(f"No case was searched: {problem}."),))}


def _hypothesis(state: State) -> Update:
    """The rules' analysis is the hypothesis, unless they leave the question open and there is a model."""
    if not (state.chat and state.analysis and state.key_events):
        return {}
    asked = question(state.analysis, state.key_events, state.similar, state.objection)
    return {"reply": state.chat.ask(INSTRUCTIONS, asked, Opinion, state.usage)}


def _validation(state: State) -> Update:
    assert state.analysis
    if objection := objection_to_analysis(state.analysis, state.recording.events):
        return {"analysis": _withdrawn(state.analysis, objection), "signature": None}
    if not (state.reply and state.key_events):
        return {}
    opinion = state.reply.answer
    if opinion is None:
        return {"objection": state.reply.problem if state.reply.malformed else ""}
    if objection := objection_to_opinion(opinion, state.key_events):
        return {"objection": objection}
    if not opinion.blames:
        return {"objection": ""}
    analysis = _with_finding(state.analysis, opinion, state.key_events)
    return {"objection": "", "analysis": analysis, "signature": signature_of(analysis)}


def _after_validation(state: State) -> Literal["repair", "report"]:
    opinion = state.reply and state.reply.answer
    saw_too_little = opinion and opinion.finding is Finding.UNSURE
    return "repair" if (state.objection or saw_too_little) and not state.repaired else "report"


def _repair(state: State) -> Update:
    assert state.analysis
    cited = (each.event for each in state.analysis.evidence)
    return {"key_events": key_events(state.recording.events, cited, WIDE), "repaired": True}


def _report(state: State) -> Update:
    assert state.timeline
    assert state.analysis
    model = _consultation(state)
    return {"diagnosis": write_up(state.timeline, state.analysis, state.signature, state.similar, model)}


def _withdrawn(analysis: Analysis, objection: str) -> Analysis:
    return Analysis(
        Verdict.ABSTAINED,
        f"The rules' answer was rejected: {objection}. That is a fault of AgentGuard's.",
        missing=("An answer of the rules that cites only events of this run.",),
        drift=analysis.drift,
        results=analysis.results,
        rule_sets=analysis.rule_sets,
    )


def _with_finding(analysis: Analysis, opinion: Opinion, events: KeyEvents) -> Analysis:
    assert opinion.root
    quotes = {quote.event: quote.words for quote in opinion.quotes}
    failure_class = FailureClass.PLANNING_CONTEXT
    return replace(
        analysis,
        verdict=Verdict.FAILED,
        summary=f"A model's opinion, which no rule confirms: {redacted(opinion.reason)}",
        failure_class=failure_class,
        root=events.shown[opinion.root].event,
        cause=opinion.finding.value,
        subject="",
        evidence=tuple(
            Evidence(events.shown[seq].event, f'The model quotes: "{redacted(words, 200)}"')
            for seq, words in sorted(quotes.items())
        ),
        ruled_out=tuple(each for each in analysis.ruled_out if each.failure_class is not failure_class),
        missing=(),
        drift=(*analysis.drift, opinion.finding.value),
    )


def _consultation(state: State) -> Consultation | None:
    if not (state.chat and state.reply):
        return None
    opinion = state.reply.answer
    return Consultation(
        name=state.chat.name,
        prompt_version=PROMPT_VERSION,
        outcome="rejected" if state.objection else _outcome(opinion),
        problem=state.objection or state.reply.problem,
        repaired=state.repaired,
        **asdict(state.usage) | {"seconds": round(state.usage.seconds, 3)},
    )


def _outcome(opinion: Opinion | None) -> Literal["found", "found_nothing", "unsure", "failed"]:
    if opinion is None:
        return "failed"
    return "found" if opinion.blames else "unsure" if opinion.finding is Finding.UNSURE else "found_nothing"


@cache
def _graph() -> CompiledStateGraph[State, None, State, State]:
    graph = StateGraph(State)
    graph.add_sequence(
        [
            ("context", _context),
            ("constraints", _constraints),
            ("evidence", _evidence),
            ("similar_cases", _similar_cases),
            ("hypothesis", _hypothesis),
            ("validation", _validation),
        ]
    )
    graph.add_node("repair", _repair)
    graph.add_node("report", _report)
    graph.add_edge(START, "context")
    graph.add_conditional_edges("validation", _after_validation)
    graph.add_edge("repair", "hypothesis")
    graph.add_edge("report", END)
    return graph.compile(checkpointer=False)  # or, called by an investigation, it would take that one's
