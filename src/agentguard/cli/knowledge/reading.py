"""`kb list`, `show`, `search` and `stats`."""

import sys
from collections.abc import Iterator, Sequence

import click

from agentguard.cli.connection import connect
from agentguard.cli.knowledge.views import note, print_document, print_documents, print_hits, print_stats
from agentguard.cli.options import hits_option, json_option, limit_option
from agentguard.cli.output import print_json
from agentguard.client.knowledge import KnowledgeClient
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.knowledge.documents import MAX_HITS, MAX_QUERY, Document, Kind, Stats
from agentguard.knowledge.evidence import Found
from agentguard.knowledge.fitness import normalised
from agentguard.text import one_line
from agentguard.v1.knowledge_pb2 import ListDocumentsRequest

_KINDS = click.Choice([kind.value for kind in Kind], case_sensitive=False)
_MOST_QUERY_BYTES = 16 * 2**20


@click.command("list")
@click.argument("reference", metavar="[DOCUMENT]", default="")
@click.option("--kind", type=_KINDS, help="Only those of this kind.")
@click.option("--removed", is_flag=True, help="Those that were removed, and can be restored.")
@limit_option
@json_option
def list_(reference: str, kind: str | None, removed: bool, limit: int, as_json: bool) -> None:
    """List documents, or those of one source or folder."""
    request = ListDocumentsRequest(
        reference=click.format_filename(reference),
        kind=kind or "",
        state="removed" if removed else "",
        limit=limit,
    )
    with connect() as people:
        found = [Document.model_validate_json(each) for each in KnowledgeClient(people).documents(request)]
    if as_json:
        for document in found:
            print_json(document.model_dump(mode="json"))
    elif found:
        print_documents(found)
    elif reference or kind or removed:
        click.echo(f"There is no such document{people.where}.", err=True)
    else:
        click.echo(_empty(people), err=True)


@click.command()
@click.argument("reference", metavar="DOCUMENT")
@json_option
def show(reference: str, as_json: bool) -> None:
    """Show a document as it is stored, with its secrets redacted."""
    with connect() as people:
        stored = KnowledgeClient(people).document(click.format_filename(reference))
    document = Document.model_validate_json(stored.document_json)
    if as_json:
        print_json(document.model_dump(mode="json") | {"text": stored.text})
    else:
        print_document(document, stored.text)


@click.command()
@click.argument("words", metavar="TEXT | -", nargs=-1, required=True)
@click.option("--kind", "kinds", type=_KINDS, multiple=True, help="Only those of this kind. May be repeated.")
@hits_option(default=5, most=MAX_HITS)
@json_option
def search(words: tuple[str, ...], kinds: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find the best documents, each with its best passage. Exits 1 if there is none.

    With - it reads a query a line from standard input, and --json adds `query` to each hit.

    \b
    Examples:
      agentguard kb search "pods restart again and again"
      agentguard kb search - --json < questions.txt
    """
    piped = words == ("-",)
    batches = _piped() if piped else [[_checked(click.format_filename(" ".join(words)), "TEXT")]]
    told, any_hit = set[str](), False
    with connect() as people:
        client = KnowledgeClient(people)
        for queries in batches:
            for query, body in zip(queries, client.search(queries, limit=limit, kinds=kinds), strict=True):
                found = Found.model_validate_json(body)
                for shortfall in found.shortfalls:
                    if (kind := _without_figures(shortfall)) not in told:
                        told.add(kind)
                        note(shortfall)
                _print_found(found, query if piped else None, as_json=as_json)
                any_hit |= bool(found.hits)
        if not any_hit:
            stocked = Stats.model_validate_json(client.stats()).documents
            click.echo(f"No document{people.where} matches." if stocked else _empty(people), err=True)
            raise click.exceptions.Exit(1)


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Show each source, how much room is used, and how far indexing is."""
    with connect() as people:
        found = Stats.model_validate_json(KnowledgeClient(people).stats())
    if as_json:
        print_json(found.model_dump(mode="json"))
    elif found.sources:
        print_stats(found)
    else:
        click.echo(_empty(people))


def _print_found(found: Found, query: str | None, *, as_json: bool) -> None:
    if as_json:
        asked = {} if query is None else {"query": query}
        for rank, hit in enumerate(found.hits, 1):
            print_json({**asked, "rank": rank, **hit.model_dump(mode="json"), "reranker": found.reranker})
        return
    if query is not None:
        click.secho(f"? {one_line(query)}", fg="cyan")
    print_hits(found.hits)


def _piped() -> Iterator[Sequence[str]]:
    """A person gets each answer as they type. A file is checked whole, and sent many queries a call."""
    if sys.stdin.isatty():
        yield from ([_checked(line, "standard input")] for line in sys.stdin if line.strip())
        return
    if len(data := sys.stdin.buffer.read(_MOST_QUERY_BYTES + 1)) > _MOST_QUERY_BYTES:
        raise InvalidInputError(
            f"is over {_MOST_QUERY_BYTES >> 20} MiB", place="standard input", fix="Split it."
        )
    lines = enumerate(normalised(data.decode(errors="surrogateescape")).split("\n"), 1)
    if not (queries := [_checked(line, f"line {number}") for number, line in lines if line.strip()]):
        raise InvalidInputError("holds no query", place="standard input", fix="Give one a line.")
    yield queries


def _checked(query: str, place: str) -> str:
    if "\0" in query or query != click.format_filename(query):
        raise InvalidInputError("is not text in UTF-8", place=place, fix="Save it as UTF-8.")
    if not 0 < len(query.strip()) <= MAX_QUERY:
        raise InvalidInputError(f"a query has 1 to {MAX_QUERY:,} characters", place=place)
    return query.strip()


def _without_figures(shortfall: str) -> str:
    """What is left to embed changes with each query, and is told once."""
    return "".join(filter(str.isalpha, shortfall))


def _empty(people: BasePeople) -> str:
    return f"The knowledge base{people.where} is empty. Fill it with `{people.spelled('kb add DIR')}`."
