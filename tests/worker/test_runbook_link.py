"""From a failed run in a real gateway to the runbook in its printed diagnosis."""

from agentguard.cli.account import print_account
from agentguard.diagnosis.result import Diagnosis
from agentguard.guard.sealing import Sealer
from agentguard.knowledge.base import Base
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.ledger.diagnoses import Diagnoses
from tests.knowledge.corpus import CORPUS
from tests.worker.test_diagnosing import begun, fail, gateway, settled, succeed  # noqa: F401


async def test_a_failed_run_gets_its_runbook_and_a_healthy_one_none(ledger, gateway, start_worker, capsys):  # noqa: F811
    offers = [Offer(*each) for each in CORPUS["runbooks"].items()]
    await Intake(Base(ledger.database), Sealer(b"")).add("default", Sender("me", "runbooks", "here"), offers)
    runs = fail(begun(gateway, "failing")), succeed(begun(gateway, "fine"))
    start_worker("agentguard.worker")
    settled(gateway)
    failed, healthy = [(await Diagnoses(ledger.database).of_run(run.id)).body for run in runs]
    assert "runbook" not in healthy
    print_account(Diagnosis.model_validate(failed))
    assert (
        "Runbook\n  Model provider rate limit: Meaning\n  runbooks/rate-limit.md:5" in capsys.readouterr().out
    )
