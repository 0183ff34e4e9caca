"""Sees an investigation through one job: runs its graph, heeds people's wishes, and lets go of it."""

import asyncio
from contextlib import AsyncExitStack

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.investigation.graph.acting import undoable
from agentguard.investigation.graph.building import Halt, advance
from agentguard.investigation.graph.work import Services, WishedError, Work, worded
from agentguard.investigation.record import Node, Phase, StopReason
from agentguard.investigation.steering import WISH, Cancel, Restart, body_of, cancelled, started_again
from agentguard.ledger.claims import LostClaimError
from agentguard.ledger.investigation_leases import Lease
from agentguard.ledger.runs import Runs
from agentguard.trace.events import investigators_run

_LISTEN_SECONDS = 0.25


async def conduct(services: Services, lease: Lease) -> Phase:
    """Returns once it has ended or waits for a person. A wish that comes meanwhile takes another turn."""
    while True:
        stored = await lease.take()
        async with AsyncExitStack() as closing:
            work = Work(services, lease, stored, closing)
            await _find_run(work)
            match WISH.validate_json(stored.wish) if stored.wish else None:
                case Restart() as wish:
                    await _end_run(work)
                    body = body_of(started_again(work.record, wish))
                    await lease.start_afresh(body, wish.run_names, wish=stored.wish)
                    released = False
                case Cancel() as wish:
                    released = await _cancel(work, wish, stored.wish)
                case None:
                    released = await _go_on(work)
        if released:
            return work.record.phase


async def _go_on(work: Work) -> bool:
    try:
        halt = await _unless_wished(work)
    except WishedError:
        return False
    except (LostClaimError, UnavailableError):  # the ledger is away, and the job is tried again
        raise
    except Exception as error:
        bad_input = isinstance(error, InvalidInputError) and work.node is Node.ROUTE
        return await _fail(work, "bad_input" if bad_input else "error", worded(error))
    match halt.why:
        case "breakpoint":
            return await _pause(work, halt)
        case "approval":
            return await _await_verdict(work)
        case "done":
            return await _end(work, halt)


async def _unless_wished(work: Work) -> Halt:
    """A search or a model is not waited for. A change is, so that its outcome is known."""
    going = asyncio.create_task(advance(work))
    try:
        while not (await asyncio.wait([going], timeout=_LISTEN_SECONDS))[0]:
            if await work.lease.wish() and not work.changing:
                raise WishedError
    finally:
        going.cancel()
        await asyncio.gather(going, return_exceptions=True)
    return going.result()


async def _pause(work: Work, halt: Halt) -> bool:
    assert halt.state.next
    node = halt.state.next
    work.change(
        phase=Phase.PAUSED,
        paused_before=node,
        stop_reason="breakpoint",
        detail=f"It is paused before {node}.",
    )
    return await work.lease.release(
        Phase.PAUSED,
        body_of(work.record),
        event=work.event(node, "paused", "Paused at a breakpoint"),
        paused_at=len(halt.state.path),
    )


async def _await_verdict(work: Work, wish: str = "") -> bool:
    call = work.record.waiting_call
    assert call
    detail = f"It waits for an approval to call {call.tool}."
    work.change(phase=Phase.AWAITING_APPROVAL, stop_reason="approval", detail=detail)
    return await work.lease.release(
        Phase.AWAITING_APPROVAL,
        body_of(work.record),
        wish=wish,
        event=work.event(Node.ACT, "waiting", f"{call.tool} waits for a verdict on {call.request_id}"),
        request_id=call.request_id,
    )


async def _end(work: Work, halt: Halt) -> bool:
    answer = halt.state.answer
    assert answer
    if not answer.sections:
        work.change(phase=Phase.DECLINED, stop_reason="insufficient_evidence", detail=" ".join(answer.gaps))
    else:
        reason = "step_limit" if halt.state.steps_left_out else "answered"
        work.change(phase=Phase.ANSWERED, stop_reason=reason)
    await _end_run(work)
    try:
        async with work.lease.holding():
            await work.services.memories.remember(work.record)
    except LostClaimError:
        raise
    except Exception as error:
        work.change(degraded=(*work.record.degraded, f"This will not be remembered. {worded(error)}"))
    return await work.lease.release(work.record.phase, body_of(work.record))


async def _fail(work: Work, reason: StopReason, why: str) -> bool:
    work.change(phase=Phase.FAILED, stop_reason=reason, detail=why)
    await _end_run(work)
    event = work.event(work.node, "failed", why)
    return await work.lease.release(Phase.FAILED, body_of(work.record), event=event)


async def _cancel(work: Work, wish: Cancel, as_stored: str) -> bool:
    undoing = wish.undo and any(call.outcome == "waiting" for call in work.record.compensations)
    if not undoing:
        await _end_run(work)  # first, so that what waits cannot be approved while the rest is undone
        work.record = cancelled(work.record, wish.by)
    if wish.undo and work.record.standing_changes:
        await _compensate(work, afresh=not undoing)
        if work.record.waiting_call:
            return await _await_verdict(work, as_stored)
        await _end_run(work)
    work.record = cancelled(work.record, wish.by)
    return await work.lease.release(Phase.CANCELLED, body_of(work.record), wish=as_stored)


async def _compensate(work: Work, *, afresh: bool) -> None:
    """Asked for afresh, a compensation that was refused is put to a person again."""
    record = work.record
    registry, caller = await work.tools()
    tried = [each for each in record.compensations if not (afresh and each.outcome in ("denied", "failed"))]
    await work.lease.save(body_of(record))
    calls = tuple(await caller.compensate([*record.earlier_changes, *record.tool_calls, *tried]))
    earlier, made = len(record.earlier_changes), len(record.earlier_changes) + len(record.tool_calls)
    work.change(earlier_changes=calls[:earlier], tool_calls=calls[earlier:made], compensations=calls[made:])
    work.change(undoable=undoable(work.record, registry))
    await work.lease.save(body_of(work.record))


async def _find_run(work: Work) -> None:
    """A first call that was cut short has opened a run, and perhaps a request, that the record lacks."""
    run_id = investigators_run(work.record.id)
    if not work.record.guarded_run and await Runs(work.database).page(run_id, after=0, limit=1):
        work.change(guarded_run=run_id)


async def _end_run(work: Work) -> None:
    if work.record.guarded_run:
        await work.lease.save(body_of(work.record))  # a worker that lost its lease must not end the run
        await (await work.tools())[1].close()
