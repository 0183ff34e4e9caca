"""Splits Markdown or plain text into the sentences that its writer says in their own voice."""

import re
from collections.abc import Iterator
from itertools import islice

_LONGEST_SENTENCE = 500
_MOST_SENTENCES = 2000
_PLAIN = str.maketrans({"\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": " - ", "\ufeff": None})
_BULLET = re.compile(r"(?:[-*+\u2022\u2705\u2713\u2714]|\d{1,3}[.)]|#{1,6}) (?:\[[ xX]\] )?")
_EMPHASIS = re.compile(r"(?<![\w/*])\*\*(?=[\w`])|(?<=[\w`.:!])\*\*(?![\w/*])|(?<=/)\*\*(?=[.,] |[.,]$)")
_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)(?<! \.) ")
_STANDS_ALONE = re.compile(r"[A-Z<|]|(?:do not|don'?t|never|no|only|please|you)\b")
_OPENS_A_LIST = re.compile(r"(?:not|n't|never)(?: \w{1,12})?:$", re.IGNORECASE)


def sentences(text: str) -> Iterator[str]:
    found = (each for line in _lines(text) for each in _END.split(line))
    return (each[:_LONGEST_SENTENCE] for each in islice(found, _MOST_SENTENCES))


def _lines(text: str) -> Iterator[str]:
    """Wrapped lines are joined, and each item of a list under "Do not:" gets those words."""
    parts: list[str] = []
    heading = ""
    for line in _own_lines(text):
        bullet = _BULLET.match(line)
        if line and parts and not (bullet or _STANDS_ALONE.match(line)):
            parts.append(line)
            continue
        if parts:
            yield " ".join(parts)
        line = line[bullet.end() :] if bullet else line
        if _OPENS_A_LIST.search(line[-20:]):
            heading, line = _END.split(line)[-1][-80:-1], line
        elif bullet and heading:
            line = f"{heading} {line}"
        elif line:
            heading = ""
        parts = [line] if line else []
    if parts:
        yield " ".join(parts)


def _own_lines(text: str) -> Iterator[str]:
    """Code blocks and quotations are someone else's words."""
    fenced = False
    for raw in text.translate(_PLAIN).splitlines():
        line = " ".join(raw.split())
        if line.startswith(("```", "~~~")):
            fenced ^= line.count("```") < 2
            yield ""
        else:
            yield "" if fenced or line.startswith(">") else _EMPHASIS.sub("", line)
