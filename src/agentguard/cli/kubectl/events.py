"""`events`: an AgentRun's sessions, each of which is a run in the ledger."""

import time
from collections.abc import Iterable
from functools import partial
from itertools import islice

import click

from agentguard.cli.connection import connect
from agentguard.cli.runs import print_event, print_heading, print_run
from agentguard.client.cluster.people import POLL_SECONDS, patiently
from agentguard.client.people import BasePeople
from agentguard.errors import NotFoundError
from agentguard.text import printable
from agentguard.v1.people_pb2 import Run

_LATEST = 32  # sessions that a poll looks at first


@click.command()
@click.argument("target", metavar="RUN")
@click.option("-f", "--follow", is_flag=True, help="Keep printing events, also of sessions that start later.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON: a session's run, then an event a line.")
def events(target: str, follow: bool, as_json: bool) -> None:
    """Show an AgentRun's calls, decisions and drift, a session at a time.

    RUN is an AgentRun's name, or one session's id (run_..., or its start).
    """
    target = click.format_filename(target).removeprefix("agentrun/")
    with connect() as people:
        if target.startswith("run_"):
            print_run(people, target, follow=follow, as_json=as_json)
            return
        if not (target and people.namespace):
            raise click.UsageError("Give an AgentRun's name and its one namespace, or a run's id.")
        sessions, printer = list(people.runs(name=target)), _Printer(people, target, as_json)
        if not sessions:
            nothing = f"The ledger has no session of an AgentRun {target} in {people.namespace}"
            if not follow:
                raise NotFoundError(nothing, fix=f"See `kubectl get agentruns -n {people.namespace}`.")
            click.echo(f"{printable(nothing)}. Waiting for one.", err=True)
        if not follow:
            printer.print_news(sessions)
            return
        patiently(partial(printer.print_news, sessions))
        while True:
            time.sleep(POLL_SECONDS)
            patiently(printer.catch_up)


class _Printer:
    def __init__(self, people: BasePeople, name: str, as_json: bool) -> None:
        self._people, self._name, self._as_json = people, name, as_json
        self._printed: dict[str, int] = {}
        self._current = ""

    def catch_up(self) -> None:
        sessions = partial(self._people.runs, name=self._name)
        latest = list(sessions(_LATEST))
        self.print_news(sessions() if len(latest) == _LATEST and self._news(latest[-1]) else latest)

    def print_news(self, sessions: Iterable[Run]) -> None:
        for run in sorted(filter(self._news, sessions), key=lambda run: run.started.ToNanoseconds()):
            if run.id != self._current:
                if self._current and not self._as_json:
                    click.echo()
                print_heading(run, self._as_json)
                self._current = run.id
            for stored in islice(
                self._people.events(run.id, after=self._printed.get(run.id, 0)), self._news(run)
            ):
                print_event(stored, self._as_json)
                self._printed[run.id] = stored.seq

    def _news(self, run: Run) -> int:
        return max(run.events - self._printed.get(run.id, 0), 0)
