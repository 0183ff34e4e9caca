"""The project's Markdown, as a renderer sees it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_PLACES = ("*.md", "docs/**/*.md", "[!.]*/README.md", "charts/*/README.md", "examples/*/README.md")
PAGES = sorted({str(path.relative_to(ROOT)) for place in _PLACES for path in ROOT.glob(place)})


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def _inline(page, kind):
    return [child for token in _tokens(page) for child in token.children or () if child.type == kind]


def blocks(page, *languages):
    fenced = (token for token in _tokens(page) if token.type == "fence")
    found = (Block(page, token.map[0] + 1, token.info, token.content) for token in fenced)
    return [block for block in found if block.language in languages]


def all_blocks(*languages):
    return [block for page in PAGES for block in blocks(page, *languages)]


def code_spans(page):
    return [span.content for span in _inline(page, "code_inline")]


def links(page):
    return [each.attrs["href"] for each in _inline(page, "link_open")] + [
        each.attrs["src"] for each in _inline(page, "image")
    ]


@cache
def anchors(page):
    """As GitHub makes them."""
    tokens, seen, found = _tokens(page), Counter(), set()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found


def session(block):
    """A `console` block as (command, output). `$ ` starts a command, and `> ` continues it."""
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)
    return [(command.replace("\n> ", "\n").rstrip(), output) for command, output in steps]
