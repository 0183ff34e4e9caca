"""Text as the terms that BM25 counts. None is stored, so a change here needs no migration."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"  # kana, Han, Hangul
_WORD = rf"[^\W{UNSPACED}]+"
_RUNS = re.compile(rf"([{UNSPACED}]+)|({_WORD}(?:(?:[./\\-]|::){_WORD})*)")
_WORDS = re.compile(_WORD)
_FOLDERS = re.compile(r"/|::")
_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_DIGEST = re.compile(r"(?=.*\d)[0-9a-f]{8,}")
_LONGEST = 200
# Okapi gives a word that most documents hold a fixed weight, above that of many a telling word.
_FILLERS = frozenset(
    {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "has", "have", "i", "in", "is", "it"}
    | {"its", "of", "on", "or", "s", "that", "the", "this", "to", "was", "we", "were", "with"}
)
_stem = snowballstemmer.stemmer("english").stemWord


def terms_of(text: str) -> list[str]:
    """A name counts whole and by its parts, so that either finds it and the whole finds it best.

    Chinese counts by characters and their pairs. A dictionary would split a new term differently in
    a query and in a document, and pairs cannot.
    """
    terms: list[str] = []
    for unspaced, name in _RUNS.findall(unicodedata.normalize("NFKC", text)):
        if name:
            terms += _of_name(name[-_LONGEST:])
        else:
            terms += [*unspaced, *map("".join, pairwise(unspaced))]
    return terms


@lru_cache(maxsize=50_000)
def _of_name(name: str) -> tuple[str, ...]:
    """A word, or words that are joined as a path, a dotted name or a code is."""
    words = _WORDS.findall(name)
    if len(words) == 1:
        return _of_word(name)
    whole = name.casefold().replace("\\", "/")
    joined = [piece for piece in _FOLDERS.split(whole) if piece != whole and not _WORDS.fullmatch(piece)]
    return (*(term for word in words for term in _of_name(word)), *joined, whole)


def _of_word(word: str) -> tuple[str, ...]:
    if _DIGEST.fullmatch(word.lower()):
        return (word.lower(),)
    parts = [part.casefold() for part in _PARTS.findall(word)]
    if len(parts) > 1:
        parts.append("".join(parts))  # one term for maxRetries, max_retries and MAXRETRIES
    return tuple(_stem(part) for part in parts if part not in _FILLERS)
