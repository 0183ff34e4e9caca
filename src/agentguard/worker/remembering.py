"""The worker's part in memory: it recalls for people, and learns from verified recoveries."""

from contextlib import suppress

from agentguard.diagnosis.result import Diagnosis
from agentguard.errors import NotFoundError
from agentguard.investigation.memory.procedures import procedure_of
from agentguard.investigation.memory.record import Cue
from agentguard.investigation.memory.runs import fingerprints_of
from agentguard.investigation.memory.store import Store
from agentguard.ledger.claims import Job
from agentguard.ledger.database import Database
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.jobs import Fields
from agentguard.ledger.memories import unlearned_plans
from agentguard.plans.record import Plan
from agentguard.worker.handlers import Tools

_PLANS_AT_ONCE = 32


async def recall(job: Job, tools: Tools) -> Fields:
    from agentguard.investigation.memory.recall import Memories  # a recovery needs no numpy
    from agentguard.worker.indexing import index_of

    memories = Memories(tools.database, index_of(tools))
    found = await memories.recollect(job.namespace, Cue.model_validate(job.request))
    return found.model_dump(mode="json")


async def learn_from_recoveries(database: Database, namespace: str) -> None:
    """It goes by what the plans are now, and not by what just happened, so a crash loses nothing."""
    store = Store(database)
    for body in await unlearned_plans(database, namespace, limit=_PLANS_AT_ONCE):
        plan = Plan.model_validate_json(body)
        stored = await Diagnoses(database).of_run(plan.run_id)
        diagnosis = Diagnosis.model_validate(stored.body) if stored else None
        with suppress(NotFoundError):  # its run has just been deleted, and the plan with it
            fingerprints = await fingerprints_of(database, namespace, plan.run_id)
            await store.learn_once(namespace, plan.id, procedure_of(plan, diagnosis, fingerprints))
    await store.tidy(namespace)
