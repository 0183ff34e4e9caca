"""Reads a labels file: JSONL, or CSV as a spreadsheet saves it."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from pydantic_core import from_json

from agentguard.adapters.reading.opening import load_within
from agentguard.errors import InvalidInputError
from agentguard.evaluation.sets.problems import Problems
from agentguard.evaluation.sets.rows import COLUMNS, REQUIRED, Row, column_of, row_of

MAX_LABELS_BYTES = 64 * 2**20
MAX_ROWS = 100_000
_MOST_LINES = 20 * MAX_ROWS  # Excel may write out its million empty rows
_LINES_ABOVE_THE_HEADER = 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAVE_AS = "Save it as CSV UTF-8."

Cells = dict[str, Any]


def read_rows(path: str, problems: Problems) -> list[tuple[int, Row]]:
    """The sound rows, each after its line. Raises only if the file as a whole cannot be read."""
    text, errors = _text_of(path), len(problems.errors)
    reader = _json_lines if text.lstrip().startswith(("{", "[")) else _sheet
    if max(map(text.count, "\r\n")) > _MOST_LINES:
        raise _too_many(path)
    records = list(islice(reader(text, path, problems), MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        raise _too_many(path)
    if not records and len(problems.errors) == errors:
        raise InvalidInputError("holds no labels", place=path, fix="Add a row for each run.")
    _warn_of_unknown({name for _, cells in records for name in cells}, path, problems)
    rows = ((line, row_of(cells, f"{path}: line {line}", problems)) for line, cells in records)
    return [(line, row) for line, row in rows if row]


def _too_many(path: str) -> InvalidInputError:
    problem = f"has more than {MAX_ROWS:,} rows, or {_MOST_LINES:,} lines"
    return InvalidInputError(problem, place=path, fix="Make several sets.")


def _text_of(path: str) -> str:
    too_large = InvalidInputError(
        f"is over {MAX_LABELS_BYTES >> 20} MiB", place=path, fix="Make several sets."
    )
    data = load_within(path, MAX_LABELS_BYTES, too_large)
    if data.startswith(_WORKBOOKS):
        raise InvalidInputError("is a workbook", place=path, fix=_SAVE_AS)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise InvalidInputError("is not UTF-8", place=f"{path}: line {line}", fix=_SAVE_AS) from None


def _json_lines(text: str, path: str, problems: Problems) -> Iterator[tuple[int, Cells]]:
    if text.lstrip().startswith("[") or text.split(maxsplit=1)[0] == "{" == text.lstrip().splitlines()[0]:
        fix = "Write an object a line, as `jq -c '.[]'` does of a list and `jq -c .` of objects."
        raise InvalidInputError("is JSON, and not JSONL", place=f"{path}: line 1", fix=fix)
    for line, record in enumerate(io.StringIO(text, newline=None), 1):
        if not (record := record.strip("\ufeff").strip()):  # files that were joined keep their BOMs
            continue
        place = f"{path}: line {line}"
        with problems.noting():
            try:
                fields = from_json(record)
            except ValueError as error:
                why = str(error).replace("line 1 ", "")
                raise InvalidInputError(f"is not JSON ({why})", place=place, fix="Mend that line.") from None
            if not isinstance(fields, dict):
                raise InvalidInputError("is not a JSON object", place=place, fix="Write an object a line.")
            yield line, dict(zip(_columns(fields, place), fields.values(), strict=True))


def _sheet(text: str, path: str, problems: Problems) -> Iterator[tuple[int, Cells]]:
    if not text.strip():
        return
    lines = io.StringIO(text, newline="").readlines()
    above, delimiter, headings = _header(lines, path)
    place = f"{path}: line {above + 1}"
    columns = _columns(headings, place)
    if lacking := [name for name in REQUIRED if name not in columns]:
        raise InvalidInputError(f"has no column `{'` or `'.join(lacking)}`", place=place, fix="Add that.")
    reader = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = above + 2 + reader.line_num
        place = f"{path}: line {line}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problems.add(f"is not CSV ({error})", place=place, fix="Check its quotes.")
            continue
        if "".join(cells[len(columns) :]).strip():
            fix = f"Put a cell that holds `{delimiter}` in quotes."
            problems.add(f"has {len(cells)} cells under {len(columns)} headings", place=place, fix=fix)
        elif "".join(cells).strip() and list(map(column_of, cells)) != columns:  # joined files repeat it
            yield line, dict(zip(columns, cells, strict=False))


def _header(lines: list[str], path: str) -> tuple[int, str, list[str]]:
    """The first line that names `asset` beside another column. Excel's delimiter follows the locale."""
    for above, line in enumerate(lines[:_LINES_ABOVE_THE_HEADER]):
        for delimiter in ",;\t|":
            headings = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            named = COLUMNS.intersection(map(column_of, headings))
            if "asset" in named and len(named) > 1:
                return above, delimiter, headings
    raise InvalidInputError(
        "is neither JSONL nor CSV with a header",
        place=f"{path}: line 1",
        fix=f"Begin with a row that names the columns: {', '.join(REQUIRED)}, verdict, failure_class, root.",
    )


def _columns(headings: Iterable[str], place: str) -> list[str]:
    columns = list(map(column_of, headings))
    if twice := [name for name, count in Counter(columns).items() if count > 1 and name in COLUMNS]:
        raise InvalidInputError(f"gives `{twice[0]}` twice", place=place, fix="Keep one.")
    return columns


def _warn_of_unknown(names: set[str], path: str, problems: Problems) -> None:
    """A sheet may have columns for notes. But a misspelt `split` would put development runs in the test."""
    for name in sorted(names - COLUMNS - {"", "source", "workspace"}):  # as `eval show --assets` lists them
        if close := get_close_matches(name[:100], COLUMNS - names, 1, 0.8):
            problems.add(f"has the column `{name}`", place=path, fix=f"Did you mean {close[0]}?")
        else:
            problems.warn(f"The column `{name}` is not one of ours, and is left out.", place=path)
