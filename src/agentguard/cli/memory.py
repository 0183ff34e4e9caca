"""`memory`: what the investigator remembers from one question to the next."""

from collections.abc import Iterable

import click

from agentguard.adapters.reading.opening import load_within
from agentguard.cli.connection import connect
from agentguard.cli.options import hits_option, json_option, limit_option
from agentguard.cli.output import print_block, print_json, print_table, span
from agentguard.client.memories import MemoriesClient
from agentguard.errors import InvalidInputError
from agentguard.investigation.memory.files import (
    FORM,
    MAX_IMPORT_BYTES,
    Given,
    lines_of,
    read_memories,
    too_large,
)
from agentguard.investigation.memory.record import (
    MAX_QUERY,
    MOST_RECALLED,
    RECALLED,
    Kind,
    Memory,
    Recalled,
    Recollection,
    Stats,
)
from agentguard.text import one_line


@click.group()
def memory() -> None:
    """Import, recall and forget what the investigator remembers.

    \b
      working     an investigation's notes, for a question that follows it
      episodic    what was asked and what came of it, and incidents that you import
      semantic    facts that you import
      procedural  verified recoveries, and procedures that you import

    An answer may cite what you import and what a check verified, and never an earlier answer.
    """


@memory.command("import")
@click.argument("paths", metavar="FILE | -...", nargs=-1, required=True)
@json_option
def import_(paths: tuple[str, ...], as_json: bool) -> None:
    """Take in memories from JSON Lines, all or none. A source id that is already here is updated.

    \b
      {"source_id": "wiki-12", "text": "The payments database fails over to eu-west."}
      {"source_id": "how-3", "kind": "procedural", "importance": 0.8, "text": "To rotate ..."}

    `kind` is semantic unless given. `task` names the skill that it is of most use to, and `created` when it
    was true. Secrets are redacted. What `memory list --json` prints can be imported.
    """
    names = [click.format_filename(each) for each in paths]
    given = memories_in(paths)
    if not given:
        raise InvalidInputError("holds no memory", place=", ".join(names), fix=FORM)
    bodies = [each.model_dump_json(exclude_defaults=True) for each in given]
    if sum(len(body.encode()) + 4 for body in bodies) > MAX_IMPORT_BYTES:
        raise too_large(", ".join(names))
    with connect() as people:
        answer = MemoriesClient(people).take_in(bodies)
    if as_json:
        print_json({how: getattr(answer, how) for how in ("created", "updated", "unchanged", "skipped")})
    else:
        click.echo(
            f"{answer.created:,} imported, {answer.updated:,} updated, {answer.unchanged:,} unchanged."
        )
    if answer.skipped:
        why = "working notes, frozen test data, or recoveries that were undone"
        click.echo(f"note: Skipped {answer.skipped:,}: {why}.", err=True)
    if own := sum(each.is_own_answer and each.kind is not Kind.WORKING for each in given):
        click.echo(f"note: Earlier answers of AgentGuard's, which are never evidence: {own:,}.", err=True)


@memory.command("list")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([each.value for each in Kind], case_sensitive=False),
    multiple=True,
    help="Only those of this kind. May be repeated.",
)
@limit_option
@json_option
def list_(kinds: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List memories, the newest first. Those of investigations are only for people who may ask."""
    with connect() as people:
        bodies = MemoriesClient(people).latest(kinds, limit)
        found = [Memory.model_validate_json(each) for each in bodies]
    if as_json:
        for each in found:
            print_json(each.model_dump(mode="json"))
    elif found:
        print_table(
            ["id", "kind", "origin", "source", "age", "text"],
            (
                (each.id, each.kind, each.origin, one_line(each.source_id, 32), span(each.created), each.text)
                for each in found
            ),
        )
    else:
        click.echo(f"There is no such memory{people.where}. See `memory import --help`.", err=True)


@memory.command()
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
@click.option("--task", metavar="SKILL", default="", help="Favour what is of use to this skill.")
@click.option(
    "--follows", metavar="ID", default="", help="An earlier question, by its whole id, whose notes count."
)
@hits_option(default=RECALLED, most=MOST_RECALLED)
@json_option
def recall(words: tuple[str, ...], task: str, follows: str, limit: int, as_json: bool) -> None:
    """Show what a question would recall, with each part of its score. Exits 1 if nothing is relevant.

    \b
      agentguard memory recall "payments database failover" --task runbook
    """
    text, task, follows = (click.format_filename(each).strip() for each in (" ".join(words), task, follows))
    if not 0 < len(text) <= MAX_QUERY:
        raise click.UsageError(f"TEXT has 1 to {MAX_QUERY:,} characters.")
    with connect() as people:
        body = MemoriesClient(people).recall(text, task=task, follows=follows, limit=limit)
    found = Recollection.model_validate_json(body)
    for shortfall in found.shortfalls:
        click.echo(f"note: {one_line(shortfall, 600)}", err=True)
    if not found.recalled:
        click.echo(f"No memory{people.where} is relevant.", err=True)
        raise click.exceptions.Exit(1)
    for each in found.recalled:
        if as_json:
            print_json(each.model_dump(mode="json"))
        else:
            _print_recalled(each, found.weights)


@memory.command()
@click.argument("references", metavar="MEMORY...", nargs=-1, required=True)
@json_option
def forget(references: tuple[str, ...], as_json: bool) -> None:
    """Delete memories for good, all or none. MEMORY is an id or a source id.

    A recovery that you forget is not learned again. An answer that cited a memory keeps its excerpt.
    """
    with connect() as people:
        ids = MemoriesClient(people).forget(click.format_filename(each).strip() for each in references)
    for each in ids:
        if as_json:
            print_json({"id": each})
        else:
            click.echo(f"Forgot {each}.")


@memory.command()
@json_option
def stats(as_json: bool) -> None:
    """Count the memories of each kind, by where they came from."""
    with connect() as people:
        counted = Stats.model_validate_json(MemoriesClient(people).stats())
    if as_json:
        print_json(counted.model_dump(mode="json"))
        return
    print_table(
        ["kind", "count", "newest", "from"],
        (
            (
                each.kind,
                f"{each.count:,}",
                span(each.newest) if each.newest else "-",
                ", ".join(f"{origin} {count:,}" for origin, count in each.origins.items()) or "-",
            )
            for each in counted.kinds
        ),
    )
    click.echo(f"Imported: {counted.imported:,} of at most {counted.most_imported:,}.")
    if counted.without_investigations:
        click.echo("note: You may not ask, so what came of investigations is not counted.", err=True)


def _print_recalled(recalled: Recalled, weights: dict[str, float]) -> None:
    it = recalled.memory
    standing = "may be cited" if recalled.is_evidence else "an earlier answer, never evidence"
    click.secho(
        f"{it.id}  {it.kind}, {one_line(it.source_id)}, {span(it.created)} old: {standing}", bold=True
    )
    parts = " + ".join(
        f"{weight:g} * {part} {getattr(recalled, part):.2f}" for part, weight in weights.items()
    )
    click.secho(f"  score {recalled.score:.2f} = {parts}", dim=True)
    print_block(it.text)


def memories_in(paths: Iterable[str]) -> list[Given]:
    return read_memories(line for path in paths for line in _lines_in(path))


def _lines_in(path: str) -> Iterable[tuple[str, str]]:
    name = click.format_filename(path)
    return lines_of(load_within(path, MAX_IMPORT_BYTES, too_large(name)), name)
