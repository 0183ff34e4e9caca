"""Whether cited text bears a statement out.

A second model could judge meaning, but could be talked round by the same document. This compares words.
"""

import re
from collections.abc import Sequence

from agentguard.investigation.skills.wording import language_of, share, telling_terms
from agentguard.investigation.writing.blocks import Block

_ENOUGH_WORDS = 0.5
_ENOUGH_PAIRS = 0.3
"""Of Chinese characters. Half of all pairs straddle two words, and change with any rewording."""
_QUOTED = re.compile(r"`([^`]+)`")
_ADDRESS = re.compile(r"https?://[!#-'*-;=?-~]*[\w/]", re.ASCII)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_MEASURE = re.compile(
    r"(\d+(?:\.\d+)?) ?"
    r"(%|percent|ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hours?|d|days?|[kmgt]i?b?)(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(r"(?<![\w-])--?[a-z][\w-]*|\w+(?:[_/]\w[\w.-]*)+\w|\b[A-Za-z]*[a-z][A-Z]\w*", re.ASCII)
_COMMAND = re.compile(
    r"\b(?:kubectl|oc|helm|etcdctl|systemctl|docker|crictl|git|rm|curl|wget|sudo|psql|terraform|chmod|agentguard)"
    r"(?: (?!(?:and|or|to|is|are|in|on|with|for|then|can|will|has|the|commands?)\b)[\w$<>=/-]+){1,2}",
    re.ASCII,
)
_NEGATION = re.compile(
    r"\b(?:not|never|no|cannot|avoid|without)\b|n't|不|勿|禁止|切忌|无法|没有", re.IGNORECASE
)
_WARNING = re.compile(r"(?:\b(?:do not|don't|never|must not)|不要|切勿|禁止)\s*([^.,;\n\u3002\uff0c]+)", re.I)


def unsupported(statement: str, *, code: bool, texts: Sequence[str], labels: str = "") -> str:
    """What is wrong with it, or nothing. `labels` are the sources' titles, which it may also repeat."""
    if Block(statement, 0, 0).is_placeholder:
        return "is empty or a placeholder"
    cited = "\n".join(texts)
    if code:
        return "" if _is_copied(statement, cited) else "holds a command that its sources do not"
    flat = _flat(f"{cited} {labels}")
    exact = (*_QUOTED.findall(statement), *_ADDRESS.findall(statement), *_COMMAND.findall(statement))
    if not all(_holds(flat, _flat(each)) for each in (*exact, *_NAME.findall(statement))):
        return "holds a command or a name that its sources do not"
    if not _figures(statement) <= _figures(flat) or not _measures(statement) <= _measures(flat):
        return "holds a figure that its sources do not"
    if _ignores_a_warning(statement, flat):
        return "says what its sources warn against"
    return "" if _shares_words(statement, flat) else "says what its sources do not"


def _flat(text: str) -> str:
    return " ".join(text.replace("\\\n", " ").split())


def _holds(text: str, part: str) -> bool:
    """Up to the end of a word or a path."""
    return bool(re.search(rf"{re.escape(part)}(?![\w/])", text, re.ASCII))


def _is_copied(code: str, cited: str) -> bool:
    """Whole commands only: `rm -r /data` is the start of `rm -r /data/tmp`."""
    known = {*_commands(cited), *(_flat(each) for each in _QUOTED.findall(cited.replace("```", "")))}
    return all(each in known for each in _commands(code))


def _commands(text: str) -> list[str]:
    lines = (_flat(line).removeprefix("$ ") for line in text.replace("\\\n", " ").splitlines())
    return list(filter(None, lines))


def _figures(text: str) -> set[str]:
    return {each.replace(",", "") for each in _FIGURE.findall(text)}


def _measures(text: str) -> set[tuple[str, str]]:
    """Fifteen minutes are not fifteen hours."""
    units = ((figure, unit.lower()) for figure, unit in _MEASURE.findall(text))
    return {
        (figure, "ms" if unit[:3] in ("ms", "mil") else unit[0].replace("p", "%")) for figure, unit in units
    }


def _ignores_a_warning(statement: str, cited: str) -> bool:
    warned = [telling_terms(each) for each in _WARNING.findall(cited)]
    return not _NEGATION.search(statement) and any(len(x) > 1 and share(x, statement) == 1 for x in warned)


def _shares_words(statement: str, cited: str) -> bool:
    """Of a translation, only the words that were left untranslated can be compared."""
    terms = telling_terms(_FIGURE.sub(" ", statement))
    if language_of(statement) != language_of(cited):
        kept = {each for each in terms if each.isascii()} if language_of(statement) == "zh" else set()
        return not kept or share(kept, cited) >= _ENOUGH_WORDS
    return share(terms, cited) >= (_ENOUGH_PAIRS if language_of(statement) == "zh" else _ENOUGH_WORDS)
