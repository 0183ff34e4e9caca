"""Redacts texts and cuts them, within bounds of time and memory.

Much text goes to a process of its own. In a thread it would hold the GIL, which a decision then has to win
back at each of its steps.
"""

import asyncio
import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from agentguard.errors import UnavailableError
from agentguard.knowledge.chunking import Cut, cut
from agentguard.knowledge.fitness import normalised, unfit_text
from agentguard.knowledge.redacting import MOST_SECRETS, redacted

IN_A_THREAD = 16_000
"""Characters. So few are done before a process would have started."""
CHUNKS_A_DOCUMENT, CHUNKS_A_CALL = 5000, 50_000
_LINKS_A_DOCUMENT = 2**20  # in characters: every chunk can repeat one long address by its short name
_LONGEST_SECONDS = 25
_CPU_SECONDS_A_DOCUMENT = 5
_MOST_MEMORY = 384 * 2**20
_NICENESS = 5
_INTRICATE = f"it has over {CHUNKS_A_DOCUMENT:,} sections, or too much markup: split it"
# Not locks, which a call that is given up would release while its work goes on.
_FOR_LITTLE, _FOR_MUCH = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

Texts = Sequence[tuple[str, str]]
"""Each after its path."""


@dataclass(frozen=True, slots=True)
class Prepared:
    text: str
    cut: Cut
    redactions: int


async def prepare_all(texts: Texts) -> list[Prepared | str]:
    """Each, or why it is unfit."""
    run = asyncio.get_running_loop().run_in_executor
    if sum(len(text) for _, text in texts) <= IN_A_THREAD:
        return await run(_FOR_LITTLE, _prepare_all, texts, _prepare)
    return await run(_FOR_MUCH, _in_a_process, texts)


def serve() -> None:
    os.nice(_NICENESS)
    with suppress(ValueError):  # macOS may refuse it
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    signal.signal(signal.SIGVTALRM, _give_up)
    pickle.dump(_prepare_all(pickle.load(sys.stdin.buffer), _prepare_in_time), sys.stdout.buffer)


def _give_up(*_: object) -> None:
    raise TimeoutError


def _prepare_in_time(path: str, given: str) -> Prepared | str:
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS_A_DOCUMENT)
    try:
        return _prepare(path, given)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _in_a_process(texts: Texts) -> list[Prepared | str]:
    """Not started by the event loop, whose way is to fork the whole gateway, with gRPC's threads."""
    command = sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"
    try:
        done = subprocess.run(
            command, input=pickle.dumps(texts), capture_output=True, timeout=_LONGEST_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):  # its own words could quote a text that is not redacted
        raise UnavailableError(
            f"The gateway could not redact and cut {len(texts)} documents, from {texts[0][0]} on",
            fix="It may lack time or memory. Try again, or leave out the largest.",
        ) from None
    prepared: list[Prepared | str] = pickle.loads(done.stdout)
    return prepared


def _prepare_all(texts: Texts, prepare: Callable[[str, str], Prepared | str]) -> list[Prepared | str]:
    done: list[Prepared | str] = []
    room = CHUNKS_A_CALL
    for path, text in texts:
        try:
            each = prepare(path, text) if room > 0 else "its call held too many chunks: add it again"
        except (MemoryError, TimeoutError):
            each = _INTRICATE
        room -= 0 if isinstance(each, str) else len(each.cut.chunks)
        done.append(each)
    return done


def _prepare(path: str, given: str) -> Prepared | str:
    given = normalised(given)
    if reason := unfit_text(path, given):
        return reason
    if not (found := redacted(path, given)):
        return f"more than {MOST_SECRETS:,} things in it look like secrets"
    text, redactions = found
    whole = cut(path, text)
    links = sum(len(link) for chunk in whole.chunks for link in chunk.links)
    if len(whole.chunks) > CHUNKS_A_DOCUMENT or links > _LINKS_A_DOCUMENT:
        return _INTRICATE
    return Prepared(text, whole, redactions)
