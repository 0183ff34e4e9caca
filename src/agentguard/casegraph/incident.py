"""Reads an incident's folder of Markdown as a reconstructed case. It never writes there."""

import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from agentguard.casegraph import rules
from agentguard.casegraph.book import wait_in
from agentguard.casegraph.entries import (
    LONGEST_TITLE,
    MAX_ENTRIES,
    EdgeEntry,
    Entry,
    NodeEntry,
    Opening,
    StateEntry,
    Status,
)
from agentguard.casegraph.graph import NodeType, Relation
from agentguard.casegraph.outline import Item, Outline
from agentguard.errors import InvalidInputError
from agentguard.text import one_line, printable
from agentguard.trace.limits import MAX_STORED_TEXT
from agentguard.trace.terms import Capture

MAX_FILES: Final = 500
MAX_BYTES: Final = 2 * 2**20
MAX_LINES: Final = 30_000
_MOVE_LOGS: Final = "Move long logs out of the .md files."
_SUFFIXES: Final = (".md", ".markdown")


@dataclass(frozen=True)
class Incident:
    entries: list[Entry]
    """An `Opening` first. They are not redacted."""
    warnings: list[str]


def read_incident(folder: Path) -> Incident:
    """One file will do for a folder."""
    warnings: list[str] = []
    try:
        outlines = [Outline(name, text) for name, text in _texts(folder, warnings)]
    except OSError as error:
        raise InvalidInputError(error.strerror or "cannot be read", place=str(error.filename)) from None
    items = [item for outline in outlines for item in outline.items]
    if not items:
        fix = "Give a folder of .md files, with headings such as Timeline, Evidence and Root cause."
        raise InvalidInputError("holds no Markdown with anything to import", place=str(folder), fix=fix)
    outlines.sort(key=lambda each: not each.file.lower().startswith(("readme.", "index.", "incident.")))
    name = printable(folder.resolve().name)
    title = next((each.title for each in outlines if each.title), name)
    entries: list[Entry] = [Opening(title=_title(title), capture=Capture.RECONSTRUCTED, source=name)]
    named = dict(zip(_names(items), items, strict=True))
    for entry in _entries(named, warnings):
        entries.append(entry)
        if len(entries) > MAX_ENTRIES:
            raise InvalidInputError(
                f"gives more than {MAX_ENTRIES:,} entries", place=str(folder), fix="Import a part of it."
            )
    return Incident([each.model_copy(update={"seq": n}) for n, each in enumerate(entries, 1)], warnings)


def _texts(folder: Path, warnings: list[str]) -> Iterator[tuple[str, str]]:
    root, paths = (folder.parent, [folder]) if folder.is_file() else (folder, _files(folder, warnings))
    if sum(each.stat().st_size for each in paths) > MAX_BYTES:
        problem = f"holds more than {MAX_BYTES // 2**20} MiB of Markdown"
        raise InvalidInputError(problem, place=str(folder), fix=_MOVE_LOGS)
    lines = 0
    for path in paths:
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise InvalidInputError(
                "is not UTF-8 text, or holds a NUL", place=printable(str(path)), fix="Save it as UTF-8."
            )
        if (lines := lines + text.count("\n")) > MAX_LINES:
            raise InvalidInputError(f"holds more than {MAX_LINES:,} lines", place=str(folder), fix=_MOVE_LOGS)
        yield printable(path.relative_to(root).as_posix()), text


def _files(folder: Path, warnings: list[str]) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        links = [each for each in folders if Path(parent, each).is_symlink()]
        for path in (Path(parent, each) for each in sorted(names + links) if not each.startswith(".")):
            if path.is_symlink() or not path.is_file() or path.suffix.lower() not in _SUFFIXES:
                why = "a symbolic link" if path.is_symlink() else "no Markdown file"
                warnings.append(one_line(f"{path.relative_to(folder)}: was not read, since it is {why}."))
            else:
                found.append(path)
        if len(found) > MAX_FILES:
            raise InvalidInputError(
                f"holds more than {MAX_FILES} Markdown files", place=str(folder), fix="Give one incident's."
            )
    return found


def _names(items: list[Item]) -> Iterator[str]:
    """Never made of an item's words, which may hold a secret."""
    labels, counts = Counter(each.label for each in items), Counter[NodeType]()
    for item in items:
        if item.label and labels[item.label] == 1:
            yield item.label
        else:
            counts[item.type] += 1
            yield f"{item.type}-{counts[item.type]}"


def _title(text: str) -> str:
    """Cut between words, since half of a secret would escape redaction."""
    return textwrap.shorten(text, LONGEST_TITLE, placeholder=" …", break_on_hyphens=False) or "…"


def _from(item: Item) -> dict[str, Any]:
    return {"capture": Capture.RECONSTRUCTED, "source": f"{item.file[-1000:]}:{item.line}"}


def _entries(items: dict[str, Item], warnings: list[str]) -> Iterator[Entry]:
    places = defaultdict(list)
    for name, item in items.items():
        text = item.text.strip()
        if len(text) > MAX_STORED_TEXT:
            text = text[:MAX_STORED_TEXT].rpartition("\n")[0]
            warnings.append(f"{item.file}:{item.line}: is cut after {len(text):,} characters.")
        yield NodeEntry(node=name, type=item.type, title=_title(item.title), text=text, **_from(item))
        for place in {*item.places, name}:
            places[place].append(name)
    if sum(len(places.get(cited, ())) for item in items.values() for *_, cited in item.cites) > MAX_ENTRIES:
        raise InvalidInputError(
            f"The links name more than {MAX_ENTRIES:,} items", fix="Link to smaller sections."
        )
    seen = set()
    for name, item in items.items():
        for relation, is_source, cited in dict.fromkeys(item.cites):
            others = [each for each in places.get(cited, ()) if each != name]
            problems = set() if others else {f"{cited.rstrip('#')} names no one item or section here"}
            for source, target in ((name, each) if is_source else (each, name) for each in others):
                if not _fits(items[source].type, relation, items[target].type):
                    problems.add(f"`{items[source].type} {relation} {items[target].type}` means nothing")
                elif (source, relation, target) not in seen:
                    seen.add((source, relation, target))
                    yield EdgeEntry(from_node=source, relation=relation, to_node=target, **_from(item))
            warnings += [one_line(f"{item.file}:{item.line}: no edge, since {p}.") for p in sorted(problems)]
    for name, item in items.items():
        if item.done:
            yield StateEntry(node=name, state=Status.COMPLETED, **_from(item))


def _fits(source: NodeType, relation: Relation, target: NodeType) -> bool:
    sources, targets = rules.ENDS[relation]
    wait = wait_in(source, relation, target)
    never_starts = wait and wait[0] == NodeType.STEP and not rules.can_be_waited_for(NodeType(wait[1]))
    is_senseless = never_starts or rules.is_backwards(source, relation, target)
    return source in sources and target in targets and not is_senseless
