"""The worker's part in investigations: it runs their graph."""

from agentguard.investigation.graph.conducting import conduct
from agentguard.investigation.graph.work import Services
from agentguard.investigation.memory.recall import Memories
from agentguard.investigation.tools.context import Context
from agentguard.ledger.claims import Job, LostClaimError
from agentguard.ledger.investigation_leases import Lease
from agentguard.ledger.jobs import Fields
from agentguard.worker.cases import searching
from agentguard.worker.handlers import Tools
from agentguard.worker.indexing import index_of, searcher_of


async def investigate(job: Job, tools: Tools) -> Fields:
    database = tools.database
    services = Services(
        searcher=searcher_of(tools),
        memories=Memories(database, index_of(tools)),
        chat=tools.chat,
        tools=Context(database, job.namespace, similar=searching(tools, job.namespace)),
    )
    try:
        return {"phase": await conduct(services, Lease(database, tools.claims, job))}
    except LostClaimError:  # a person was first, or another worker has it now
        return {}
