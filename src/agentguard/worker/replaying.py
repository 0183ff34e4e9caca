"""The jobs that go over a run again: bisect, and each kind of replay."""

from collections.abc import Sequence
from functools import partial

from agentguard.diagnosis.recorded import recording_of
from agentguard.evaluation.rehearsal import Rehearser
from agentguard.ledger.appending import append_once
from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields
from agentguard.ledger.resources import Resources
from agentguard.ledger.runs import Runs
from agentguard.ledger.snapshots import Snapshots
from agentguard.recovery.bisect import bisect
from agentguard.recovery.present import Present
from agentguard.replay.decisions import replay, revisions_in
from agentguard.replay.execution import execute
from agentguard.sandbox.contract import Sandbox
from agentguard.sandbox.opening import open_sandbox
from agentguard.snapshots.limits import Quota
from agentguard.snapshots.store import Store
from agentguard.trace.events import Event
from agentguard.worker.handlers import Tools


async def replay_decisions(job: Job, tools: Tools) -> Fields:
    run_id, events = await _run(job, tools)
    documents = await Resources(tools.database).revisions(revisions_in(events))
    return replay(run_id, events, documents).model_dump(mode="json")


async def replay_calls(job: Job, tools: Tools) -> Fields:
    execution = await execute(
        *await _run(job, tools),
        *await _bench(job, tools),
        key=str(job.id),
        start=job.request.get("from_seq", 0),
        report=partial(tools.claims.report, job),
    )
    return execution.model_dump(mode="json")


async def bisect_run(job: Job, tools: Tools) -> Fields:
    found = await bisect(
        *await _run(job, tools),
        *await _bench(job, tools),
        again=job.request.get("again", False),
        report=partial(tools.claims.report, job),
    )
    await append_once(tools.database, found.result.run_id, found.event)
    return found.result.model_dump(mode="json")


async def rehearse_run(job: Job, tools: Tools) -> Fields:
    run_id, events = await _run(job, tools)
    policy = await Present(tools.database, run_id).policy_in(job.namespace)
    rehearser = Rehearser(*await _bench(job, tools), policy, str(job.id), partial(tools.claims.report, job))
    return (await rehearser.rehearse(run_id, events, job.request.get("fault", ""))).model_dump(mode="json")


async def _run(job: Job, tools: Tools) -> tuple[str, Sequence[Event]]:
    recording, _ = await recording_of(Runs(tools.database), job.request["run"])
    return recording.source, recording.events


async def _bench(job: Job, tools: Tools) -> tuple[Store, Sandbox]:
    store = Snapshots(tools.database, Quota.from_environment()).store(job.namespace)
    return store, await open_sandbox(tools.database, job.namespace)
