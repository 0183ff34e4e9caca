"""Carries out a claimed step. Each may be entered again after a crash, and does nothing twice."""

import posixpath
import shlex
from dataclasses import dataclass
from datetime import timedelta

from agentguard.errors import ConflictError
from agentguard.guard.holds import derived_id
from agentguard.guard.sealing import UNKEYED
from agentguard.ledger.orders import PATIENCE, Order, OrderKind, OrderState
from agentguard.plans import capabilities as takes
from agentguard.plans.frontier import working_tree
from agentguard.plans.record import StepRecord, StepState, Try, Verification
from agentguard.plans.registry import action_of
from agentguard.plans.situation import Situation
from agentguard.recovery.gates import progress_of
from agentguard.recovery.tree_steps import carry_out, check_confined, known_changes
from agentguard.recovery.verification import verify
from agentguard.recovery.work import Pause, Work
from agentguard.resources.recovery_plan import PlanStep
from agentguard.sandbox.contract import Ending, Outcome
from agentguard.snapshots.objects import shown
from agentguard.text import first_few
from agentguard.trace.events import Quarantine

_KEPT_OUTPUT = 4096
_AGENT_PATIENCE = timedelta(hours=1)  # it hears only at its next event, and may be waiting for its user
_ANSWERS = {OrderState.DONE: StepState.COMPLETED, OrderState.UNKNOWN: StepState.UNKNOWN}


@dataclass(frozen=True)
class Result:
    """All of it is committed in one transition."""

    step: StepRecord
    verification: Verification | None = None
    event: Quarantine | None = None


def claim_of(work: Work, step: PlanStep, situation: Situation) -> StepRecord:
    """An order is named and filled before it is placed, so that no crash can lose track of one."""
    match action_of(step):
        case takes.Apply():
            tree = _copy(work)
        case takes.ResumeAgent():  # a successor starts from what the workspace now is, and never from a copy
            tree = applied.tree if (applied := work.plan.applied) else situation.latest
        case _:
            return StepRecord(name=step.name)
    return StepRecord(name=step.name, order=derived_id("ord", work.plan.id, step.name), tree=tree)


async def take(work: Work, step: PlanStep, record: StepRecord, situation: Situation) -> Result | Pause:
    match action_of(step):
        case takes.Restore() | takes.RevertCall():
            tree = await work.keep(await carry_out(work.store, step, situation, _copy(work)))
            return Result(_completed(record, await _changes(work, tree), tree=tree))
        case takes.Rerun() as action:
            return await _rerun(work, step, action, record, situation)
        case takes.RunCheck():
            return await _check(work, record, situation)
        case takes.Apply():
            await check_confined(work.store, work.review.base, record.tree, work.review.targets)
            await work.orders.place(_order(work, step, record, situation), PATIENCE)
            return await _answer(work, record)
        case takes.ResumeAgent():
            await work.orders.place(_order(work, step, record, situation), _AGENT_PATIENCE)
            return await _answer(work, record)
        case takes.QuarantineRun(reason=reason):
            return Result(_completed(record, "The run is stopped."), event=Quarantine(reason=reason))
        case takes.Escalate(reason=reason):
            return Result(_completed(record, reason))
    raise ValueError(f"Nothing carries out {step.capability}")


async def recall(
    work: Work, step: PlanStep, record: StepRecord, situation: Situation, why: str
) -> Result | Pause:
    """For a step whose gates closed while it was under way. An order that was taken is seen to its end."""
    if not record.order:
        return Result(_ended(record, StepState.FAILED, why))
    # Placed as lapsed if it is not there, so that a worker which lost the plan cannot place it later.
    await work.orders.place(_order(work, step, record, situation), timedelta())
    await work.orders.withdraw(record.order)
    if (await work.orders.standing(record.order)).state is OrderState.LAPSED:
        return Result(_ended(record, StepState.FAILED, why))
    return await _answer(work, record)


def command_of(action: takes.Rerun, situation: Situation) -> str:
    call, workspace = action.allowed(situation), situation.anchors.workspace
    folder = posixpath.normpath(posixpath.join(workspace, call.cwd))
    moving = "" if folder == workspace else f"cd {shlex.quote(folder)} || exit\n"
    return f"{moving}{call.arguments['command']}"


