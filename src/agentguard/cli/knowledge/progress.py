"""Shows how far adding and indexing are."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import click

from agentguard.client.cluster.people import patiently
from agentguard.client.knowledge import KnowledgeClient
from agentguard.errors import UnavailableError
from agentguard.knowledge.documents import Indexing, Stats

_LINE_SECONDS = 10
_MOST_IDS = 250  # past that, it waits for their whole sources
_STALLED_SECONDS = 15  # a worker that is only starting needs less
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1

Show = Callable[[str, int, int], None]
"""What is being done, how much of it is, and how much there is."""


@contextmanager
def progress() -> Iterator[Show]:
    """With no terminal, long work gets a line on stderr now and then."""
    if not sys.stderr.isatty():
        yield _in_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(task, description=doing, completed=done, total=total)


def _in_lines() -> Show:
    told = time.monotonic()

    def show(doing: str, done: int, total: int) -> None:
        nonlocal told
        if time.monotonic() - told >= _LINE_SECONDS:
            told = time.monotonic()
            click.echo(f"[{done:,}/{total:,}] {doing}", err=True)

    return show


def wait_until_indexed(client: KnowledgeClient, sources: Mapping[str, str]) -> Indexing:
    """For some documents, and not for what others have added. `sources` has the source of each id."""
    meant = set(sources if len(sources) <= _MOST_IDS else sources.values())
    attended, pause = time.monotonic(), _FIRST_PAUSE_SECONDS
    with progress() as show:
        while True:
            indexing = Stats.model_validate_json(patiently(lambda: client.stats(meant))).indexing
            if indexing.state in ("ready", "words_only"):
                return indexing
            if indexing.state != "stalled":
                attended = time.monotonic()
            elif time.monotonic() - attended > _STALLED_SECONDS:
                raise UnavailableError(f"The documents are stored. {indexing.problem}", fix=indexing.fix)
            doing = indexing.problem or "Embedding chunks (Ctrl-C leaves it to the worker)"
            show(doing, indexing.chunks - indexing.waiting, indexing.chunks)
            time.sleep(pause := min(pause * 1.2, _LONGEST_PAUSE_SECONDS))
