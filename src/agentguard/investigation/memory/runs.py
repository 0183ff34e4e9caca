"""The runs that a memory tells of, and the fingerprints by which a frozen set would know them."""

import asyncio

from agentguard.diagnosis.cases.case import Case
from agentguard.diagnosis.cases.fingerprints import fingerprint_of
from agentguard.diagnosis.cases.frozen import digests_of
from agentguard.errors import NotFoundError
from agentguard.investigation.record import Investigation
from agentguard.ledger.cases import Cases
from agentguard.ledger.database import Database
from agentguard.ledger.runs import Runs
from agentguard.ledger.scope import Scope
from agentguard.trace.events import EVENT


def runs_read(investigation: Investigation) -> list[str]:
    """Their ids. A tool says which run it read, whatever name it was given."""
    told = (call.observation.values.get("run") for call in investigation.tool_calls)
    named = (investigation.question.run, *(each for each in told if isinstance(each, str)))
    return sorted({each for each in named if each.startswith("run_")})


def cases_read(investigation: Investigation) -> list[str]:
    """The ids of those that were made of a run, which a starter case was not."""
    lists = (call.observation.values.get("cases") for call in investigation.tool_calls)
    found = (each for cases in lists if isinstance(cases, list) for each in cases)
    return sorted({each for each in found if isinstance(each, str) and each.startswith("case_")})


async def fingerprints_of(database: Database, namespace: str, reference: str) -> set[str]:
    """Of a run, or of a case's run. Raises NotFoundError if the ledger has neither."""
    cases = map(Case.model_validate_json, await Cases(database).named(reference, Scope(namespace)))
    if known := digests_of(case.run.fingerprint for case in cases if case.run):
        return known  # which saves reading the run
    if not reference.startswith("run_"):
        raise NotFoundError(f"There is no case {reference}")
    runs, bodies = Runs(database), list[str]()
    run = await runs.find(reference, Scope(namespace))
    while page := await runs.page(run["id"], after=len(bodies)):
        bodies += (each.body for each in page)
    return await asyncio.to_thread(lambda: digests_of([fingerprint_of([*map(EVENT.validate_json, bodies)])]))
