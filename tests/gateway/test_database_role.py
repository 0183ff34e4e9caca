"""On a cluster the gateway has a role of its own."""

import uuid
from datetime import timedelta

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from agentguard.gateway.core import Core
from agentguard.gateway.opening import Opener, OpenRequest
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.migrate import migrate, wait_for_schema
from agentguard.trace.terms import Adapter
from tests.gateway.process import bash
from tests.guard.play import HOLD_DEPLOYS, resource


@pytest.fixture
async def limited(database_url):
    """The owner's ledger, and the address at which a session takes the gateway's role."""
    role = f"gateway_{uuid.uuid4().hex}"
    with psycopg.connect(database_url) as connection:
        connection.execute(f"CREATE ROLE {role}")
    await migrate(owner := Database(database_url), gateway_role=role)
    async with owner:
        yield Ledger(owner), make_conninfo(database_url, options=f"-c role={role} -c search_path=agentguard")


async def test_it_decides_holds_and_releases_but_cannot_answer_or_set_policy(limited):
    owner, url = limited
    await owner.resources.apply([resource(HOLD_DEPLOYS)])
    await wait_for_schema(database := Database(url))
    core = Core(database, b"key")
    async with core.running(None):
        request = OpenRequest(session="s", adapter=Adapter(name="test"), cwd="/workspace")
        run = (await Opener(core, "").open(request, None)).run_id
        held = (await core.admission.submit(run, bash("deploy"), size=0)).request

        with psycopg.connect(url, autocommit=True) as connection:
            assert connection.execute("UPDATE requests SET state = 'approved'").rowcount == 0
            for statement in (
                "UPDATE requests SET decided_by = 'oncall'",
                "DELETE FROM requests",
                "INSERT INTO requests (id, run_id, digest, held, expires, state)"
                " SELECT 'req_1', run_id, digest, held, expires, 'approved' FROM requests",
                "DELETE FROM resources",
                "UPDATE resources SET manifest = '{}'",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    connection.execute(statement)

        hold = await owner.requests.find(held.id)
        await owner.requests.give_verdict(hold, digest=held.digest, approved=True, by="oncall", reason="")
        assert (await core.admission.submit(run, bash("deploy"), size=0)).allowed
        await owner.database.rows("UPDATE requests SET expires = now()")
        assert await core.ledger.runs.remove_idle(timedelta()) == 1


async def test_no_table_is_left_without_a_grant_by_oversight(limited):
    _, url = limited
    with psycopg.connect(url) as connection:
        closed = connection.execute(
            "SELECT relname FROM pg_class WHERE relnamespace = 'agentguard'::regnamespace AND relkind = 'r'"
            " AND NOT has_table_privilege(oid, 'SELECT')"
        )
        assert {name for [name] in closed} == {"notices", "embedding_models"}
