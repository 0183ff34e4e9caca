"""JSON values one after another, which covers a document, JSONL and a log of indented objects."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic_core import from_json

from agentguard.adapters.formats.content import Record
from agentguard.adapters.surrogates import ESCAPED_SURROGATE, without_surrogates
from agentguard.errors import InvalidInputError

MAX_VALUES = 30_000_000  # `[],[],...` takes twenty times its size in memory
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")  # files that were joined keep their BOMs
_DECODER = json.JSONDecoder()
_GLANCE = 2**20


@dataclass
class Parsed:
    records: list[Record] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cut_off: bool = False
    """The text ends inside a value."""
    error: InvalidInputError | None = None
    """Why parsing stopped early. Whether that matters depends on what the file is."""
    fragment: object = None
    """The sound start of the value at which it stopped. It tells the format, and is never read as a run."""


def parse(data: bytes, name: str) -> Parsed:
    parsed = Parsed()
    text = data.decode(json.detect_encoding(data), errors="replace")
    line = counted = end = 0
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            if text[start] not in "{[":
                if not parsed.records:
                    break
                raise json.JSONDecodeError("Expecting an object or a list", text, start)
            if not parsed.records and sum(map(text.count, "{[,")) > MAX_VALUES:
                raise ValueError(f"more than {MAX_VALUES:,} values")
            value, end = _DECODER.raw_decode(text, start)
            if ESCAPED_SURROGATE.search(text, start, end):
                value = without_surrogates(value)
        except (ValueError, RecursionError) as error:
            _stop(parsed, error, name, line)
            sound = min(getattr(error, "pos", len(text)), start + _GLANCE)
            with suppress(ValueError):
                parsed.fragment = from_json(text[start:sound], allow_partial=True)
            break
        parsed.records.append(Record(line, value))
    if parsed.records and text.count("\ufffd", 0, end) > data.count("\ufffd".encode()):
        parsed.warnings.append("Some bytes are not UTF-8, and were read as \ufffd.")
    return parsed


def _stop(parsed: Parsed, error: Exception, name: str, line: int) -> None:
    if isinstance(error, RecursionError):
        problem, fix = "is nested too deeply", "Flatten it."
    elif not isinstance(error, json.JSONDecodeError):
        problem, fix = f"is too large to read ({error})", "Split it into a file a run."
    elif "\n" in error.doc[error.pos :].rstrip():
        problem, fix = f"is not JSON ({error.msg}, column {error.colno})", "Mend or remove that line."
        line = error.lineno - 1
    elif parsed.records:
        parsed.cut_off = True
        parsed.warnings.append(
            f"The last record, on line {line + 1}, is cut off or damaged, and was left out."
        )
        return
    else:
        # Half a document may state an ending that its messages do not reach, so it is not read.
        parsed.cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        what = "is cut off" if parsed.cut_off else "is not JSON"
        problem, fix = f"{what} ({error.msg}, column {error.colno})", "Save the run again."
        line = error.lineno - 1
    parsed.error = InvalidInputError(problem, place=f"{name}: line {line + 1}", fix=fix)
