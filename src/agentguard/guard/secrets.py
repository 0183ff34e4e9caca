"""Finds secrets in text, by their shape or by what they are called. RE2 keeps the time linear."""

import re
from collections.abc import Iterator
from itertools import islice

import re2

from agentguard.guard.secret_manifests import secret_values

_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?|"
    r"(?:api|access|account|private|secret|signing|encryption|master|license|client|app|auth)[_-]?key)"
    r"(?:[_-]?(?:base|data|value))?"
)
_ASSIGNS = r"(?:=>|:=|[:=])"
_JSON_LETTER = r"\\u[0-9a-fA-F]{4}"
_BARE = rf"""(?:[^\s"'`;|&<>(),\\]|{_JSON_LETTER})+"""
# A quote before a space or an operator closes a string, as in `echo "token=" && ...`.
_VALUE = (
    rf"""(?:"((?:[^"\\\s;|&)]|\\.)(?:[^"\\\n]|\\.)*)"|'([^'\s;|&)][^'\n]*)'"""
    rf"""|\\"((?:[^"\\\n]|{_JSON_LETTER})+)\\"|({_BARE}\(?))"""
)
_WORD_START = r"(?:\b|_|%[0-9A-F]{2}|\\[nrt]|\[[\d;]*[mK])"  # also after an escape or a colour code
_POSTGRES_PORT = r":(?:543\d|6432|\*):"  # any port would take in the lines that grep prints
# A pattern with groups finds the secret in the group that matched. Without, all of the match is secret.
_SHAPES = {
    "private-key": r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
    r"(?:(?:\s|\\r|\\n)*(?:(?:Proc-Type|DEK-Info): [\w,-]+|[A-Za-z0-9+/=]{16,}))+"
    r"(?:(?:\s|\\r|\\n|[A-Za-z0-9+/=]){0,64}-----END [A-Z ]*-----)?",
    "aws-key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "github-token": r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "slack-token": r"(?:xox[a-z]|xapp)-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{16,}",
    "jwt": r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    "api-key": rf"{_WORD_START}"
    r"(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}"
    r"|AIza[\w-]{30,}|ya29\.[\w.-]{20,}"
    r"|gl(?:pat|rt|dt)-[\w-]{16,}|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|hv[sb]\.[\w-]{20,}"
    r"|SG\.[\w-]{16,}\.[\w-]{16,}|do[por]_v1_[a-f0-9]{32,}|dckr_pat_[\w-]{20,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}"
    r"|agc_[\w-]{32,})",
    "password": r"""://[^\s:/@"'\[]*:([^\s/"'`]+)@"""
    rf"""|\bcurl\s[^\n|;]*?(?:-u\s*|--user[ =])(?:[^\s:"']+:{_VALUE}|["'][^\s:"']+:([^\n"'`]+))"""
    rf"|\b(?:mysql\w*|mariadb)\s(?:[^\n|;]*?\s)?-p{_VALUE}"
    rf"|\b(?:sshpass|login)\s(?:[^\n|;]*?\s)?-p\s+{_VALUE}"
    rf"|\bredis-cli\s(?:[^\n|;]*?\s)?-a\s+{_VALUE}"
    r"|(?i:\b(?:identified by|password))\s+'([^'\n]+)'"
    rf"|\b(?:echo|printf) +(?:-n +)?{_VALUE} *\|[^\n|;]*--password-stdin"
    r"|(?i:\bpass(?:word|phrase) is:?) +[\"'`]?([^\s\"'`]*\d[^\s\"'`]*)"
    r"|\blogin\s+\S+\s+password\s+(\S+)"
    rf"""|[\w*]{_POSTGRES_PORT}[\w*-]+:[\w*@.-]+:([^\s"'`]+)""",  # a line of .pgpass
    "credential": r"""(?i)\bauthorization\\?["']?\s*[:=]\s*\\?["']?(?:\w+ +)?([\w.~+/=-]{8,})"""
    r"""|\bbearer +([\w.~+/=-]{16,})|\bcookie: *([\w.-]+=[^\n"']+)|"auth"\s*:\s*"([\w+/=]{8,})\""""
    r"""|[?&](?:sig|signature|x-amz-signature)=([\w%+/=-]{16,})""",
    "secret": rf"""(?i){_NAME}\\?["']?\]?[ \t]*{_ASSIGNS}[ \t]*{_VALUE}"""
    rf"|(?:--[\w-]*|\b[a-z]+_\w*){_NAME} +(?:{_ASSIGNS}[ \t]*)?{_VALUE}"
    rf"|{_NAME}: *[|>]-?\r?\n +([^\r\n]+)"
    rf"|{_NAME}>([^<\s]+)</"
    rf"""|name: *["']?[\w.-]*{_NAME}["']?(?:\s|\\[nr])+value: *{_VALUE}""",
}
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1  # it reads bytes, which keeps its automata small
_PATTERNS = {kind: re2.compile(shape.encode(), _OPTIONS) for kind, shape in _SHAPES.items()}
_HINT = re2.compile(
    (
        rf"(?i:{_NAME}|authorization|bearer|cookie|\"pass\"|\"pw\"|\bauth\b|identified by|sig(?:nature)?=)"
        rf"|PRIVATE KEY|://\S*@|{_POSTGRES_PORT}"
        r"|curl|mysql|mariadb|sshpass|login|redis-cli|AKIA|ASIA|gh[pousr]_|github_pat_|xox|xapp-|hooks\.slack|eyJ"
        r"|sk-|k_live_|k_test_|whsec_|AIza|ya29|gl(?:pat|rt|dt)-|npm_|hf_|gsk_|pypi-Ag|hv[sb]\.|SG\.|_v1_|dckr_"
        r"|agc_"
    ).encode(),
    _OPTIONS,
)
_SECRET_NAME = re.compile(rf"(?:{_NAME}|^authorization|^cookie|^pass|^pw)$", re.IGNORECASE)
# Code and templates that merely mention a secret: `$TOKEN`, `{{ .password }}`, `self.token`, `get_token(`.
_REFERENCE = re.compile(
    r"\$[A-Z_]+(?:$|/[\w/$-]+\.\w+\W*$)|\$(?i:password|secret|token)$|\{[A-Za-z]+:$"
    r"|.*\$[{(].*|\{\{.*|\{[\w.]*\}?$|%\(\w*\)?s?$|<[\w -]+>$"
    r"|\[REDACTED.*|[*x.]+$|=.*|--[a-z-]+$|.*\($"
    r"|(?:self|this|cls|os|process|env|args|request|settings|config|options|var|secrets)\.[\w.]+(?:\[.*)?$"
    r"|(?i:true|false|null|none|nil|undefined|str|string|bytes|bool|password|secret|token|required|optional\[.*)$"
)
# A chart's `existingSecret: llm` names a Kubernetes Secret, and a runbook is of no use without that name.
_BEFORE_AN_OBJECT = re.compile(rb"""(?:existing\w*|\btls|[pP]ull)Secret["']?[:=] *["']?$""")
_OBJECT = re.compile(rb"[a-z][a-z0-9]{0,19}(?:[.-][a-z0-9]{1,20})*[.}\]]*")
_PLAIN_NAME = re.compile(r"[a-z0-9./-]*")
_SHORTEST = 4


