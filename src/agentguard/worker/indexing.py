"""The one search index of a handler's process, so that its models are loaded once."""

import asyncio

from agentguard.retrieval.index import Index
from agentguard.retrieval.models import Models
from agentguard.worker.handlers import Tools

_opened: dict[Tools, tuple[Index, asyncio.Task[None]]] = {}


def index_of(tools: Tools) -> Index:
    """From the first call on, the process embeds what is new in the background."""
    if tools not in _opened:
        index = Index(tools.database, Models.from_environment())
        _opened[tools] = index, asyncio.create_task(index.keep_embedding())
    return _opened[tools][0]
