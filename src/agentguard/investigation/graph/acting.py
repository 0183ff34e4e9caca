"""The nodes that use tools: act, observe and reflect."""

from collections.abc import Sequence
from contextlib import suppress

from agentguard.errors import AgentGuardError
from agentguard.investigation import writing
from agentguard.investigation.calls import Step, ToolCall
from agentguard.investigation.graph.state import Move, State
from agentguard.investigation.graph.work import Work, worded
from agentguard.investigation.guarding.keys import key_of
from agentguard.investigation.record import Investigation, Node
from agentguard.investigation.skills import planning
from agentguard.investigation.skills.skill import Skill
from agentguard.investigation.steering import body_of
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.workflow import MAX_CALLS, MAX_REFLECTIONS
from agentguard.knowledge.evidence import Quality
from agentguard.text import counted

_UNDER_WAY = "It was begun, and its end is not on record."
_LACKS = {"failed": "failed", "denied": "was not allowed", "unknown": "ended unknown"}


class HeldError(Exception):
    """A call waits for a person."""


async def act(state: State, work: Work) -> Move:
    """It runs again from its top after a verdict or a crash. A call whose end is on record stands."""
    for place, step in enumerate(state.next_steps, len(state.calls)):
        known = next((each for each in work.record.tool_calls[place : place + 1] if _is_of(step, each)), None)
        if not known or known.outcome == "waiting" or known.problem == _UNDER_WAY:
            call = await _call(work, work.skill(state), step, place)
            # With no word from a gateway, a change that was begun may still have been made.
            begun = known if known and known.outcome == "unknown" and not call.decision_id else None
            await _note(work, place, begun or call)
            work.changing = False
        if work.record.tool_calls[place].outcome == "waiting":
            raise HeldError
    calls = work.record.tool_calls[: len(state.calls) + len(state.next_steps)]
    says = ", ".join(
        call.tool if call.outcome == "done" else f"{call.tool} ({call.outcome})"
        for call in calls[len(state.calls) :]
    )
    return Move(says, Node.OBSERVE, {"calls": calls, "next_steps": ()})


async def observe(state: State, work: Work) -> Move:
    skill = work.skill(state)
    alike: dict[str, list[str]] = {}
    for call in state.calls[state.observed :]:
        if call.outcome in _LACKS:
            alike.setdefault(f"{_LACKS[call.outcome]}. {call.problem}", []).append(call.tool)
    lacks = [f"{', '.join(tools)} {lack}" for lack, tools in alike.items()]
    if lacks or any("." in tool for tool in skill.tools):  # else no server or setting was missed
        lacks += (await work.tools())[0].problems
    findings = counted(sum(len(call.observation.findings) for call in state.calls), "finding")
    return Move(
        f"{findings} from {counted(len(state.calls), 'call')}",
        Node.REFLECT,
        {
            "quality": planning.enough(skill, state.evidence, state.calls, state.memories),
            "observed": len(state.calls),
        },
        tuple(lacks),
    )


async def reflect(state: State, work: Work) -> Move:
    assert state.quality
    skill, reflected = work.skill(state), {"reflections": state.reflections + 1}
    steps = first_batch(skill, planning.next_steps(skill, state.question, state.calls))
    if not (state.quality.sufficient or any(_is_essential(skill, step) for step in steps)):
        return Move("What it is about could not be read", Node.ANSWER, reflected)
    if steps and _has_room(state, steps):
        return Move(f"Go on with {_names(steps)}", Node.ACT, reflected | {"next_steps": steps})
    changes: dict[str, object] = {**reflected, "steps_left_out": steps}
    queries = tuple(planning.queries_for(skill, state.question, state.calls))
    if queries and queries != state.planned_queries:
        changes |= {"planned_queries": queries, "next_queries": queries}
        return Move(f"Search for what the tools found: “{' | '.join(queries)}”", Node.RETRIEVE, changes)
    if steps:
        return Move(f"At its limit, with {_names(steps)} not called", Node.ANSWER, changes)
    if may_consult_model(state, work, state.quality):
        return await _consult_model(state, work, state.quality)
    return Move("Nothing more to look into", Node.ANSWER, changes)