async def _rerun(
    work: Work, step: PlanStep, action: takes.Rerun, record: StepRecord, situation: Situation
) -> Result | Pause:
    """One attempt. Each starts from the same tree, since a failed one may have left anything."""
    if record.not_before and record.not_before > await work.lease.now():
        return Pause(record.not_before)
    number, before = len(record.attempts) + 1, _copy(work)
    attempt = work.attempt(situation, f"{step.name}/{number}", before, command_of(action, situation))
    outcome = await work.run(attempt.model_copy(update={"keep_tree": True}))
    record = _with_attempts(record, {attempt.id: outcome})
    if outcome.ending is Ending.UNKNOWN:
        return Result(_ended(record, StepState.UNKNOWN, _how(outcome)))
    if outcome.passed and outcome.tree:
        try:
            await check_confined(work.store, before, outcome.tree, step.targets)
        except ConflictError as error:
            return Result(_ended(record, StepState.FAILED, str(error)))
        return Result(
            _completed(record, await _changes(work, outcome.tree), tree=await work.keep(outcome.tree))
        )
    waits = action.waits[number:] if isinstance(action, takes.RetryCall) else []
    if not waits or outcome.passed or outcome.ending is Ending.NOT_STARTED:
        return Result(_ended(record, StepState.FAILED, _how(outcome)))
    again = {
        "not_before": await work.lease.now() + timedelta(seconds=waits[0]),
        "detail": f"{_how(outcome)} Attempt {number + 1} follows in {waits[0]} s.",
    }
    return Result(record.model_copy(update=again))


async def _check(work: Work, record: StepRecord, situation: Situation) -> Result:
    found, outcomes = await verify(work, situation, record.name, _copy(work))
    record = _with_attempts(record, outcomes).model_copy(update={"tree": found.tree})
    last = [*outcomes.values()][-1]
    if found.passed is None:
        return Result(_ended(record, StepState.UNKNOWN, _how(last)), found)
    if found.tampering:
        why = f"The check passes only because {first_few([*found.tampering])}."
        return Result(_ended(record, StepState.FAILED, why), found)
    if not found.passed:
        return Result(_ended(record, StepState.FAILED, f"The check did not pass. {_how(last)}"), found)
    return Result(_completed(record, "The check passes."), found)


def _order(work: Work, step: PlanStep, record: StepRecord, situation: Situation) -> Order:
    if not isinstance(action := action_of(step), takes.ResumeAgent):
        return work.order(record.order, OrderKind.APPLY, tree=record.tree, expected=work.review.base)
    text = UNKEYED.redact_text(action.text(situation))
    return work.order(record.order, OrderKind.RESUME, tree=record.tree, expected="", text=text)


async def _answer(work: Work, record: StepRecord) -> Result | Pause:
    standing = await work.orders.standing(record.order)
    if not standing.settled:
        return await work.pause_for(record.order)
    record = record.model_copy(update={"successor": standing.successor})
    return Result(_ended(record, _ANSWERS.get(standing.state, StepState.FAILED), standing.detail))


def _copy(work: Work) -> str:
    return working_tree(work.spec, work.review.base, progress_of(work.plan))


async def _changes(work: Work, tree: str) -> str:
    paths = [shown(each.path) for each in await known_changes(work.store, _copy(work), tree)]
    return f"It changed {first_few(paths)}, on the copy." if paths else "It changed no file."


def _how(outcome: Outcome) -> str:
    said = [f"It exited with {outcome.exit_code}"] if outcome.exit_code is not None else []
    return (
        ". ".join([*said, *filter(None, [outcome.reason.rstrip(".")])] or ["Nothing says how it ended"]) + "."
    )


def _with_attempts(record: StepRecord, outcomes: dict[str, Outcome]) -> StepRecord:
    tries = (
        Try(
            id=attempt_id,
            ending=each.ending,
            exit_code=each.exit_code,
            output=each.output[-_KEPT_OUTPUT:],
            seconds=each.seconds,
            backend=each.isolation.backend,
            network=each.isolation.network,
        )
        for attempt_id, each in outcomes.items()
    )
    return record.model_copy(update={"attempts": (*record.attempts, *tries), "not_before": None})


def _completed(record: StepRecord, detail: str, **fields: str) -> StepRecord:
    return _ended(record, StepState.COMPLETED, detail).model_copy(update=fields)


def _ended(record: StepRecord, state: StepState, detail: str) -> StepRecord:
    return record.model_copy(update={"state": state, "detail": detail})
