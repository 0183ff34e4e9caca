"""What `up --restored` does before anything can decide a call."""

import asyncio
import os
from contextlib import ExitStack

from agentguard.errors import ConflictError
from agentguard.home import Home
from agentguard.laptop import layout
from agentguard.laptop.database_url import own_server
from agentguard.laptop.locks import locked
from agentguard.laptop.parts import anything_runs, private_postgres
from agentguard.laptop.stack import database_for, fetch_programs
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.ledger.restoring import Settled, settle_restored


def settle(home: Home) -> Settled:
    layout.prepare(home)
    with locked(home.pids / "commands.lock"), ExitStack() as afterwards:
        if anything_runs(home):
            raise ConflictError("AgentGuard is running", fix="Run `agentguard down` first.")
        if not (url := database_for(home, own_server())):
            url = _start_postgres(home, afterwards)
        return asyncio.run(_settle(Database(url)))


def _start_postgres(home: Home, afterwards: ExitStack) -> str:
    if not home.postgres_data.exists():
        raise ConflictError("holds no ledger", place=str(home.path), fix="Unpack the backup there first.")
    fetch_programs(home, "")
    layout.prepare_sockets(home)
    postgres = private_postgres(home)
    afterwards.callback(postgres.stop)
    postgres.start()
    for name in [name for name in os.environ if name.startswith("PG")]:  # meant for other databases
        del os.environ[name]
    return postgres.url()


async def _settle(database: Database) -> Settled:
    await migrate(database)
    return await settle_restored(database)
