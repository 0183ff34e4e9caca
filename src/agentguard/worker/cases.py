"""The worker's part in cases: it proposes them, and searches them for people and for its own diagnoses."""

import asyncio
from contextlib import suppress

from agentguard.diagnosis.cases.candidates import candidate
from agentguard.diagnosis.cases.library import Library
from agentguard.diagnosis.cases.similar import Query, Search, Similar
from agentguard.diagnosis.cases.stored import as_stored
from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.result import Diagnosis
from agentguard.errors import UnavailableError
from agentguard.ledger.cases import Cases
from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields
from agentguard.trace.recording import Recording
from agentguard.worker.handlers import Tools
from agentguard.worker.indexing import index_of

_FIRST_VECTORS_SECONDS = 5
_opened: dict[Tools, Library] = {}


async def propose_case(tools: Tools, namespace: str, recording: Recording, diagnosis: Diagnosis) -> str:
    """Its id, which is the same on every attempt. Empty for a healthy run."""
    if diagnosis.verdict is Verdict.HEALTHY:
        return ""
    case = candidate(recording, diagnosis, namespace, tools.database.now())
    await Cases(tools.database).propose(as_stored(case))
    return case.id


async def search_cases(job: Job, tools: Tools) -> Fields:
    found = await _similar(tools, job.namespace, Query.model_validate(job.request))
    return found.model_dump(mode="json")


def searching(tools: Tools, namespace: str) -> Search:
    """For the diagnosis graph, which runs in a thread."""
    loop = asyncio.get_running_loop()
    return lambda query: asyncio.run_coroutine_threadsafe(_similar(tools, namespace, query), loop).result()


async def _similar(tools: Tools, namespace: str, query: Query) -> Similar:
    if tools not in _opened:
        index = index_of(tools)
        library = Library(Cases(tools.database), index)
        if await library.stock():
            with suppress(UnavailableError, TimeoutError):  # then the search says what it lacks
                await asyncio.wait_for(asyncio.shield(index.embed_pending()), _FIRST_VECTORS_SECONDS)
        _opened[tools] = library
    return await _opened[tools].similar(namespace, query)
