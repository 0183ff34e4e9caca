"""Follows an investigation as it goes, and ends the command with what came of it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NoReturn, Self, TypeVar

import click

from agentguard.cli.answer_views import print_event, print_investigation
from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.investigation.record import Investigation, News, Node, NodeEvent, Phase

F = TypeVar("F", bound=Callable[..., Any])

EXIT_CODES = (
    "Exits 0 with an answer, 1 if it declines for lack of evidence, 2 for bad input, 3 if it failed or "
    "nothing is running, and 4 if it is paused, waits for an approval or was cancelled."
)
_EXITS = {Phase.ANSWERED: 0, Phase.DECLINED: 1, Phase.FAILED: 3}
_NO_ANSWER_YET, _INTERRUPTED = 4, 130
_WAIT_SECONDS = 2
_PATIENCE_SECONDS = 5  # for a worker that is only starting
_ALL = "all"


@dataclass(frozen=True)
class Watching:
    as_json: bool = False
    events: bool = False
    quiet: bool = False
    wait: bool = False

    @property
    def plain(self) -> bool:
        return not (self.as_json or self.events)

    def tell(self, event: NodeEvent) -> None:
        if self.events:
            click.echo(event.model_dump_json(ensure_ascii=True))
        elif self.plain and not self.quiet:
            print_event(event)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Leaves the command's other options."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls)})


def watching_options(command: F) -> F:
    for option in (
        click.option("--wait", is_flag=True, help="Also wait through approvals and pauses, until it ends."),
        click.option("-q", "--quiet", is_flag=True, help="Do not tell of each node on stderr."),
        click.option("--events", is_flag=True, help="Print each event as a line of JSON, then the record."),
        click.option("--json", "as_json", is_flag=True, help="Print only the record, as one line of JSON."),
    ):
        command = option(command)
    return command


def _nodes(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> list[str]:
    return list(Node) if _ALL in names else list(names)


break_option = click.option(
    "-b",
    "--break",
    "breakpoints",
    multiple=True,
    type=click.Choice([*(node.value for node in Node), _ALL], case_sensitive=False),
    metavar="NODE",
    callback=_nodes,
    help=f"Pause before this node: {', '.join(Node)}, or all. May be repeated.",
)


def news_of(people: BasePeople, reference: str) -> News:
    return News.model_validate_json(InvestigationsClient(people).watch(reference))


def follow(people: BasePeople, id_: str, watching: Watching, *, after: int = 0) -> Investigation:
    """Until it ends, or waits for a person. It goes on if this command does not."""
    client, phase, worker_seen = InvestigationsClient(people), Phase.QUEUED, time.monotonic()
    again = f"`{people.spelled(f'investigations show {id_} --wait')}`"
    hinted, slow = {""}, ""
    try:
        while True:
            news = News.model_validate_json(
                client.watch(id_, after=after, phase=phase, wait_seconds=_WAIT_SECONDS)
            )
            phase = news.investigation.phase
            for event in news.events:
                after, slow = event.seq, f"Still at {event.node}" * (event.happened == "started")
                watching.tell(event)
            if phase.ended or not (phase.busy or watching.wait):
                return news.investigation
            if watching.plain and not watching.quiet and (hint := _hint(people, news, slow)) not in hinted:
                hinted.add(hint)
                click.secho(f"{'':>9}  {hint}", dim=True, err=True)
            if news.attended or not phase.busy:
                worker_seen = time.monotonic()
            elif time.monotonic() - worker_seen > _PATIENCE_SECONDS:
                raise UnavailableError(
                    "No worker is running",
                    fix="See `agentguard status`, or on a cluster the Deployment agentguard-worker.",
                )
    except UnavailableError as error:
        raise UnavailableError(str(error), fix=f"The question is kept: follow it with {again}.") from None
    except KeyboardInterrupt:
        cancel = people.spelled(f"investigations cancel {id_}")
        click.echo(f"\nIt goes on. Follow it with {again}, or stop it with `{cancel}`.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None


def _hint(people: BasePeople, news: News, slow: str) -> str:
    """Why nothing moves."""
    record = news.investigation
    if record.phase is Phase.AWAITING_APPROVAL and (call := record.waiting_call):
        return f"To see the call and allow it: {people.spelled(f'approve {call.request_id}')}"
    if record.phase is Phase.PAUSED:
        return f"To go on: {people.spelled(f'investigations continue {record.id}')}"
    if news.events:
        return ""
    return "Waiting for a worker to take it up" if record.phase is Phase.QUEUED else slow


def show(people: BasePeople, record: Investigation, watching: Watching) -> None:
    if watching.plain:
        print_investigation(record, people.spelled)
    else:
        click.echo(record.model_dump_json(ensure_ascii=True))


def conclude(people: BasePeople, record: Investigation, watching: Watching) -> NoReturn:
    if record.stop_reason == "bad_input":
        raise InvalidInputError(record.detail)
    show(people, record, watching)
    raise click.exceptions.Exit(_EXITS.get(record.phase, _NO_ANSWER_YET))
