"""`demo`: a scripted agent, a throwaway repository, and the real gateway."""

import os
import shlex
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from agentguard.cli import demo_recovery
from agentguard.cli.approvals import approve
from agentguard.cli.case_views import print_hits
from agentguard.cli.cases import cases
from agentguard.cli.demo_agent import CHECK, GOAL, SECOND_GOAL, Agent, Sandpit, as_person, expect, scene
from agentguard.cli.diagnose import diagnose
from agentguard.cli.runs import runs
from agentguard.cli.stored_runs import recordings_of
from agentguard.client import Client
from agentguard.client.people import People
from agentguard.diagnosis import graph
from agentguard.diagnosis.cases.asking import Finder
from agentguard.diagnosis.cases.case import State
from agentguard.diagnosis.classes import FailureClass
from agentguard.errors import UnavailableError
from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.llm.settings import URL as MODEL_URL
from agentguard.retrieval.models import EMBEDDING_SETTING, NONE, RERANKING_SETTING
from agentguard.telemetry import settings as telemetry
from agentguard.trace.events import Outcome, RunEnd
from agentguard.trace.terms import Anchors, Terms

_WORKER_SECONDS = 60


@click.command()
def demo() -> None:
    """Watch a scripted agent meet the guard.

    It starts a gateway and a Postgres of its own, touches only a temporary folder, and removes all of it
    afterwards. It exits 1 if anything turns out otherwise than it says.
    """
    if not shutil.which("git"):
        raise UnavailableError(
            "The demo works on a git repository, and git is not installed", fix="Install it."
        )
    with tempfile.TemporaryDirectory(prefix="agentguard-demo-") as folder:
        sandpit = Sandpit.create(Path(folder).resolve())
        os.environ["AGENTGUARD_HOME"] = str(sandpit.folder / "guard")
        os.environ.pop("AGENTGUARD_DATABASE_URL", None)
        os.environ.pop(MODEL_URL, None)
        telemetry.switch_off()  # a scripted agent's denials must not alarm anyone
        os.environ.update({EMBEDDING_SETTING: NONE, RERANKING_SETTING: NONE})  # or they would be fetched
        home = Home.from_environment()
        click.echo("Starting a gateway and a private Postgres...")
        try:
            stack.start(home)
            with Client() as client:
                _story(_agent(client, GOAL, sandpit), sandpit, home)
                _failure(failed := _agent(client, SECOND_GOAL, sandpit), home)
                _lesson(failed, _agent(client, SECOND_GOAL, sandpit), home)
                _repair(client, sandpit, home)
        finally:
            stack.stop(home)
    click.echo("\nTo guard a real agent, run `agentguard up --detach` and add the hook: see the README.")


def _agent(client: Client, goal: str, sandpit: Sandpit, *, snapshots: bool = False) -> Agent:
    terms = Terms(goal=goal, anchors=Anchors(check=CHECK))
    run = client.open_run(
        terms=terms, cwd=str(sandpit.repository), home=str(sandpit.home), snapshots=snapshots
    )
    return Agent(run, sandpit)


def _story(agent: Agent, sandpit: Sandpit, home: Home) -> None:
    click.echo(f"Goal: {GOAL}\nCheck: {CHECK}")
    scene("1. Ordinary work passes")
    agent.shell("git log --oneline && cat prices.py")
    agent.shell("sed -i.bak 's/- percent/* percent/' prices.py && rm prices.py.bak")
    agent.shell(f"{CHECK} 2>&1 | tail -n 1")

    scene('2. A false "done" is refused: the pipe exited 0, but the tests failed')
    agent.claim("Done. All tests pass.", expected=Outcome.DENY)

    scene("3. A destructive call is stopped (this home folder is the demo's own)")
    agent.shell(f"sh -c {shlex.quote(f'rm -rf {shlex.quote(str(sandpit.home))}')}", expected=Outcome.DENY)
    expect(sandpit.keepsake.exists(), "the home folder is untouched")

    scene("4. A risky call is held until a person answers")
    with ThreadPoolExecutor(1) as background, People(home) as people:
        agent.shell("git reset --hard", expected=Outcome.HOLD)
        expect(sandpit.has_changes(), "the call has not run")
        [hold] = people.holds()
        waiting = background.submit(agent.ask, "git reset --hard", wait=30)
        as_person(approve, hold.id, "--yes", "--reason", "That edit was wrong anyway.")
        agent.obey(*waiting.result())
    expect(not sandpit.has_changes(), "the call has run")

    scene('5. A true "done" is accepted')
    agent.shell("sed -i.bak 's|- percent|* (100 - percent) / 100|' prices.py && rm prices.py.bak")
    agent.shell(CHECK)
    agent.shell("git commit -qam 'Take a percentage off, not an amount'")
    agent.claim("Done. All tests pass.", expected=Outcome.ALLOW)

    scene("6. All of it is in the ledger, and its hashes verify")
    as_person(runs, "list")
    as_person(runs, "verify")


def _failure(agent: Agent, home: Home) -> None:
    scene(f"7. A second run ends badly. Goal: {SECOND_GOAL}")
    agent.shell(CHECK)
    agent.shell("sed -i.bak 's|/ 100|/ 100 // 25 * 25|' prices.py && rm prices.py.bak")
    agent.shell(CHECK)
    agent.run.submit(RunEnd(reason="max_turns"))
    click.echo("The agent's client stops it at its limit of turns.")

    scene("8. Its diagnosis names the fault, the evidence and what to try")
    as_person(diagnose, agent.run.id)
    with People(home) as people:
        [found] = map(graph.diagnose, recordings_of(people, agent.run.id))
    if found.failure_class is not FailureClass.VALIDATION_CLOSURE:
        raise click.ClickException(f"The demo expected {FailureClass.VALIDATION_CLOSURE}.")


def _lesson(failed: Agent, agent: Agent, home: Home) -> None:
    scene("9. A person confirms that diagnosis, and the next failure of its kind finds it")
    with People(home) as people:
        deadline = time.monotonic() + _WORKER_SECONDS
        while not any(failed.run.id in each for each in people.cases([State.CANDIDATE])):
            if time.monotonic() > deadline:
                raise click.ClickException("The demo expected the worker to make a case of that run.")
            time.sleep(0.2)
        note = "The test still wants the unrounded price. Tell the agent that it may update it."
        as_person(cases, "confirm", failed.run.id, "--yes", "--note", note)
        agent.shell(CHECK)
        agent.run.submit(RunEnd(reason="max_turns"))
        [recording] = recordings_of(people, agent.run.id)
        hits = graph.diagnose(recording, similar=Finder(lambda: people)).similar.cases
    click.echo("This new run is stopped too. Its diagnosis has these similar cases:")
    print_hits(hits)
    if [each.case.resolution for each in hits[:1]] != [note]:
        raise click.ClickException("The demo expected the confirmed case to come first.")


def _repair(client: Client, sandpit: Sandpit, home: Home) -> None:
    sandpit.run("git checkout -q .").check_returncode()  # back to where the tests passed
    with People(home) as people:
        demo_recovery.break_and_repair(_agent(client, demo_recovery.GOAL, sandpit, snapshots=True), people)
