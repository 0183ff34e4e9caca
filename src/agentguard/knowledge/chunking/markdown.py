"""Markdown: its front matter, its sections by heading, and its links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import yaml
from markdown_it import MarkdownIt
from markdown_it.utils import EnvType

from agentguard.knowledge.chunking.chunk import Section

ABOUT = "About"
"""The heading of front matter that describes the document."""
_DESCRIBING = re.compile(r"(description|summary|tags|aliases|keywords)\s*[:=]", re.IGNORECASE)
_TITLE = re.compile(r"title\s*[:=]\s*(.{1,300})", re.IGNORECASE)
_HUGO_REFERENCE = re.compile(r'\{\{[<%]\s*(?:rel)?ref\s+"([^"\n]+)"\s*[>%]\}\}')
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+?)\\?(?:\|[^\[\]\n]*)?\]\]")
_NO_DOCUMENT = re.compile(r"(?!https?:)[a-z][a-z\d+.-]*:|#", re.IGNORECASE)
_UNREAD = re.compile(r"<!--.*?-->|(?<=\])\([^()\n]*\)|</?(?:details|summary|br|div|p)\b[^>]*>", re.DOTALL)
_BLOCKS = MarkdownIt().disable("inline")
_WHOLE = MarkdownIt()


@dataclass(frozen=True, slots=True)
class Outline:
    title: str
    top_heading: str
    sections: list[Section]
    references: EnvType
    """What `[text][name]` stands for."""


def outline_of(lines: Sequence[str]) -> Outline:
    opening = next((number for number, line in enumerate(lines) if line.strip()), 0)
    body = _after_front_matter(lines, opening)
    references: EnvType = {}
    tokens = _BLOCKS.parse("\n".join([""] * body + list(lines[body:])), references)
    headings = [
        (int(token.tag[1]), " ".join(prose_of(tokens[place + 1].content).split()), token.map)
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    titled = bool(headings) and headings[0][0] == 1
    described = any(_DESCRIBING.match(line) for line in lines[:body])
    sections = [Section(ABOUT, opening + 1, body - 1)] if described else []
    above: dict[int, str] = {}
    start = body
    for number, (level, name, (first, after)) in enumerate(headings):
        sections.append(Section(" > ".join(above.values()), start, first))
        above = {higher: each for higher, each in above.items() if higher < level}
        if number or not titled:
            above[level] = name
        start = after
    sections.append(Section(" > ".join(above.values()), start, len(lines)))
    top = headings[0][1] if titled else ""
    return Outline(_title(lines[:body]) or top, top, sections, references)


def prose_of(text: str) -> str:
    """Without the addresses and the markup that a reader does not see."""
    return _UNREAD.sub("", text)


def links_in(text: str, references: EnvType) -> tuple[str, ...]:
    """To other documents. What only looks like one, in code, is none."""
    if "[" not in text:
        return ()
    targets = []
    for block in _WHOLE.parse(_HUGO_REFERENCE.sub(r"<\1>", text), references):
        for token in block.children or ():
            if token.type == "text":
                targets += [target.strip() for target in _WIKI_LINK.findall(token.content)]
            elif token.type == "link_open" and not _NO_DOCUMENT.match(address := str(token.attrs["href"])):
                targets.append(_WHOLE.normalizeLinkText(address))
    return tuple(dict.fromkeys(filter(None, targets)))


def _after_front_matter(lines: Sequence[str], first: int) -> int:
    fence = lines[first].strip()
    if fence not in ("---", "+++") or not re.match(r"[\w-]+\s*[:=]|#", "".join(lines[first + 1 : first + 4])):
        return 0
    return next((number + 1 for number in range(first + 1, len(lines)) if lines[number].strip() == fence), 0)


def _title(front_matter: Sequence[str]) -> str:
    """Only this line is parsed, so a mistake elsewhere in the front matter loses nothing."""
    written = next((found[1].strip() for line in front_matter if (found := _TITLE.match(line))), "")
    try:
        title = yaml.load(written, yaml.BaseLoader)
    except yaml.YAMLError:
        return written
    return title if isinstance(title, str) else written
