"""One Markdown file as the things that it says: its items, and what each cites in so many words."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from agentguard.casegraph.graph import NodeType, Relation
from agentguard.errors import InvalidInputError

_HEADINGS: Final = {
    NodeType.OBSERVATION: "timeline|observation|symptom|impact|summary|detection|background|时间线|现象|影响",
    NodeType.EVIDENCE: "evidence|log|metric|supporting information|证据",
    NodeType.CLAIM: (
        "(?:root )?cause|hypothes[ie]s|claim|conclusion|finding|contributing factor|approval|根因|结论"
    ),
    NodeType.DECISION: "decision|决策",
    NodeType.GOAL: "goal|objective|目标",
    NodeType.STEP: "(?:next )?step|action(?: item)?|plan|task|mitigation|remediation|follow ?up|to ?do|步骤",
    NodeType.DEPENDENCY: "dependenc(?:y|ie)|blocker|依赖",
}
_PHRASES: Final = {  # whether the item that says it is the edge's source
    "supports": (Relation.SUPPORTS, True),
    "supported by": (Relation.SUPPORTS, False),
    "evidence": (Relation.SUPPORTS, False),
    "explains": (Relation.EXPLAINS, True),
    "explained by": (Relation.EXPLAINS, False),
    "checks": (Relation.CHECKS, True),
    "checked by": (Relation.CHECKS, False),
    "implements": (Relation.IMPLEMENTED_BY, False),
    "implemented by": (Relation.IMPLEMENTED_BY, True),
    "precedes": (Relation.PRECEDES, True),
    "depends on": (Relation.PRECEDES, False),
    "blocked by": (Relation.BLOCKED_BY, True),
}
_LABEL: Final = r"(?a:[A-Z]{1,3}-?\d{1,4})"  # in ASCII, since it becomes a node's name
_CITED: Final = re.compile(rf"\x01[^\x02]*\x02|\b{_LABEL}\b", re.IGNORECASE)
# Only at the start of a clause, so that "nothing supports H1" and "not supported by E1" make no edge.
_REFERENCE: Final = re.compile(
    rf"(?:^|[.;,:(|\n—\u3002\uff0c]) ?({'|'.join(_PHRASES)}):? ((?:(?:{_CITED.pattern})(?:,? and |, ?)?)+)",
    re.IGNORECASE,
)
_OPENING: Final = re.compile(rf"(?:\[([ xX])\] +)?(?:\**({_LABEL})\**(?:[:.)]\**| \|) +)?", re.IGNORECASE)
_FRONT_MATTER: Final = re.compile(r"\A\s*---\n(?=\w+:).*?\n---\n", re.DOTALL)
_INDENTED: Final = re.compile(r"\n[ \t]")
_PARSER: Final = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@dataclass(kw_only=True)
class Item:
    type: NodeType
    title: str
    file: str
    line: int
    text: str = ""
    label: str = ""
    done: bool = False
    places: tuple[str, ...] = ()
    """The file and the headings by which a link can name it."""
    cites: list[tuple[Relation, bool, str]] = field(default_factory=list)
    """A relation, whether this is its source, and the label or place at its other end."""


@dataclass(frozen=True)
class _Section:
    level: int
    type: NodeType | None
    anchor: str = ""
    heading: str = ""


class Outline:
    def __init__(self, file: str, text: str) -> None:
        text = text.replace("\xa0", " ")
        text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
        self.file, self.title, self._lines = file, "", text.split("\n")
        self.items: list[Item] = []
        folder, _, name = file.rpartition("/")
        named = _type_named(posixpath.splitext(name)[0]) or _type_named(posixpath.basename(folder))
        self._sections = [_Section(0, named)]
        self._prose: Item | None = None  # what further paragraphs are added to
        self._whole = False  # the section is one item, lists and all
        try:
            self._read(SyntaxTreeNode(_PARSER.parse(text)))
        except RecursionError:
            raise InvalidInputError(
                "is nested too deeply", place=file, fix="Put logs in code blocks."
            ) from None

    def _read(self, root: SyntaxTreeNode) -> None:
        for block in root.children:
            if block.type == "heading":
                self._heading(block)
            elif block.type in ("bullet_list", "ordered_list", "table") and not self._whole:
                for each in _rows(block):
                    self._cite(self._item(each), each)
            elif block.type != "hr" and not self._source(block).startswith("<!--"):
                self._prose = self._prose or self._item(block, text="")
                self._prose.text += f"{self._source(block)}\n\n"
                self._cite(self._prose, block)

    def _heading(self, block: SyntaxTreeNode) -> None:
        words, level = " ".join(block.children[0].content.split()), int(block.tag[1])
        above = [each for each in self._sections if each.level < level]
        labelled = _opening(words)[2]
        named = None if labelled else _type_named(words)
        anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        self._sections = [*above, _Section(level, named or above[-1].type, anchor, words)]
        if level == 1 and not named:
            self.title = self.title or words
        # "Root cause: the pool leaks" says the thing itself, and so does any heading below "Root causes".
        says_it = ": " in words if named else labelled or (level > 1 and above[-1].type)
        self._whole = bool(says_it)
        self._prose = self._item(block, text="") if self._whole else None

    def _item(self, block: SyntaxTreeNode, text: str | None = None) -> Item:
        inlines = [each.content for each in block.walk() if each.type == "inline"]
        words = " | ".join(filter(None, inlines)) if block.type == "tr" else next(iter(inlines), "")
        # Joined to the lines above it, a secret in a pasted file would escape redaction.
        words = " ".join((_INDENTED.split(words)[0] or self._first_line(block)).split())
        opening, section = _opening(words), self._sections[-1]
        item = Item(
            type=NodeType.STEP if opening[1] else section.type or NodeType.OBSERVATION,
            title=words[opening.end() :] or words or section.heading or self.file,
            file=self.file,
            line=block.map[0] + 1 if block.map else 1,
            text=self._source(block) if text is None else text,
            label=(opening[2] or "").lower(),
            done=opening[1] in ("x", "X"),
            places=tuple(f"{self.file}#{each.anchor}".lower() for each in self._sections),
        )
        self.items.append(item)
        return item

    def _first_line(self, block: SyntaxTreeNode) -> str:
        text = block.content if block.type == "fence" else self._source(block)
        return text.strip().partition("\n")[0]

    def _source(self, block: SyntaxTreeNode) -> str:
        return "\n".join(self._lines[slice(*block.map)]).strip() if block.map else ""

    def _cite(self, item: Item, block: SyntaxTreeNode) -> None:
        for inline in (each for each in block.walk() if each.type == "inline"):
            words = re.sub(r"[^\S\n]+", " ", "".join(self._words(inline)))
            for phrase, names in _REFERENCE.findall(words):
                cited = (each.strip("\x01\x02").lower() for each in _CITED.findall(names))
                if meaning := _PHRASES.get(phrase.casefold()):
                    item.cites += [(*meaning, each) for each in cited]

    def _words(self, parent: SyntaxTreeNode) -> Iterator[str]:
        """A link stands as the place that it names, between two marks. Code and struck text say nothing."""
        for each in parent.children:
            if each.type == "link":
                path, _, anchor = unquote(str(each.attrs["href"])).partition("#")
                file = posixpath.normpath(posixpath.join(posixpath.dirname(self.file), path))
                yield f"\x01{path if '://' in path else file if path else self.file}#{anchor}\x02"
            elif each.type in ("strong", "em"):
                yield from self._words(each)
            elif each.type == "text":
                yield each.content.replace("\x01", "")
            else:
                yield " " if each.type == "softbreak" else "\n" if each.type == "hardbreak" else "_"


def _opening(words: str) -> re.Match[str]:
    found = _OPENING.match(words)
    assert found  # all of the pattern is optional
    return found


def _rows(block: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    if block.type == "table":
        return [row for part in block.children if part.type == "tbody" for row in part.children]
    return [each for each in block.children if each.children]


def _type_named(heading: str) -> NodeType | None:
    words = " ".join(re.sub(r"[\W\d_]", " ", heading.partition(":")[0].lower()).split())
    pattern = r"(?:{})s?(?: analysis| taken| log)?"
    return next((t for t, names in _HEADINGS.items() if re.fullmatch(pattern.format(names), words)), None)
