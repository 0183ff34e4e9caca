"""The commands that read a case. The graph is projected here, from entries and events whose hashes hold."""

import os
from collections import Counter
from datetime import UTC
from difflib import get_close_matches
from pathlib import Path

import click

from agentguard.casegraph import export as exporting
from agentguard.casegraph import lint as linting
from agentguard.casegraph.export import Format
from agentguard.casegraph.projection import project
from agentguard.cli.casework.gathering import gather
from agentguard.cli.casework.views import print_frontier, print_node, print_overview
from agentguard.cli.casework.writing import case_argument
from agentguard.cli.connection import connect
from agentguard.cli.options import json_option, limit_option
from agentguard.cli.output import print_json, print_table, print_wrapped, span
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.files import write_output
from agentguard.text import one_line
from agentguard.v1.casework_pb2 import Casework
from agentguard.wire import to_fields

_SUFFIXES = {".html": Format.HTML, ".htm": Format.HTML, ".mmd": Format.MERMAID, ".mermaid": Format.MERMAID}


@click.command("list")
@limit_option
@json_option
def list_(limit: int, as_json: bool) -> None:
    """List the cases that have entries, the latest activity first."""
    with connect() as people:
        cases = list(people.list_casework(limit))
    if as_json:
        for each in cases:
            print_json(to_fields(each, defaults=True))
    elif cases:
        first = 0 if people.namespace == "" else 1
        headings = ("namespace", "case", "state", "capture", "runs", "entries", "updated", "title")
        print_table(headings[first:], (_row(each)[first:] for each in cases))
    else:
        click.echo(
            f"No case yet{people.where}. Open one with `{people.spelled('case open TITLE')}`.", err=True
        )


def _row(case: Casework) -> tuple[object, ...]:
    state, updated = "closed" if case.closed else "open", f"{span(case.updated.ToDatetime(UTC))} ago"
    return case.namespace, case.id, state, case.capture, len(case.runs), case.entries, updated, case.title


@click.command()
@case_argument
@click.argument("name", metavar="[NODE]", required=False)
@click.option("--all", "everything", is_flag=True, help="Also each call and result of each run.")
@json_option
def show(reference: str, name: str | None, everything: bool, as_json: bool) -> None:
    """Show the case's three layers in brief, or one node with its edges. --json gives the whole graph."""
    graph = project(gather(reference))
    if name is not None and name not in graph.by_id:
        close = get_close_matches(name, graph.by_id, n=1)
        fix = f"Is it `{close[0]}`?" if close else "See them all with --all."
        raise NotFoundError(f"{graph.id} has no node `{name}`", fix=fix)
    if as_json:
        print_json((graph.by_id[name] if name else graph).model_dump(mode="json"))
    elif name:
        print_node(graph, graph.by_id[name])
    else:
        print_overview(graph, everything=everything)


@click.command("next")
@case_argument
@json_option
def next_(reference: str, as_json: bool) -> None:
    """Say which steps may start, and what blocks the others."""
    graph = project(gather(reference))
    if as_json:
        for each in graph.frontier:
            print_json(each.model_dump(mode="json"))
    elif graph.frontier:
        print_frontier(graph)
    else:
        click.echo(f"{graph.id} has no planned step.", err=True)


@click.command()
@case_argument
@click.option("--strict", is_flag=True, help="Also fail on a warning.")
@json_option
def lint(reference: str, strict: bool, as_json: bool) -> None:
    """Find faults in the record, and unfinished work.

    The first are errors, and the second warnings. Exits 1 on an error, and with --strict on a warning too.
    """
    problems = linting.lint(gather(reference))
    for each in problems:
        if as_json:
            print_json(each.model_dump(mode="json"))
        else:
            colour = "red" if each.severity is linting.Severity.ERROR else "yellow"
            click.echo(f"{click.style(each.severity, fg=colour)} {each.code}: {each.place}")
            print_wrapped(f"{each.message} {each.fix}", "  ")
    if not as_json:
        counts = Counter(each.severity for each in problems)
        click.echo(" ".join(f"{each.capitalize()}s: {counts[each]}." for each in linting.Severity))
    if linting.fails(problems, strict=strict):
        raise click.exceptions.Exit(1)


@click.command()
@case_argument
@click.option(
    "--format",
    "form",
    type=click.Choice([*map(str, Format)], case_sensitive=False),
    help="What to write.  [default: by the ending of --out (.html or .mmd), or else json]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: standard output]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as JSON.")
def export(reference: str, form: str | None, out: Path | None, as_json: bool) -> None:
    """Write the graph as JSON, Mermaid or HTML, with a SHA-256 receipt.

    The same ledger gives the same bytes. They hold the runs' text, redacted. Without --out, the receipt goes
    to standard error.
    """
    if out and out.exists() and os.path.exists(reference) and out.samefile(reference):
        raise InvalidInputError("is the run's own file", place="--out", fix="Name another.")
    chosen = Format(form) if form else _SUFFIXES.get(out.suffix.lower() if out else "", Format.JSON)
    exported = exporting.export(project(gather(reference)), chosen)
    if out:
        write_output(out, exported.content)
    else:
        click.echo(exported.content, nl=False)
    receipt = exported.receipt
    as_sha256sum = f"{receipt.sha256}  {one_line(str(out or '-'), 4096)}"
    click.echo(receipt.model_dump_json() if as_json else as_sha256sum, err=not out)
