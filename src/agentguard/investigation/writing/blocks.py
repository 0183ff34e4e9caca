"""Markdown as a reader sees it: paragraphs, items and whole pieces of code."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt().enable("table")
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<summary>[^<]*</summary>"
    r"|</?(?:details|br|div|p|b|i|em|strong|kbd|img|a|sup)(?:\s[^<>]*)?/?>"
    r"|\{\{[<%][^{}]*[>%]\}\}",
    re.DOTALL,
)
_HUGO_REFERENCE = re.compile(r'\{\{[<%]\s*(?:rel)?ref\s+"([^"\n]+)"\s*[>%]\}\}')
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]+))?\]\]")
_UNRESOLVED = re.compile(r"(?<!\S)\[([^\[\]]+)\]\[[\w -]*\]")
_FOOTNOTE = re.compile(r"\d{1,2} \(https?://\S+\)")
_BETWEEN_HAN = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) (?=[\u3000-\u9fff\uff00-\uffef])")
_PLACEHOLDER = re.compile(
    r"[\W_]*(?:(?:TODO|TBD|FIXME)\b.{0,100}"
    r"|(?i:todo|tbd|tba|wip|n/a|xxx|coming soon|to be (?:written|done|added)|待补充|待完善|待定|暂无)[\W_]*)"
)


@dataclass(frozen=True)
class Block:
    text: str
    first_line: int
    last_line: int
    code: bool = False
    depth: int = 0
    links: tuple[str, ...] = ()
    cut_off: bool = False
    """Code whose end is not in the evidence."""

    @property
    def is_placeholder(self) -> bool:
        lines = [line.strip() for line in self.text.splitlines() if line.strip()]
        return all(_PLACEHOLDER.fullmatch(line) for line in lines)

    @property
    def introduces(self) -> bool:
        return not self.code and self.text.endswith((":", "\uff1a"))


def blocks_of(text: str, first_line: int) -> list[Block]:
    found = _blocks(_MARKDOWN.parse(_HUGO_REFERENCE.sub(r"<\1>", text)), first_line)
    return [each for each in found if each.text.strip() and not _FOOTNOTE.fullmatch(each.text)]


def _blocks(tokens: Sequence[Token], first_line: int) -> Iterator[Block]:
    depth, number, unopened, introduced = 0, "", False, False
    for place, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        lines = first_line + start, first_line + end - 1
        # A list belongs under the sentence that announces it, and otherwise stands by itself.
        level = max(depth - (not introduced), 0)
        match token.type:
            case "list_item_open":
                depth, number, unopened = depth + 1, f"{token.info}. " if token.info else "", True
            case "list_item_close":
                depth -= 1
            case "fence" | "code_block":
                yield _code(token, *lines, level)
            case "tr_open" if tokens[place + 1].type == "td_open":
                yield Block(_row(tokens, place), *lines, depth=level + introduced)
            case "inline" if tokens[place - 1].type not in ("th_open", "td_open"):
                block = Block(number * unopened + _plain(token), *lines, depth=level, links=_links(token))
                unopened, introduced = False, introduced if depth else block.introduces
                yield block
            case "html_block" if (bare := _MARKUP.sub("", token.content)) != token.content:
                yield from blocks_of(bare, lines[0])
            case "html_block":
                yield Block(" ".join(token.content.split()), *lines, depth=level)


def _code(token: Token, first: int, last: int, depth: int) -> Block:
    """A fence that its author forgot to close ends at the next heading."""
    unclosed = token.type == "fence" and last - first < len(token.content.splitlines()) + 1
    code, heading, _ = token.content.partition("\n\n## ") if unclosed else (token.content, "", "")
    code = "\n".join(line.rstrip() for line in textwrap.dedent(code).strip("\n").split("\n"))
    return Block(code, first, last, code=True, depth=depth, cut_off=unclosed and not heading)


def _row(tokens: Sequence[Token], start: int) -> str:
    end = next(place for place in range(start, len(tokens)) if tokens[place].type == "tr_close")
    first, *rest = [_plain(each) for each in tokens[start:end] if each.type == "inline"]
    return ": ".join(filter(None, [first, "; ".join(filter(None, rest))]))


def _plain(inline: Token) -> str:
    parts, address = [], ""
    for token in inline.children or ():
        match token.type:
            case "code_inline":
                parts.append(f"`{token.content}`")
            case "softbreak" | "hardbreak":
                parts.append(" ")
            case "link_open":
                address = str(token.attrs["href"])
            case "link_close" if address.startswith(("http://", "https://")) and parts[-1:] != [address]:
                parts.append(f" ({address})")
            case "text" | "html_inline":  # `<pod>` is a blank to fill in, not a tag
                seen = _MARKUP.sub("", token.content)
                parts.append(_WIKI_LINK.sub(lambda link: link[2] or link[1], seen))
    pieces = "".join(parts).strip().split("`")
    pieces[::2] = [_UNRESOLVED.sub(r"\1", each) for each in pieces[::2]]
    return _BETWEEN_HAN.sub("", "`".join(pieces))


def _links(inline: Token) -> tuple[str, ...]:
    children = inline.children or ()
    addresses = [str(each.attrs["href"]) for each in children if each.type == "link_open"]
    return (*addresses, *(found[0] for found in _WIKI_LINK.findall(inline.content)))