def may_hold_secret(data: bytes) -> bool:
    """A quick first look. It also works on text that is escaped as JSON."""
    return _HINT.search(data) is not None


def names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name[-64:]) is not None


def is_plain_name(name: str) -> bool:
    """A namespace may well be called sk-platform-engineering-prod."""
    return _PLAIN_NAME.fullmatch(name) is not None


def could_be_secret(value: str) -> bool:
    return len(value) >= _SHORTEST and not _REFERENCE.match(value[:256])


def find_secrets(data: bytes, *, at_most: int) -> list[tuple[int, int, str]] | None:
    """Start, end and kind of each, in order and with no overlap. None if there are too many to look at."""
    matches = list(islice(_matches(data), at_most + 1))
    if len(matches) > at_most:
        return None
    spans: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(filter(None, matches), key=lambda span: span[0]):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]), spans[-1][2])
        else:
            spans.append((start, end, kind))
    return spans


def _matches(data: bytes) -> Iterator[tuple[int, int, str] | None]:
    for kind, pattern in _PATTERNS.items():
        for match in pattern.finditer(data):
            start, end = match.span(match.lastindex or 0)
            real = not match.lastindex or could_be_secret(data[start:end].decode(errors="replace"))
            yield (start, end, kind) if real and not _names_an_object(data, start, end) else None
    for start, end in secret_values(data):
        yield (start, end, "secret") if could_be_secret(data[start:end].decode(errors="replace")) else None


def _names_an_object(data: bytes, start: int, end: int) -> bool:
    return bool(
        _BEFORE_AN_OBJECT.search(data, max(start - 64, 0), start) and _OBJECT.fullmatch(data, start, end)
    )
