"""Documents, hits and totals, for a terminal."""

from collections.abc import Sequence

import click

from agentguard.cli.output import print_block, print_table, span
from agentguard.knowledge.documents import Document, Stats
from agentguard.knowledge.evidence import Passage
from agentguard.text import counted, one_line, printable

_EXCERPT_LINES = 3


def note(text: str) -> None:
    click.echo(f"note: {printable(text).strip()}", err=True)


def print_documents(documents: Sequence[Document]) -> None:
    print_table(
        ["id", "kind", "chunks", "age", "document"],
        ([each.id, each.kind, each.chunks, span(each.updated), _name(each)] for each in documents),
    )


def print_document(document: Document, text: str) -> None:
    click.secho(one_line(_name(document), 700), bold=True)
    written = f"revision {document.revision} by {one_line(document.added_by)}, {span(document.updated)} ago"
    click.echo(f"{document.id}, {document.kind}, {counted(document.chunks, 'chunk')}, {written}")
    print_block(text.rstrip("\n"), indent="")


def print_hits(hits: Sequence[Passage]) -> None:
    for rank, hit in enumerate(hits, 1):
        place = click.style(one_line(f"{hit.source}/{hit.path}:{hit.first_line}", 700), bold=True)
        about = ": ".join(dict.fromkeys(filter(None, [hit.title, hit.heading])))
        click.echo(f"{rank}. {place}  {one_line(about, 100)}  ({hit.score:.2f})")
        lines = [line for line in hit.text.split("\n") if line.strip()]
        body = [line for line in lines if line.lstrip("# ").strip() != hit.heading] or lines
        print_block("\n".join(one_line(line, 104) for line in body[:_EXCERPT_LINES]), indent="   ")


def print_stats(stats: Stats) -> None:
    print_table(
        ["source", "documents", "removed", "chunks", "age", "from"],
        (
            [
                each.name,
                each.documents,
                each.removed,
                each.chunks,
                span(each.updated),
                each.origin or "uploads",
            ]
            for each in stats.sources
        ),
    )
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in stats.kinds.items())
    click.echo(f"\nDocuments: {kinds or 'none'}.")
    click.echo(
        f"Used: {stats.documents + stats.removed:,} of {stats.max_documents:,} documents, "
        f"{stats.characters:,} of {stats.max_characters:,} characters."
    )
    indexing = stats.indexing
    model = f" Model: {indexing.model}." if indexing.model and not indexing.problem else ""
    click.echo(printable(f"Index: {indexing}.{model} {indexing.fix}".rstrip()))


def _name(document: Document) -> str:
    if not document.removed:
        return document.name
    return f"{document.name} ({f'removed by {document.removed_by}' if document.removed_by else 'file gone'})"
