"""What a replica knows of the database between its queries: the time, and that something has changed."""

import asyncio
from datetime import UTC, datetime, timedelta

from agentguard.ledger import database as module
from agentguard.ledger.database import Database
from agentguard.ledger.watch import Watch


async def test_a_step_of_the_machines_clock_does_not_bring_a_lapsed_approval_back(database_url, monkeypatch):
    class SetBack(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(hours=2)

    database = Database(database_url)
    async with await database.connect() as connection:
        await database.read_clock(connection)
    monkeypatch.setattr(module, "datetime", SetBack)
    assert abs(database.now() - datetime.now(UTC)) < timedelta(minutes=1)


async def test_waiters_look_again_after_a_lost_connection(database_url):
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
    async with Database(database_url) as database, asyncio.timeout(30):
        watch = Watch(database)
        watching, heard = asyncio.create_task(watch.run()), watch.signal("a topic")
        while not heard.is_set():
            await database.rows("SELECT pg_notify(%s, 'a topic')", [module.CHANNEL])
        missed = watch.signal("a topic")
        await database.rows(f"{cut} AND pid <> pg_backend_pid()")
        await missed.wait()
        watching.cancel()
        await asyncio.wait([watching])
