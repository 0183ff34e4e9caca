"""From a file's text to its chunks."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from agentguard.knowledge.chunking import markdown, sections
from agentguard.knowledge.chunking.chunk import Chunk, Cut, Section
from agentguard.knowledge.chunking.kinds import MARKDOWN_SUFFIXES, kind_of
from agentguard.knowledge.chunking.names import spaced
from agentguard.knowledge.chunking.pieces import pieces_of
from agentguard.knowledge.documents import Kind
from agentguard.text import one_line

_WIDEST = 200


def cut(path: str, text: str) -> Cut:
    """Lines are counted as git counts them. Only a text of nothing but space has no chunk."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    file, kind, lines = PurePosixPath(path), kind_of(path, text), text.split("\n")
    outline = markdown.outline_of(lines) if file.suffix.lower() in MARKDOWN_SUFFIXES else None
    if outline:
        title, parts = one_line(outline.title or file.stem, _WIDEST), outline.sections
    else:
        title, parts = one_line(file.name, _WIDEST), _sections(file.suffix.lower(), kind, lines)
    about = spaced(title) if outline else "/".join(file.parts[-3:])
    pieces = [(part, *each) for part in parts for each in enumerate(pieces_of(part, lines))]
    if not pieces:  # it has only headings
        whole = Section("", 0, len(lines))
        pieces = [(whole, *each) for each in enumerate(pieces_of(whole, lines))]
    chunks: list[Chunk] = []
    seen = Counter[str]()
    for part, number, piece in pieces:
        heading = one_line(part.heading, _WIDEST)
        topic = spaced(heading) if outline else heading
        body = markdown.prose_of(piece.text) if outline else piece.text
        body = sections.without_positions(body) if kind is Kind.DIFF else body
        # Hunks often share a heading, and come and go, so their order would not keep them apart.
        name = _digest(heading, body if kind is Kind.DIFF else body.partition("\n")[0] if number else "")
        seen[name] += 1
        if outline and not chunks:
            body += _other_names(title, [outline.top_heading, file.stem])
        chunks.append(
            Chunk(
                key=f"{name}-{seen[name]}",
                heading=heading,
                first_line=piece.start + 1,
                last_line=piece.end,
                text=piece.text,
                searched=f"{about}: {topic}\n{body}" if topic else f"{about}\n{body}",
                links=markdown.links_in(piece.text, outline.references) if outline else (),
            )
        )
    return Cut(title, kind, tuple(chunks))


def _sections(suffix: str, kind: Kind, lines: Sequence[str]) -> list[Section]:
    if kind is Kind.DIFF:
        return sections.by_hunk(lines)
    if suffix in (".json", ".yaml", ".yml"):
        return sections.by_key(lines)
    if suffix in (".toml", ".ini", ".cfg"):
        return sections.by_table(lines)
    return sections.by_definition(lines) if kind is Kind.SOURCE else [Section("", 0, len(lines))]


def _other_names(title: str, names: Sequence[str]) -> str:
    """An alert's own name is often only in its runbook's first heading, or in the file's name."""
    others = {_letters(name): spaced(name[:_WIDEST]) for name in names}
    return "".join(f"\n{name}" for letters, name in others.items() if letters not in _letters(title))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _digest(heading: str, opening: str) -> str:
    return hashlib.sha256(f"{heading}\n{opening}".encode(errors="replace")).hexdigest()[:12]
