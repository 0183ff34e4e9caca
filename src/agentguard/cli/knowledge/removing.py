"""`kb remove` and `kb restore`."""

import sys
from collections.abc import Sequence

import click

from agentguard.cli.connection import connect
from agentguard.cli.knowledge.progress import wait_until_indexed
from agentguard.cli.options import json_option, yes_option
from agentguard.cli.output import print_json
from agentguard.client.knowledge import KnowledgeClient
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.knowledge.documents import Document
from agentguard.text import counted, one_line
from agentguard.v1.knowledge_pb2 import ListDocumentsRequest

_references = click.argument("references", metavar="DOCUMENT...", nargs=-1, required=True)


@click.command()
@_references
@click.option("--purge", is_flag=True, help="Erase them for good. `add` would then take their files again.")
@click.option("--removed", "only_removed", is_flag=True, help="With --purge: only those already removed.")
@yes_option
@json_option
def remove(references: tuple[str, ...], purge: bool, only_removed: bool, yes: bool, as_json: bool) -> None:
    """Take documents out of every search. They are kept, and adding their folder does not bring them back.

    \b
    Examples:
      agentguard kb remove runbooks/node/NodeClockSkewDetected.md
      agentguard kb remove runbooks --purge --removed
    """
    if only_removed and not purge:
        raise click.UsageError("--removed goes with --purge.")
    with connect() as people:
        named = [each for each in _named(people, references) if each.removed or not only_removed]
        if purge and named and not (yes or as_json) and sys.stdin.isatty():
            click.confirm(f"Erase {_told(named)} for good?", abort=True)
        changed = _change(people, named, "purge" if purge else "remove")
    if as_json:
        _print_changed(changed, "purged" if purge else "removed")
    elif not changed:
        click.echo("None of them is removed." if purge else "That was already removed.")
    elif purge:
        click.echo(f"Erased {_told(changed)}.")
    else:
        click.echo(f"Removed {_told(changed)}. `{people.spelled('kb restore DOCUMENT')}` undoes that.")


@click.command()
@_references
@click.option("--no-wait", is_flag=True, help="Return before they are embedded again.")
@json_option
def restore(references: tuple[str, ...], no_wait: bool, as_json: bool) -> None:
    """Bring removed documents back, as they were. `list --removed` shows them."""
    with connect() as people:
        changed = _change(people, _named(people, references), "restore")
        if as_json:
            _print_changed(changed, "restored")
        else:
            click.echo(f"Restored {_told(changed)}." if changed else "That was not removed.")
        if changed and not no_wait:
            wait_until_indexed(KnowledgeClient(people), {each.id: each.source for each in changed})


def _named(people: BasePeople, references: Sequence[str]) -> list[Document]:
    """All are looked up before any is changed."""
    named: dict[str, Document] = {}
    for reference in map(click.format_filename, references):
        request = ListDocumentsRequest(reference=reference, state="all")
        bodies = KnowledgeClient(people).documents(request) if reference else ()
        found = [Document.model_validate_json(body) for body in bodies]
        if not found:
            raise NotFoundError(
                f"There is no document {reference!r}{people.where}", fix=f"See `{people.spelled('kb list')}`."
            )
        if len(found) > 1 and all(each.id.startswith(reference.lower()) for each in found):
            raise InvalidInputError(f"More than one id starts with {reference}", fix="Give more of it.")
        if len(sources := sorted({each.source for each in found})) > 1:
            raise InvalidInputError(
                f"{reference} is in {' and in '.join(sources)}",
                fix=f"Name one, as in {sources[0]}/{reference}.",
            )
        named |= {each.id: each for each in found}
    return list(named.values())


def _change(people: BasePeople, documents: Sequence[Document], action: str) -> list[Document]:
    changed = set(KnowledgeClient(people).remove([each.id for each in documents], action))
    return [each for each in documents if each.id in changed]


def _print_changed(documents: Sequence[Document], outcome: str) -> None:
    for each in documents:
        print_json({"id": each.id, "source": each.source, "path": each.path, "outcome": outcome})


def _told(documents: Sequence[Document]) -> str:
    return one_line(documents[0].name, 700) if len(documents) == 1 else counted(len(documents), "document")
