"""The run that holds an investigation's tool calls. The gateway sets its terms, and the worker none."""

from contextlib import suppress
from datetime import datetime

from agentguard.errors import NotFoundError
from agentguard.gateway.core import Core
from agentguard.guard.policy.rulebook import NAMESPACE_LABEL
from agentguard.trace.events import Inquiry, RunEnd, RunStart, investigators_run, new_id
from agentguard.trace.terms import INVESTIGATOR, Enforcement, Mode, Terms


def start(inquiry: Inquiry, now: datetime) -> RunStart:
    """More people may read a run than a question, so the goal only names the investigation."""
    terms = Terms(goal=f"Look into {inquiry.id}").settled(folder="/", mode=Mode.ENFORCE)
    return RunStart(
        id="ag_start",
        seq=1,
        time=now,
        mode=Mode.ENFORCE,
        investigation=inquiry,
        terms=terms,
        labels={NAMESPACE_LABEL: inquiry.namespace} if inquiry.namespace else {},
        adapter=INVESTIGATOR,
        enforcement=Enforcement.MEDIATED,
    )


async def end_run(core: Core, investigation_id: str, reason: str) -> None:
    """For an investigation that a person ends, with no worker at it. Its held calls leave the inbox."""
    run_id = investigators_run(investigation_id)
    with suppress(NotFoundError):  # it called no tool
        await core.ledger.requests.withdraw(run_id)
        if not (await core.admission.current_state(run_id, refresh=True)).ended:
            await core.admission.record(run_id, RunEnd(id=f"ag_{new_id()}", reason=reason))
