"""The worker's part in the knowledge base: it searches it, and keeps it embedded."""

import asyncio
import time
from typing import Literal

from agentguard.errors import UnavailableError
from agentguard.knowledge.base import Base
from agentguard.knowledge.documents import INDEX_JOB, Kind
from agentguard.ledger.claims import Job
from agentguard.ledger.embedding import Embedding, Report
from agentguard.ledger.jobs import Fields
from agentguard.retrieval.models import EMBEDDING_SETTING, NONE
from agentguard.worker.handlers import Tools
from agentguard.worker.indexing import index_of, models_of, searcher_of

_SEARCH_SECONDS = 3  # then the caller asks for the rest, and others have their turn
_CUTTING_SECONDS = 1
_FIRST_FAILURE_SECONDS = 0.1
_embedding: dict[Tools, asyncio.Task[None]] = {}


async def search_knowledge(job: Job, tools: Tools) -> Fields:
    searcher = searcher_of(tools)
    limit, kinds = job.request["limit"], tuple(map(Kind, job.request["kinds"]))
    found, deadline = [], time.monotonic() + _SEARCH_SECONDS
    for query in job.request["queries"]:
        found.append(await searcher.find(job.namespace, query, limit=limit, kinds=kinds))
        if time.monotonic() > deadline:
            break
    return {"found": [each.model_dump(mode="json") for each in found]}


async def index_knowledge(job: Job, tools: Tools) -> Fields:
    """Sets the embedding going, and leaves it to run beside later jobs.

    A job that lasted until all was embedded would keep searches waiting, or in the slow lane wait for a
    bisect. Workers queue this one again while anything is left, which also resumes it after a restart.
    """
    base, embedding = Base(tools.database), Embedding(tools.database)
    deadline = time.monotonic() + _CUTTING_SECONDS
    while await base.cut_again():
        if time.monotonic() > deadline:
            await embedding.queue(INDEX_JOB)
            break
    await embedding.report(await _keep_going(tools))
    return {}


async def _keep_going(tools: Tools) -> Report:
    if not (loader := models_of(tools).embedder):
        fix = "To search by meaning too, unset it and restart the worker."
        return Report("off", problem=f"{EMBEDDING_SETTING} is {NONE}", fix=fix)
    try:
        embedder = await loader.get()
        earlier = _embedding.pop(tools, None)
        if earlier and earlier.done():
            earlier.result()
        task = (
            earlier
            if earlier and not earlier.done()
            else asyncio.create_task(index_of(tools).embed_pending())
        )
        if (await asyncio.wait([task], timeout=_FIRST_FAILURE_SECONDS))[0]:
            task.result()
        _embedding[tools] = task
    except UnavailableError as error:
        state: Literal["loading", "failed"] = "loading" if loader.loading else "failed"
        return Report(state, loader.source, problem=error.problem, fix=error.fix)
    return Report("working", loader.source, embedder.fingerprint)
