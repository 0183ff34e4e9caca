"""The commands of docs/guides/backup.md, for a laptop and for a Postgres of one's own."""

import asyncio
import os
import subprocess

from agentguard.client import Client
from agentguard.client.people import People
from agentguard.laptop.programs import install_postgres
from agentguard.ledger.database import Database
from agentguard.ledger.restoring import Settled, settle_restored
from agentguard.trace.events import Outcome, RunEnd
from tests.docs.pages import blocks
from tests.gateway.process import Gateway, bash
from tests.guard.play import HOLD_DEPLOYS, manifest

DUMP, FILL, ARCHIVE, UNPACK = (each.text for each in blocks("docs/guides/backup.md", "sh")[5:])


def follow(script, folder, env):
    done = subprocess.run(["sh", "-euc", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_restored_home_verifies_checks_out_and_lets_no_approval_be_used_twice(fresh, tmp_path):
    (workspace := tmp_path / "shop").mkdir()
    (workspace / "notes").write_text("Kept.")
    fresh.up()
    with Client(fresh.home.agent_address) as client, People(fresh.home) as people:
        people.apply([manifest(HOLD_DEPLOYS)])
        run = client.open_run(cwd=str(workspace), snapshots=True)
        people.give_verdict(people.hold(run.submit(bash("deploy")).request.id), approve=True)
        assert "agentguard down" in fresh.cli("up", "--detach", "--restored").stderr
        follow(ARCHIVE, tmp_path, fresh.env)
        assert run.submit(bash("deploy")).allowed

        said = follow(UNPACK, tmp_path, fresh.env)

        assert "Requests expired: 1." in said
        assert f"ok {run.id}" in said
        assert run.submit(bash("deploy")).outcome is Outcome.HOLD
        assert run.submit(bash("ls")).allowed
    assert fresh.cli("runs", "checkout", run.id, tmp_path / "copy").returncode == 0
    assert (tmp_path / "copy/notes").read_text() == "Kept."


def test_in_a_restored_dump_open_requests_lapse_and_a_denial_stands(postgres, tmp_path):
    def with_tools(url):
        return os.environ | {
            "PATH": f"{install_postgres()}{os.pathsep}{os.environ['PATH']}",
            "OWNER_URL": url,
        }

    gateway = Gateway(postgres.new_database()).start().holding_deploys()
    try:
        running, ended, over = gateway.open(), gateway.open(), gateway.open()
        pending = running.submit(bash("deploy pending"))
        gateway.answer(running.submit(bash("deploy denied")), approve=False)
        gateway.answer(ended.submit(bash("deploy approved")))
        for each in (ended, over):
            each.submit(RunEnd())
        follow(DUMP, tmp_path, with_tools(gateway.url))
        gateway.kill()

        gateway.url = gateway.env["AGENTGUARD_DATABASE_URL"] = postgres.new_database()
        follow(FILL, tmp_path, with_tools(gateway.url))
        assert asyncio.run(settle_restored(Database(gateway.url))) == Settled(runs=2, requests=2, plans=0)
        gateway.start()

        assert [gateway.events(each)[-1].kind == "gap" for each in (running, ended, over)] == [1, 1, 0]
        assert running.submit(bash("deploy pending")).request.id != pending.request.id
        assert running.submit(bash("deploy denied")).outcome is Outcome.DENY
        assert ended.submit(bash("deploy approved")).outcome is Outcome.HOLD
    finally:
        gateway.close()
