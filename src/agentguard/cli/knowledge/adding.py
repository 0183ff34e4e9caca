"""`kb add`."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import click

from agentguard.cli.connection import connect
from agentguard.cli.knowledge.progress import progress, wait_until_indexed
from agentguard.cli.knowledge.views import note
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.client.knowledge import KnowledgeClient
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.knowledge.documents import Receipt, Stats
from agentguard.knowledge.files import EXCLUDED, IGNORED, Folder
from agentguard.knowledge.fitness import check_source
from agentguard.knowledge.origins import Destination, Sources
from agentguard.knowledge.sending import remove_the_gone, send, within_limits
from agentguard.text import counted, one_line

_OUTCOMES = ("added", "updated", "unchanged", "removed", "kept", "skipped")
_NAMED_A_REASON = 10


@click.command()
@click.argument("paths", metavar="DIR | FILE...", nargs=-1, required=True, type=click.Path(exists=True))
@click.option(
    "--source", metavar="NAME", default="", help="Keep them under this name.  [default: the folder's]"
)
@click.option("--exclude", metavar="PATTERN", multiple=True, help="As in a .gitignore. May be repeated.")
@click.option("--force", is_flag=True, help="Replace edits and uploads, or a --source from another folder.")
@click.option("--no-wait", is_flag=True, help="Return once they are stored, before they are embedded.")
@json_option
def add(
    paths: tuple[str, ...], source: str, exclude: tuple[str, ...], force: bool, no_wait: bool, as_json: bool
) -> None:
    """Add folders or files, and wait until they can be searched.

    It honours .gitignore, follows no link within a folder, and names what it skips: secret, binary, huge,
    empty and generated files. Adding a folder again sends what changed, and removes what has gone. What a
    person removed or edited stays as it is.

    \b
    Examples:
      agentguard kb add ./runbooks
      agentguard kb add . --source checkout --exclude 'tests/' --exclude '*.json'
      agentguard kb add incident.log fix.diff --no-wait
    """
    if source:
        check_source(source, "--source")
    with connect() as people:
        client = KnowledgeClient(people)
        sources = Sources(Stats.model_validate_json(client.stats()).sources)
        taken: dict[str, str] = {}
        for to, only in _destinations(paths, sources, source).items():
            receipts = _add(client, to, only, exclude, force=force)
            taken |= {each.id: to.source for each in receipts if each.outcome != "skipped"}
            if to.instead_of:
                note(f"Another folder is the source {to.instead_of}, so this one is {to.source}.")
            if as_json:
                for receipt in receipts:
                    print_json({"source": to.source, **asdict(receipt)})
            else:
                _print_receipts(people, to, receipts, named=bool(only))
        if not taken:
            raise InvalidInputError("There is nothing to add, and nothing was changed")
        if no_wait:
            note(f"The worker embeds them. See `{people.spelled('kb stats')}`.")
        elif (indexing := wait_until_indexed(client, taken)).state != "ready":
            note(f"They are {indexing}. {indexing.fix}")
        elif not as_json:
            click.echo("All can be searched.")


def _destinations(paths: Sequence[str], sources: Sources, name: str) -> dict[Destination, list[str]]:
    """Each with the files that were named in it. With none, the whole folder is meant."""
    given = dict.fromkeys(_resolved(path) for path in paths)
    whole: dict[Destination, list[str]] = {
        sources.of_folder(each, name): [] for each in given if each.is_dir()
    }
    of_files_in, parts = cache(sources.of_files_in), defaultdict[Destination, list[str]](list)
    for file in (each for each in given if not each.is_dir()):
        to = of_files_in(file.parent, name)
        parts[to].append(str(file.relative_to(to.root)))
    found = parts | whole
    of_folders = [to.source for to in found if to.origin]
    if len(set(of_folders)) < len(of_folders):
        raise InvalidInputError(
            "These folders would be the same source",
            fix="Add them one at a time, each with its own --source.",
        )
    return found


def _resolved(path: str) -> Path:
    """A link that is named is followed, and judged by where it leads."""
    return Path(os.path.realpath(path))


def _add(
    client: KnowledgeClient, to: Destination, only: Sequence[str], exclude: Sequence[str], *, force: bool
) -> list[Receipt]:
    files = within_limits(Folder(to.root, exclude).files(only), str(to.root))
    with progress() as show:
        receipts = list(send(client, to, files, force=force, progress=partial(show, "Storing documents")))
    # A folder with nothing in it is more often a lost mount or a wrong pattern than a wish to remove all.
    if not only and (there := {each.path for each in receipts if each.outcome != "skipped"}):
        receipts += remove_the_gone(
            client, to.source, there | {each.path for each in files if each.unreadable}
        )
    return receipts


def _print_receipts(people: BasePeople, to: Destination, receipts: Sequence[Receipt], *, named: bool) -> None:
    groups = defaultdict[tuple[str, str], list[str]](list)
    for receipt in receipts:
        if receipt.redactions:
            groups["redacted", "it held what looks like a secret"].append(receipt.path)
        if receipt.reason and (named or not _left_out(receipt)):
            groups[receipt.outcome, receipt.reason].append(receipt.path)
    for (outcome, reason), paths in sorted(groups.items()):
        for path in paths[:_NAMED_A_REASON]:
            click.echo(f"{outcome:9}{one_line(path, 600)}: {one_line(reason)}")
        if len(paths) > _NAMED_A_REASON:
            click.echo(f"{outcome:9}{len(paths) - _NAMED_A_REASON:,} more likewise, which --json names")
    counts = Counter(receipt.reason if _left_out(receipt) else receipt.outcome for receipt in receipts)
    told = ", ".join(f"{counts[each]:,} {each}" for each in (*_OUTCOMES, IGNORED, EXCLUDED) if counts[each])
    chunks = sum(receipt.changed_chunks for receipt in receipts)
    click.echo(f"{one_line(to.source)}: {told or 'no files'}. {counted(chunks, 'chunk')} to embed.")
    if counts["kept"]:
        restore = people.spelled("kb restore DOCUMENT")
        note(f"`{restore}` brings back what was removed, and --force replaces another text.")


def _left_out(receipt: Receipt) -> bool:
    return receipt.reason in (IGNORED, EXCLUDED)
