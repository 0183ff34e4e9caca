"""The commands that add to a case. The gateway records each entry in the caller's name."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from pydantic import ValidationError

from agentguard.casegraph.entries import ENTRY, Status
from agentguard.casegraph.graph import Relation
from agentguard.casegraph.incident import read_incident
from agentguard.casegraph.rules import WRITABLE
from agentguard.cli.casework.gathering import case_id
from agentguard.cli.connection import connect
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.cli.stored_runs import run_named
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.text import one_line
from agentguard.trace.events import new_id
from agentguard.trace.validation import reword
from agentguard.v1.casework_pb2 import Appended
from agentguard.wire import to_fields

_AS_TYPED = {"node": "NAME", "title": "TITLE", "from_node": "FROM", "to_node": "TO", "targets": "--target"}

case_argument = click.argument("reference", metavar="CASE")
_text_option = click.option("--text", default="", help="More than the title says. `-` reads standard input.")


@click.command("open")
@click.argument("title")
@_text_option
@click.option("--run", "runs", metavar="RUN", multiple=True, help="A run that it spans. May be repeated.")
@json_option
def open_(title: str, text: str, runs: tuple[str, ...], as_json: bool) -> None:
    """Open a case. A single run needs none: its id names its own."""
    opening = _entry("open", title=title, text=_given(text))
    with connect() as people:
        appended = people.open_casework([opening, *(_link(people, each) for each in runs)], key=new_id())
    _report(appended, f"Opened {appended.casework.id}.", as_json)


@click.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
def import_(folder: Path, as_json: bool) -> None:
    """Open a case from an incident's folder of Markdown.

    The folder is only read. All of it is marked as reconstructed, and approves nothing. Importing the same
    text again gives the same case.
    """
    incident = read_incident(folder)
    for warning in incident.warnings:
        click.echo(f"warning: {one_line(warning, 2000)}", err=True)
    with connect() as people:
        appended = people.open_casework(each.model_dump_json() for each in incident.entries)
    _report(appended, f"Imported {appended.added} entries as {appended.casework.id}, reconstructed.", as_json)


@click.command()
@case_argument
@click.argument("kind", metavar="TYPE", type=click.Choice([*map(str, WRITABLE)], case_sensitive=False))
@click.argument("name")
@click.argument("title")
@_text_option
@click.option(
    "--target",
    "targets",
    multiple=True,
    help="What a step changes, such as deployment/api. It then needs an approval. May be repeated.",
)
@click.option("--after", metavar="NODE", multiple=True, help="A step that comes first. May be repeated.")
@json_option
def add(
    reference: str,
    kind: str,
    name: str,
    title: str,
    text: str,
    targets: tuple[str, ...],
    after: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add a node, under a NAME of your choice, such as dns-is-down.

    TYPE is observation, evidence, claim, decision, goal, step, dependency, gate or checkpoint. A node never
    changes: refute a claim, and add another.
    """
    node = _entry(
        "node", node=name, type=kind, title=title, text=_given(text), targets=targets, changes=bool(targets)
    )
    edges = [_entry("edge", from_node=each, relation=Relation.PRECEDES, to_node=name) for each in after]
    _append(reference, [node, *edges], f"Added the {kind} {name}.", as_json)


@click.command()
@case_argument
@click.argument("words", metavar="RUN | FROM RELATION TO", nargs=-1, required=True)
@json_option
def link(reference: str, words: tuple[str, ...], as_json: bool) -> None:
    """Bring a run into the case, or draw an edge between two nodes.

    RELATION is supports, explains, checks, implemented-by, precedes, blocked-by, targets or contains, and
    reads from left to right. `case show --all` gives the ids of a run's nodes.
    """
    match words:
        case [run]:
            with connect() as people:
                appended = people.append_to_casework(case_id(people, reference), [_link(people, run)])
            _report(appended, f"Linked {run}.", as_json)
        case [source, relation, target]:
            relation = relation.lower().replace("-", "_").replace(" ", "_")
            edge = _entry("edge", from_node=source, relation=relation, to_node=target)
            _append(reference, [edge], f"Linked: {source} {relation.replace('_', ' ')} {target}.", as_json)
        case _:
            raise click.UsageError("Give one RUN, or FROM RELATION TO.")


@click.command()
@case_argument
@click.argument("name")
@click.argument("status", metavar="STATE", type=click.Choice([*map(str, Status)], case_sensitive=False))
@click.option("--reason", default="", help="Recorded with it.")
@json_option
def state(reference: str, name: str, status: str, reason: str, as_json: bool) -> None:
    """Record how a node stands. AgentGuard carries out nothing.

    A step is running, completed or failed, and starts only if `case next` shows it as ready. A goal,
    dependency or gate is completed or failed. A claim is confirmed or refuted. The node `case` is closed, or
    open again.
    """
    _append(
        reference, [_entry("state", node=name, state=status, reason=reason)], f"{name} is {status}.", as_json
    )


@click.command()
@case_argument
@click.argument("step")
@json_option
def ask(reference: str, step: str, as_json: bool) -> None:
    """Ask for the approval of a step that changes something.

    The request waits in `approvals`, as a held call does. Asking again gives the one that stands.
    """
    with connect() as people:
        hold = people.ask_about_step(case_id(people, reference), click.format_filename(step))
    fields = to_fields(hold, defaults=True)
    if as_json:
        print_json(fields)
    elif fields["state"] == "pending":
        click.echo(f"{hold.id} waits for a person. Answer with `{people.spelled(f'approve {hold.id}')}`.")
    else:
        click.echo(f"{hold.id} is {fields['state']}.")


def _given(text: str) -> str:
    if text != "-":
        return text
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()


def _entry(kind: str, **fields: object) -> str:
    try:
        return ENTRY.validate_python({"kind": kind, **fields}).model_dump_json()
    except ValidationError as error:
        detail = error.errors()[0]
        field = str(detail["loc"][1])
        place = _AS_TYPED.get(field, f"--{field}" if field in ("text", "reason") else field.upper())
        raise InvalidInputError(reword(detail), place=place) from None


def _link(people: BasePeople, run: str) -> str:
    return _entry("link", run_id=run_named(people, click.format_filename(run).removeprefix("agentrun/")))


def _append(reference: str, entries: Sequence[str], done: str, as_json: bool) -> None:
    with connect() as people:
        _report(people.append_to_casework(case_id(people, reference), entries), done, as_json)


def _report(appended: Appended, done: str, as_json: bool) -> None:
    if as_json:
        print_json(to_fields(appended.casework, defaults=True) | {"added": appended.added})
    else:
        click.echo(one_line(done, 2000) if appended.added else f"{appended.casework.id} has that already.")
