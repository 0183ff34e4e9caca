"""Takes the secrets out of a document, and leaves its lines and its code as they are."""

import re
from bisect import bisect
from collections.abc import Callable

from agentguard.guard.secrets import find_secrets

MOST_SECRETS = 10_000
_BY_NAME = ("secret", "credential")  # the other kinds are known by their shape
# Languages in which text is always quoted, unlike a shell script or YAML.
_PROGRAM = re.compile(r"\.(pyi?|go|rs|[cm]?[jt]sx?|java|kts?|scala|cs|[ch](pp)?|cc|swift)$", re.IGNORECASE)
# A string or a comment that never ends takes the rest, so that a doubt hides more.
_STRING_OR_COMMENT = re.compile(
    rb"""(?s)(\"{3}|'{3}|`)(?:\\.|.)*?(?:\1|\Z)|(["'])(?:\\.|[^\n])*?(?:\2|\n|\Z)"""
    rb"|/\*.*?(?:\*/|\Z)|(?:#|//)[^\n]*"
)
_EXPRESSION = re.compile(rb"[&*]?[A-Za-z_]+(?:\??\.[A-Za-z_]+|\[\w*\]?)*[}\]:]*")


def redacted(path: str, text: str) -> tuple[str, int] | None:
    """With how many secrets it held. None if there are too many to look at."""
    data = text.encode()
    if (spans := find_secrets(data, at_most=MOST_SECRETS)) is None:
        return None
    if spans and _PROGRAM.search(path):
        is_code = _code_in(data)
        spans = [
            (start, end, kind) for start, end, kind in spans if not (kind in _BY_NAME and is_code(start, end))
        ]
    pieces, position = [], 0
    for start, end, kind in spans:
        lines = b"\n" * data.count(b"\n", start, end)  # so that a citation's lines are the file's
        pieces += [data[position:start], f"[REDACTED:{kind}]".encode(), lines]
        position = end
    return b"".join([*pieces, data[position:]]).decode(errors="replace"), len(spans)


def _code_in(data: bytes) -> Callable[[int, int], bool]:
    """Whether a span only names a value, as in `token = ticket.run_token`."""
    edges = [edge for each in _STRING_OR_COMMENT.finditer(data) for edge in each.span()]
    return lambda start, end: bisect(edges, start) % 2 == 0 and bool(_EXPRESSION.fullmatch(data, start, end))
