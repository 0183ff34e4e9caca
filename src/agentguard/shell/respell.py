"""Respell what tree-sitter-bash misreads, in forms that mean the same and that it reads well.

It drops what follows `<<EOF;`, ends a heredoc at any line that begins with the delimiter, misses backticks
in heredocs, joins two backtick substitutions into one, and reads a backslash at either end of a line
wrongly. So heredocs become quoted words, backticks become `$(...)`, and escapes become quotes. It also
takes `time {` for a plain command, and whatever follows an argument `==` for a pattern, and
some variables in the middle of a word for text.
"""

import re

from agentguard.shell.limits import MAX_DEPTH, AnalysisError

INPUT = "\ufdd2"  # `<` with a word that begins so gives the word itself as input
QUOTE = "\ufdd3"  # a single quote inside single quotes

_NEEDED = re.compile(r"[\\`]|<[<>]|\$(?![\w{(])|=[=~]|!\s|time\s|(?:[^\s\"=(]|\S\")\$\w|\$\w+\{")
_IN_CODE = re.compile(
    r"""
      (?P<kept> '[^']*' | \$'(?:[^'\\]|\\.)*+' | \$[$#?!@*-] )
    | (?P<comment> (?<![^\s;&|(]) \#[^\n]* )
    | (?P<escape> \\. )
    | (?P<backticks> `(?:[^`\\]|\\.)*+` )
    | (?P<herestring> <<<[ \t]* )
    | (?P<heredoc> <<-?[ \t]* (?:'[^'\n]*' | "[^"\n]*" | \\. | [^\s;&|<>()'"\\])++ )
    | (?P<quote> \$?" )
    | (?P<lengthened> \$[A-Za-z_][A-Za-z0-9_]*+ (?=\{(?:[^{}\s]{0,256},)?\w) )
    | (?P<variable> (?<=[^\s=(]) \$(?:[A-Za-z_][A-Za-z0-9_]*+|[0-9]) )
    | (?P<dollar> \$(?![\w{(\[]) )
    | (?P<prefix> (?<![^\s;&|(]) (?:!|time) [ \t]+ (?=(?:\{|for|while|until|if|case)\s) )
    | (?P<bracket> (?<![^\s;&|(]) \[\[?(?=\s) | (?<=\s)\]\]? )
    | (?P<case> (?<![^\s;&|(]) (?:case(?=\s+\S{1,256}\s+in\s) | esac\b) )
    | (?P<comparison> (?<=\s) =[=~] (?![^\s;&|<>)]) )
    | (?P<other> <> | \(\( | [()\n] )
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMAND_BEGINS = re.compile(r"(?:^|[\n;&|({!)]|\b(?:if|elif|while|until|then|else|do))[ \t]*\Z")
_IN_QUOTES = re.compile(r"""\\. | `(?:[^`\\]|\\.)*+` | \$\( | \$[$#?!@*-] | \$(?![\w{]) | " """, re.X | re.S)


def respell(text: str) -> str:
    return _Speller(text, 0).code() if _NEEDED.search(text) else text


def as_quoted(text: str) -> str:
    """One double-quoted word that expands as the body of a heredoc does."""
    return _Speller(text, 0).quoted(heredoc=True)


class _Speller:
    def __init__(self, text: str, depth: int) -> None:
        self._text, self._at, self._depth = text, 0, depth
        self._in_test = False
        self._cases = 0  # open `case` blocks, in which a `)` ends a pattern

    def code(self, *, inside_parentheses: bool = False) -> str:
        self._descend()
        out: list[str] = []
        cases = self._cases
        waiting: list[tuple[int, str]] = []  # heredocs whose bodies begin on the next line
        parentheses: list[bool] = []  # whether each is arithmetic, where `<<` is a shift
        while match := self._next(_IN_CODE, out):
            token = match[0]
            if match.lastgroup == "heredoc" and not (parentheses and parentheses[-1]):
                waiting.append((len(out), token))
                token = f"<{INPUT}''"
            elif token == "\n":
                for index, operator in waiting:
                    out[index] = f"<{INPUT}{self._heredoc(operator)}"
                waiting.clear()
            elif token in ("(", "(("):
                parentheses += [token == "((" or self._text.startswith("$((", self._at - 3)] * len(token)
            elif token == ")" and parentheses:
                parentheses.pop()
            elif token == ")" and inside_parentheses and self._cases <= cases:
                out.append(token)
                break
            elif not (match.lastgroup == "comparison" and parentheses and parentheses[-1]):
                token = self._respelled(match.lastgroup, token)
            out.append(token)
        self._depth -= 1
        return "".join(out)

    def quoted(self, *, heredoc: bool = False) -> str:
        out = ['"']
        while match := self._next(_IN_QUOTES, out):
            token = match[0]
            if token == '"' and not heredoc:
                return "".join(out) + token
            if token == "$(":
                token += self.code(inside_parentheses=True)
            elif token[0] == "`":
                token = self._backticks(token)
            elif token in ('"', "$"):
                token = "\\" + token
            elif token == '\\"' and heredoc:
                token = '\\\\\\"'
            out.append("" if token == "\\\n" else token)
        return "".join(out) + ('"' if heredoc else "")

    def _respelled(self, kind: str | None, token: str) -> str:
        match kind:
            case "comment":
                return ""
            case "escape":
                return "" if token == "\\\n" else _single_quoted(token[1])
            case "backticks":
                return self._backticks(token)
            case "herestring":
                return f"<{INPUT}"
            case "prefix":  # like `!`, the `||` hides the block's status
                return "[ 0 ] || " if token[0] == "!" else ""
            case "bracket":
                before = self._text[max(0, self._at - 64) : self._at - len(token)]
                self._in_test = token[0] == "[" and _COMMAND_BEGINS.search(before) is not None
            case "case":
                self._cases += 1 if token == "case" else -1
            case "comparison" if not self._in_test:
                return f"'{token}'"
            case "quote":
                return self.quoted()
            case "dollar" | "variable" | "lengthened":  # `$a{b,c}` is `$ab $ac`, so its name is not known
                return "'$'" if kind == "dollar" else f"${{{'!' * (kind == 'lengthened')}{token[1:]}}}"
        return ">>" if token == "<>" else token

    def _backticks(self, token: str) -> str:
        inner = re.sub(r"\\([`$\\])", r"\1", token[1:-1])
        return f"$( {_Speller(inner, self._depth + 1).code()}\n)" if inner.strip() else ""

    def _heredoc(self, operator: str) -> str:
        strips_tabs = operator.startswith("<<-")
        word = operator[3 if strips_tabs else 2 :].lstrip()
        delimiter = re.sub(r"""['"\\]""", "", word)
        start, end = self._at, len(self._text)
        while self._at < len(self._text):
            line_end = self._text.find("\n", self._at) + 1 or len(self._text)
            line = self._text[self._at : line_end].removesuffix("\n")
            line_start, self._at = self._at, line_end
            if (line.lstrip("\t") if strips_tabs else line) == delimiter:
                end = line_start
                break
        body = self._text[start:end]
        if strips_tabs:
            body = re.sub(r"(?m)^\t+", "", body)
        if delimiter != word or not re.search(r"[$`\\]", body):
            return _single_quoted(body)
        return _Speller(body, self._depth + 1).quoted(heredoc=True)

    def _next(self, pattern: re.Pattern[str], out: list[str]) -> re.Match[str] | None:
        """Copies the text up to the next token."""
        match = pattern.search(self._text, self._at)
        out.append(self._text[self._at : match.start() if match else None])
        self._at = match.end() if match else len(self._text)
        return match

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise AnalysisError(f"nested more than {MAX_DEPTH} levels deep")


def _single_quoted(text: str) -> str:
    return "'" + text.replace("'", QUOTE) + "'"
