"""Redacts texts and cuts them.

Much text goes to a process of its own. In a thread it would hold the GIL, which a decision then has to win
back at each of its steps.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from agentguard.errors import UnavailableError
from agentguard.guard.sealing import MAX_SEARCHES, Sealer
from agentguard.guard.secrets import find_secrets
from agentguard.knowledge.chunking import Cut, cut
from agentguard.knowledge.fitness import normalised, unfit_text

IN_A_THREAD = 64_000
"""Characters. So few are done before a process would have started."""
_LONGEST_SECONDS = 25
_NICENESS = 5
_MARKER = "[REDACTED:"
_SEALER = Sealer(b"")  # its key signs only what it cuts, and here it cuts nothing


@dataclass(frozen=True, slots=True)
class Prepared:
    text: str
    cut: Cut
    redactions: int


def prepare(path: str, given: str) -> Prepared | str:
    """Or why it is unfit."""
    given = normalised(given)
    if reason := unfit_text(path, given):
        return reason
    text = _SEALER.redact_text(given)
    if text.startswith("[CUT: ") and not given.startswith(text):
        return f"more than {MAX_SEARCHES:,} things in it look like secrets"
    if text.count("\n") != given.count("\n"):
        text = _SEALER.redact_text(_without_keys(given))
    return Prepared(text, cut(path, text), max(0, text.count(_MARKER) - given.count(_MARKER)))


def needs_a_process(texts: Sequence[tuple[str, str]]) -> bool:
    return sum(len(text) for _, text in texts) > IN_A_THREAD


async def prepare_all(texts: Sequence[tuple[str, str]]) -> list[Prepared | str]:
    """Of each path and text."""
    if not needs_a_process(texts):
        return await asyncio.to_thread(lambda: [prepare(*each) for each in texts])
    return await asyncio.to_thread(_in_a_process, texts)


def _in_a_process(texts: Sequence[tuple[str, str]]) -> list[Prepared | str]:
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


def serve() -> None:
    os.nice(_NICENESS)
    pickle.dump([prepare(*each) for each in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)


def _without_keys(text: str) -> str:
    """A private key gets one marker. Blank lines follow it, so that a citation's lines are the file's."""
    data = text.encode()
    for start, end, kind in reversed(find_secrets(data, at_most=MAX_SEARCHES) or ()):
        if kind == "private-key":
            blank = b"\n" * data.count(b"\n", start, end)
            data = b"%b%b%b]%b%b" % (data[:start], _MARKER.encode(), kind.encode(), blank, data[end:])
    return data.decode()
