"""Diagnoses a run of the ledger, stores what it found, and has a plan proposed for a live run that failed."""

import asyncio
from datetime import UTC, datetime

from agentguard.diagnosis import graph
from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.recorded import recording_of
from agentguard.diagnosis.runbook import with_runbook
from agentguard.ledger import diagnoses, plans
from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields
from agentguard.ledger.runs import Runs
from agentguard.telemetry.diagnoses import record_of
from agentguard.trace.events import ToolResult
from agentguard.trace.terms import Capture
from agentguard.worker.cases import propose_case, searching
from agentguard.worker.handlers import Tools
from agentguard.worker.indexing import searcher_of


async def diagnose_run(job: Job, tools: Tools) -> Fields:
    began = datetime.now(UTC)
    recording, head = await recording_of(Runs(tools.database), job.run_id)
    similar = searching(tools, job.namespace)
    diagnosis = await asyncio.to_thread(graph.diagnose, recording, tools.chat, similar=similar)
    case_id = await propose_case(tools, job.namespace, recording, diagnosis)
    diagnosis = await with_runbook(diagnosis, searcher_of(tools), job.namespace)
    async with tools.claims.holding(job) as connection:
        if await diagnoses.store(connection, job.run_id, head, diagnosis.model_dump(mode="json"), case_id):
            tools.to_export.append(record_of(diagnosis, recording, began=began))
        if diagnosis.verdict is Verdict.FAILED and diagnosis.capture is Capture.LIVE:
            # To end again with no work done, or to be bisected, is no new occasion.
            worked = [
                recording.events[0],
                *(each for each in recording.events if isinstance(each, ToolResult)),
            ]
            await plans.follow_up(connection, job.run_id, worked[-1].id, worked[-1].time)
    return {"verdict": diagnosis.verdict}
