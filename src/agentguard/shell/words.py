"""Words, with their quotes and expansions, from tree-sitter-bash's nodes. `parser` reads what joins them."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from agentguard.shell import syntax
from agentguard.shell.holes import ANY_NAME
from agentguard.shell.limits import MAX_DEPTH, MAX_SYNTAX, AnalysisError
from agentguard.shell.respell import QUOTE, as_quoted
from agentguard.shell.syntax import Script, Simple, Stage, Text, Word

_BASH = Language(tree_sitter_bash.language())
_TOKEN = re.compile(r"""'[^']*'|"(?:[^"\\$]|\\.|\$\w)*+"|\\.|[\w./-]+|\S""", re.DOTALL)
_PARAMETER = re.compile(r"\$\{([#!]?)(\w+|[@*#?$!-])(\[[^\]]*\])?(:?[-=?+]|##?|%%?|//?|.?)(.*)\}", re.DOTALL)
_SETS = re.compile(r"\b([A-Za-z_]\w*+)\s*+(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)([A-Za-z_]\w*)")
SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_EXPANSIONS = {"simple_expansion", "expansion", "arithmetic_expansion", *SUBSTITUTIONS}


class WordReader(ABC):
    def __init__(self, charge: Callable[[int], None]) -> None:
        self._charge = charge
        self.complete = True
        self._depth = 0

    def tree(self, text: str) -> Node:
        tokens = len(text) if len(text) < 200 else len(_TOKEN.findall(text))
        if tokens > MAX_SYNTAX:
            raise AnalysisError(f"more than {MAX_SYNTAX:,} words and operators")
        self._charge(len(text) + 64 * tokens + tokens**2 // 8)  # recovering from errors is quadratic
        root = Parser(_BASH).parse(text.encode() + b"\n").root_node
        self.complete &= not root.has_error
        return root

    @abstractmethod
    def script(self, nodes: Iterable[Node]) -> Script:
        """A word may hold a whole script."""

    def _word(self, node: Node, *, quoted: bool = False) -> Word:
        kind = node.type
        if kind == "word":
            text = text_of(node)
            self.complete &= "\n" not in text  # the grammar has run two commands together
            return [Text(text, False)]
        if kind in ("command_name", "concatenation", "translated_string"):
            return [part for child in node.children for part in self._word(child)]
        if kind == "raw_string":
            return [Text(text_of(node)[1:-1].replace(QUOTE, "'"), True)]
        if kind == "string":
            return self._string(node)
        if kind == "ansi_c_string":
            return [Text(unescape(text_of(node)[2:-1]), True)]
        if kind == "simple_expansion":
            return [syntax.Parameter(text_of(node).strip()[1:], quoted)]
        if kind == "expansion":
            return [self._parameter(text_of(node).strip(), quoted)]
        if kind in SUBSTITUTIONS:
            return [syntax.Substitution(self._substituted(node), quoted, node.children[0].type)]
        if kind == "arithmetic_expansion":
            return [syntax.Substitution(self._arithmetic(node.children), quoted, "$((")]
        return [Text(text_of(node), False)]

    def _substituted(self, node: Node) -> Script:
        script = self.script(node.children)
        match script:
            case [syntax.Pipeline([Stage(Simple([], []) as command, [syntax.Redirect("<")])])]:
                command.words.append([Text("cat", True)])  # as `$(< file)` means
        return script

    def _string(self, node: Node) -> Word:
        """Text is cut from the source, since the grammar's own pieces leave out white space."""
        source, base = node.text or b"", node.start_byte
        word: Word = []
        at = source.find(b'"') + 1
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                start = source.find(b"$", child.start_byte - base)
                word += [_quoted_text(source[at:start])] * (start > at) + self._word(child, quoted=True)
                at = child.end_byte - base
        return word if word and at >= len(source) - 1 else [*word, _quoted_text(source[at:-1])]

    def _parameter(self, text: str, quoted: bool) -> syntax.Parameter:
        match = _PARAMETER.fullmatch(text)
        if match is None:
            return syntax.Parameter("", quoted)
        prefix, name, index, operator, rest = match.groups("")
        if "$(" in index:
            index, operator, rest = "", "[", index + operator + rest
        quotes = '"' if quoted and operator.endswith(("-", "=", "+")) else "'\""
        word: Word = [Text(rest.strip(quotes), False)]
        if "$" in rest:
            self._descend()
            inner = self.script([self.tree(as_quoted(rest.strip('"')))])
            self._depth -= 1
            command = inner[0].stages[0].command if inner else None
            word = command.words[0] if isinstance(command, Simple) and command.words else []
        if prefix == "#":
            name = "#"
        operator = "!" if prefix == "!" else operator
        return syntax.Parameter(name + index, quoted, operator, word, rest.startswith(("'", '"')))

    def _embedded(self, nodes: list[Node]) -> Script:
        """What runs inside an expression whose value does not matter."""
        words = []
        waiting = nodes[::-1]
        while waiting:
            node = waiting.pop()
            if node.type in SUBSTITUTIONS or node.type == "expansion":
                words.append(self._word(node))
            else:
                waiting += node.children[::-1]
        return [syntax.Pipeline([Stage(Simple([], [syntax.Assignment("_", words)]))])] if words else []

    def _arithmetic(self, nodes: list[Node]) -> Script:
        names = set_by_arithmetic(" ".join(map(text_of, nodes)))
        numbers = [syntax.Assignment(name, [[Text(ANY_NAME, True)]]) for name in names]
        return self._embedded(nodes) + [syntax.Pipeline([Stage(Simple([], numbers))])] * bool(numbers)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise AnalysisError(f"nested more than {MAX_DEPTH} levels deep")


def set_by_arithmetic(expression: str) -> list[str]:
    return [before or after for before, after in _SETS.findall(expression)]


def unescape(text: str) -> str:
    """As `$'...'` and `printf` read backslashes."""
    return re.sub(r"\\(x[0-9a-fA-F]{2}|u00[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2}|[abfnrtv\\'\"])", _escaped, text)


def _escaped(match: re.Match[str]) -> str:
    return codecs.decode(match[0], "unicode_escape").replace("\0", "\n")


def _quoted_text(source: bytes) -> Text:
    text = source.decode(errors="replace")
    return Text(re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text, True)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
