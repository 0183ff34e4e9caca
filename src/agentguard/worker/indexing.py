"""The one search index of a handler's process, so that its models are loaded once."""

import asyncio
from functools import cache

from agentguard.knowledge.base import Base
from agentguard.knowledge.search import Searcher
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import Models
from agentguard.worker.handlers import Tools

_opened: dict[Tools, tuple[Index, asyncio.Task[None]]] = {}


@cache
def models_of(tools: Tools) -> Models:
    return Models.from_environment()


def index_of(tools: Tools) -> Index:
    """From the first call on, the process embeds what is new in the background."""
    if tools not in _opened:
        index = Index(tools.database, models_of(tools))
        _opened[tools] = index, asyncio.create_task(index.keep_embedding())
    return _opened[tools][0]


def searcher_of(tools: Tools) -> Searcher:
    return Searcher(Base(tools.database), index_of(tools))
