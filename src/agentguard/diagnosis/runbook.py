"""Links a failed run's diagnosis to the runbook that fits. A wrong link is worse than none."""

import asyncio

from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.result import Diagnosis, Runbook
from agentguard.errors import UnavailableError
from agentguard.knowledge.search import Searcher

PATIENCE = 30.0


async def with_runbook(diagnosis: Diagnosis, searcher: Searcher, namespace: str) -> Diagnosis:
    if diagnosis.verdict is not Verdict.FAILED:
        return diagnosis
    try:
        async with asyncio.timeout(PATIENCE):
            found = [await searcher.runbook_for(namespace, text) for text in _symptoms(diagnosis)]
    except (UnavailableError, TimeoutError) as error:
        warning = f"No runbook was looked for: {str(error) or f'the search took over {PATIENCE:.0f} s'}."
        return diagnosis.model_copy(update={"warnings": (*diagnosis.warnings, warning)})
    if not (passage := max(filter(None, found), key=lambda each: each.score, default=None)):
        return diagnosis
    runbook = Runbook(**passage.model_dump(include=set(Runbook.model_fields)))
    return diagnosis.model_copy(update={"runbook": runbook})


def _symptoms(diagnosis: Diagnosis) -> list[str]:
    """What failed, and the error's own words, each alone. How the run then ended is no symptom."""
    what, _, rest = diagnosis.summary.partition(': "')
    error = rest.rpartition('"')[0]
    return [what, error] if error else [diagnosis.summary]
