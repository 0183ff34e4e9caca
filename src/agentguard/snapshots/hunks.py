"""The lines of a diff between two files, exact or with secrets hidden."""

import difflib
import io
import re
from collections.abc import Iterator

from agentguard.guard.secrets import find_secrets

_MOST_SECRETS = 10_000
_HEADING = re.compile(rb"@@ -(\d+)\S* \+(\d+)")


def hunks(before: bytes, after: bytes) -> list[bytes]:
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(before), _lines(after))
    return list(lines)[2:]  # its own two lines of file names


def redacted_hunks(before: bytes, after: bytes) -> Iterator[bytes]:
    """Secrets are sought in the whole files: a hunk may lack a key's first line, or a Secret's `kind`.

    The files are compared as they are, so a secret that changed still shows as a change.
    """
    old, new = _lines(redacted(before)), _lines(redacted(after))
    at_old = at_new = 0
    for line in hunks(before, after):
        sign = line[:1]
        if heading := _HEADING.match(line):
            at_old, at_new = int(heading[1]) - 1, int(heading[2]) - 1
            yield line
            continue
        from_new = sign == b"+" or (sign == b" " and old[at_old] == line[1:])
        yield sign + (new[at_new] if from_new else old[at_old])
        at_old += sign != b"+"
        at_new += sign != b"-"


def redacted(text: bytes) -> bytes:
    """It keeps its number of lines. With too many secrets to look at, all of it is hidden."""
    spans = find_secrets(text, at_most=_MOST_SECRETS)
    parts, done = [], 0
    for start, end, kind in [(0, len(text), "secret")] if spans is None else spans:
        parts += [text[done:start], re.sub(rb"[^\n]+", f"[REDACTED:{kind}]".encode(), text[start:end])]
        done = end
    return b"".join([*parts, text[done:]])


def _lines(content: bytes) -> list[bytes]:
    return io.BytesIO(content).readlines()
