"""`python -m agentguard.operator.migrate`: the chart's Job that brings the schema up to date.

With `--restored` it is the Job that follows a restore, and also settles what was open at the backup.
"""

import asyncio
import os
import signal
import sys

import structlog

from agentguard.environment import required
from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import SCHEMA_VERSION, migrate
from agentguard.ledger.restoring import settle_restored
from agentguard.logs import configure_logs

_ATTEMPTS = 120  # a second apart. The kubelet's own back-off would keep a first install waiting
log = structlog.get_logger()


async def _main(*, restored: bool) -> None:
    database = Database(required("AGENTGUARD_DATABASE_URL"))
    await _migrate_once_it_answers(database, os.environ.get("AGENTGUARD_GATEWAY_ROLE", ""))
    log.info("the schema is up to date", version=SCHEMA_VERSION)
    if restored:
        log.info("the restored ledger is settled", **vars(await settle_restored(database)))


async def _migrate_once_it_answers(database: Database, role: str) -> None:
    for _ in range(_ATTEMPTS):
        try:
            return await migrate(database, gateway_role=role)
        except UnavailableError as error:
            log.warning("waiting for the database", error=error.problem)
        await asyncio.sleep(1)
    return await migrate(database, gateway_role=role)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: os._exit(os.EX_TEMPFAIL))  # a container's first process has none
    configure_logs()
    try:
        asyncio.run(_main(restored=sys.argv[1:] == ["--restored"]))
    except AgentGuardError as error:
        sys.exit(f"error: {error}")
