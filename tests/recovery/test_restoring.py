"""A plan that was open at a backup may have been carried out since."""

import asyncio

from agentguard.ledger.database import Database
from agentguard.ledger.restoring import settle_restored
from agentguard.plans.record import Phase
from tests.eventually import eventually
from tests.recovery.support import BROKEN, REPAIR


def test_an_approved_plan_does_not_start_and_an_apply_is_not_sent_again(site, agent):
    site.kill_sidecar()
    applying = site.verdict(agent.breaks_it().plan(*REPAIR))
    eventually(lambda: site.sql("SELECT 1 FROM orders WHERE plan_id = %s", [applying.id]))
    approved = agent.plan(*REPAIR)
    site.idle()
    site.kill_worker()
    site.verdict(approved)

    asyncio.run(settle_restored(Database(site.url)))
    site.restore()

    assert [site.ended(each).phase for each in (applying, approved)] == [Phase.UNKNOWN, Phase.CANCELLED]
    assert agent.prices == BROKEN