def first_batch(skill: Skill, steps: Sequence[Step]) -> tuple[Step, ...]:
    """What follows the essential calls waits for them. If they find nothing, it would be needless."""
    essential = [place for place, step in enumerate(steps, 1) if _is_essential(skill, step)]
    return tuple(steps[: max(essential, default=len(steps))])


def may_consult_model(state: State, work: Work, quality: Quality) -> bool:
    spent = state.model_consulted or state.steps_left_out
    return bool(work.services.chat and quality.sufficient and work.skill(state).tools and not spent)


def undoable(record: Investigation, registry: Registry) -> tuple[str, ...]:
    tools = []
    for call in record.standing_changes:
        with suppress(AgentGuardError):  # its result lacks what the compensation needs
            tools += [call.tool] if registry.compensation(call) else []
    return tuple(dict.fromkeys(tools))


async def _consult_model(state: State, work: Work, quality: Quality) -> Move:
    consulted = {"reflections": state.reflections + 1, "model_consulted": True}
    registry, _ = await work.tools()
    try:
        proposal = await writing.propose(
            work.skill(state), state.question, quality, state.calls, registry.all(), work.services.chat
        )
    except Exception as error:
        return Move(
            "The model failed", Node.ANSWER, consulted, (f"The model chose no calls. {worded(error)}",)
        )
    steps, lacks = tuple(proposal.steps), tuple(proposal.degraded)
    changes = consulted | {"model_requests": proposal.requests}
    if steps and _has_room(state, steps):
        return Move(f"The model asks for {_names(steps)}", Node.ACT, changes | {"next_steps": steps}, lacks)
    return Move("Nothing more to look into", Node.ANSWER, changes | {"steps_left_out": steps}, lacks)


async def _call(work: Work, skill: Skill, step: Step, place: int) -> ToolCall:
    if not skill.allows(step.tool):  # its file was edited during a pause
        return ToolCall(**dict(step), outcome="denied", problem=f"The skill {skill.name} does not allow it.")
    registry, caller = await work.tools()
    tool, key = registry.get(step.tool), key_of(work.record.id, step)
    work.changing = bool(tool and tool.effect != "read")
    await work.begin()
    if tool and work.changing and all(call.idempotency_key != key for call in work.record.standing_changes):
        # If the worker dies now, whoever cancels is told that this may have been done.
        begun = {"effect": tool.effect, "outcome": "unknown", "problem": _UNDER_WAY, "idempotency_key": key}
        await _note(work, place, ToolCall.model_validate(dict(step) | begun))
    call = await caller.call(step)
    work.change(guarded_run=caller.run_id)
    return call


async def _note(work: Work, place: int, call: ToolCall) -> None:
    """An earlier round's change is listed once: here, if the caller has found it again."""
    calls, earlier = work.record.tool_calls, work.record.earlier_changes
    if call.outcome in ("done", "unknown", "compensated"):
        earlier = tuple(each for each in earlier if each.idempotency_key != call.idempotency_key)
    work.change(tool_calls=(*calls[:place], call, *calls[place + 1 :]), earlier_changes=earlier)
    work.change(undoable=undoable(work.record, (await work.tools())[0]))
    await work.lease.save(body_of(work.record))


def _is_of(step: Step, call: ToolCall) -> bool:
    return (call.tool, call.arguments) == (step.tool, step.arguments)


def _is_essential(skill: Skill, step: Step) -> bool:
    return any(each.essential and each.tool == step.tool for each in skill.steps)


def _has_room(state: State, steps: Sequence[Step]) -> bool:
    return state.reflections < MAX_REFLECTIONS and len(state.calls) + len(steps) <= MAX_CALLS


def _names(steps: Sequence[Step]) -> str:
    return ", ".join(step.tool for step in steps)
