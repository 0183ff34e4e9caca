"""A real gateway, sidecar and worker, and an agent that really runs its commands, in a folder of its own."""

import asyncio
import json
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from click.testing import CliRunner
from psycopg.conninfo import make_conninfo

from agentguard.cli.main import main
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.plans.record import Phase
from agentguard.trace.events import RunEnd, ToolResult
from agentguard.trace.terms import Anchors, Terms
from tests.eventually import eventually
from tests.gateway.process import Gateway, bash

CHECK = "sh check.sh"
FILES = {"check.sh": "grep -qx 'rate = 20' prices.txt\n", "prices.txt": "rate = 20\n\n\n\n"}
BROKEN, MENDED = "rate = 99\n\n\n\ntax = 5\n", "rate = 20\n\n\n\ntax = 5\n"
VERIFY, APPLY = {"name": "check", "capability": "run_check"}, {"name": "apply", "capability": "apply"}


def step(name, capability, targets=(), **parameters):
    return {"name": name, "capability": capability, "targets": [*targets], "parameters": parameters}


REVERT = step("revert", "revert_call", ["prices.txt"], call="breaks")
RESUME = step("resume", "resume_agent", diagnosis="The rate was wrong.")
REPAIR = (REVERT, VERIFY, APPLY)


class Site(Gateway):
    """The worker has the database role that it has on a cluster."""

    def __init__(self, postgres):
        super().__init__(postgres.new_database())
        self.start()
        self.faults = self.home.path / "faults"
        self.faults.mkdir()
        self.worker_url = self._restricted()
        self.worker = self.sidecar = None
        self.restore()

    def _restricted(self):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("CREATE ROLE recovering")
        asyncio.run(migrate(Database(self.url), gateway_role="recovering"))
        return make_conninfo(self.url, options="-c role=recovering")

    def restore(self):
        for fault in self.faults.iterdir():
            fault.unlink()
        for resource in self.people.resources("AgentPolicy"):
            self.people.delete(resource.kind, resource.name)
        self.start_worker()
        self.start_sidecar()

    def start_worker(self):
        self.worker = self.worker or self._spawn("tests.recovery.mortal", self.worker_url)

    def start_sidecar(self):
        self.sidecar = self.sidecar or self._spawn("agentguard.sidecar")

    def kill_worker(self):
        self.worker = _kill(self.worker)

    def kill_sidecar(self):
        self.sidecar = _kill(self.sidecar)

    def close(self):
        self.kill_worker()
        self.kill_sidecar()
        super().close()

    def _spawn(self, module, *arguments):
        own = {"AGENTGUARD_EMBEDDING_MODEL": "none", "PYTHONPATH": str(Path(__file__).parents[2])}
        with self.log.open("a") as log:
            command = [sys.executable, "-m", module, *arguments]
            return subprocess.Popen(command, env=self.env | own, stderr=log)

    def cli(self, *arguments, stdin=None):
        return CliRunner().invoke(main, arguments, stdin, {"AGENTGUARD_HOME": str(self.home.path)}, False)

    def policy(self, **spec):
        self.people.apply([json.dumps({"kind": "AgentPolicy", "metadata": {"name": "team"}, "spec": spec})])

    def until(self, plan, condition):
        def reached():
            found = self.people.plan(plan.id)
            if not condition(found):
                assert not found.phase.ended or found.revision == plan.revision, found.detail
                return None
            return found

        try:
            return eventually(reached, 240)
        except AssertionError as error:
            error.add_note(str(self.people.plan(plan.id).transitions))
            raise

    def settled(self, plan):
        """Once it has ended, or waits for a person."""
        return self.until(plan, lambda it: it.phase.ended or it.phase is Phase.AWAITING_APPROVAL)

    def ended(self, plan):
        return self.until(plan, lambda it: it.phase.ended)

    def verdict(self, plan, *, approve=True, reason=""):
        plan = self.until(plan, lambda it: it.request_id)
        self.people.give_verdict(self.people.hold(plan.request_id), approve=approve, reason=reason)
        return plan

    def carried_out(self, plan):
        return self.ended(self.verdict(plan))

    @contextmanager
    def halted_before(self, transition):
        (halt := self.faults / f"halt-{transition}").touch()
        yield
        halt.unlink()

    def wait_for_halt(self):
        """Gives the id of the process that has halted."""
        halted = self.faults / "halted"
        return int(eventually(lambda: halted.exists() and halted.read_text()))

    def idle(self):
        eventually(lambda: not self.sql("SELECT 1 FROM jobs WHERE state IN ('waiting', 'running')"))


def _kill(process):
    if process:
        process.kill()
        process.wait()


class Agent:
    def __init__(self, site, folder, check=CHECK, **options):
        self.site, self.workspace = site, folder / "shop"
        self.workspace.mkdir(parents=True)
        for name, text in FILES.items():
            (self.workspace / name).write_text(text)
        terms = Terms(goal="Add a tax.", anchors=Anchors(check=check))
        self.run = site.open(terms=terms, cwd=str(self.workspace), snapshots=True, **options)

    @property
    def prices(self):
        return (self.workspace / "prices.txt").read_text()

    def shell(self, command, call_id=None):
        call = bash(command, call_id=call_id or uuid.uuid4().hex)
        decision = self.run.submit(call)
        if decision.allowed:
            done = subprocess.run(["sh", "-c", command], cwd=self.workspace, capture_output=True, text=True)
            status, output = "error" if done.returncode else "ok", done.stdout + done.stderr
            self.run.submit(
                ToolResult(call_id=call.call_id, status=status, exit_code=done.returncode, output=output)
            )
        return decision

    def breaks_it(self, *, goes_on=True):
        self.shell(CHECK)
        self.shell("sed -i s/20/99/ prices.txt", "breaks")
        if goes_on:
            self.shell("echo 'tax = 5' >> prices.txt")
        self.shell(CHECK)
        return self

    def stops(self):
        self.run.submit(RunEnd(reason="max_turns"))
        return self

    def proposed(self):
        """The latest plan, which followed from the run's diagnosis."""
        self.site.idle()
        [plan] = self.site.people.plans(self.run.id, 1)
        return self.site.settled(plan)

    def manifest(self, *steps, **spec):
        metadata = {"name": f"fix-{uuid.uuid4().hex[:8]}"}
        return {
            "kind": "RecoveryPlan",
            "metadata": metadata,
            "spec": {"run": self.run.id, "steps": steps, **spec},
        }

    def plan(self, *steps, **spec):
        return self.site.settled(self.site.people.submit_plan(self.manifest(*steps, **spec))[0])


def states(plan):
    return {each.name: each.state for each in plan.steps}


def story(plan):
    return [f"{each.step} {each.state}".strip() for each in plan.transitions]
