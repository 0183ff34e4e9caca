"""The worker's part in recovery plans."""

from dataclasses import asdict

from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields
from agentguard.ledger.plans import Plans
from agentguard.recovery.gates import frontier_now
from agentguard.recovery.lifecycle import advance_due
from agentguard.recovery.present import Present
from agentguard.sandbox.opening import open_sandbox
from agentguard.worker.handlers import Tools
from agentguard.worker.remembering import learn_from_recoveries


async def recover(job: Job, tools: Tools) -> Fields:
    await advance_due(tools.database, job, open_sandbox)
    await learn_from_recoveries(tools.database, job.namespace)
    return {}


async def show_frontier(job: Job, tools: Tools) -> Fields:
    plan = await Plans(tools.database).find(job.request["plan"])
    situation = await Present(tools.database, plan.run_id).situation(plan)
    steps = [
        asdict(position)
        | {
            "capability": plan.spec.step(position.name).capability,
            "detail": record.detail if (record := plan.step(position.name)) else "",
        }
        for position in frontier_now(plan, situation).positions
        if plan.spec
    ]
    return {"plan_id": plan.id, "phase": plan.phase, "steps": steps}
