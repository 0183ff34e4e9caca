import asyncio
import json

from agentguard.ledger.database import Database
from agentguard.operator import investigators
from agentguard.operator.notifications import Notifier
from agentguard.operator.notifications.slack import as_slack_message


async def test_a_held_call_of_the_investigator_is_announced(bench):
    record = await bench.work(bench.escalate("announced"))
    key = f"request.waiting/{record.waiting_call.request_id}"

    async with Database(bench.gateway.url) as database:
        never_sent_to = {"AGENTGUARD_NOTIFY_URL": "http://127.0.0.1/", "AGENTGUARD_NOTIFY_FORMAT": "slack"}
        notifier = Notifier.from_environment(database, never_sent_to)
        announcing = asyncio.create_task(investigators.keep_announced(database, notifier))
        while not (rows := await database.rows("SELECT body FROM notices WHERE key = %s", [key])):
            assert not announcing.done()
            await asyncio.sleep(0.05)
        announcing.cancel()

    notice = json.loads(rows[0]["body"])
    assert (notice["data"]["investigation"], notice["data"]["tool"]) == (record.id, "desk.open_ticket")
    assert f"default/{record.id}" in as_slack_message(notice)["text"]
    bench.client.cancel(record.id)
