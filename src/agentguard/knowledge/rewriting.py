"""Another query for a question that found too little, with no language model.

No rewrite drops a word merely because the base lacks it. "Kafka is down" would become "is down", and pass.
"""

import difflib
import re
from collections import Counter

from agentguard.knowledge.chunking.names import spaced
from agentguard.knowledge.evidence import Evidence
from agentguard.knowledge.ranking import terms_held
from agentguard.knowledge.terms import Word, unframed, words_of

_NEAR = 0.82
_SHORTEST_MISSPELT = 5
_FEWEST_WORDS = 4
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+|[\n\u3002\uff1f\uff01\uff1b]")
_PLAIN_WORD = re.compile(r"[A-Za-z]+")


def rewritten(text: str, evidence: Evidence) -> str | None:
    """The whole question made plain, and after that its main sentence."""
    whole, main = (_plain(_respelt(each, evidence)) for each in (text, _main_sentence(text, evidence)))
    tried = {each.casefold() for each in (text, evidence.query, "")}
    if evidence.query == main:
        return None
    return next((each for each in (whole, main) if each.casefold() not in tried), None)


def _main_sentence(text: str, evidence: Evidence) -> str:
    """Of a pasted alert or a long message, the one sentence that the best document answers to most."""
    first = [each for each in evidence.passages if each.document_id == evidence.passages[0].document_id]
    held = terms_held(first)
    sentences = {each: words_of(each) for each in _SENTENCE_END.split(text)}
    whole = [each for each, words in sentences.items() if len(words) >= _FEWEST_WORDS]
    if len(whole) < 2:
        return text
    return max(whole, key=lambda each: sum(word.held_by(held) for word in sentences[each]))


def _respelt(text: str, evidence: Evidence) -> str:
    """A missing word becomes the one that was found that it misspells, or the words that it abbreviates."""
    titles = [spaced(each.title).split() for each in evidence.passages]
    known = {
        word.lower()
        for each in evidence.passages
        for word in _PLAIN_WORD.findall(f"{each.title} {spaced(each.title)} {each.text}")
    }

    def mended(found: re.Match[str]) -> str:
        word = found[0]
        if word not in evidence.quality.missing:
            return word
        if word.isupper() and len(word) > 1:
            runs = (title[start : start + len(word)] for title in titles for start in range(len(title)))
            return next((" ".join(run) for run in runs if "".join(each[0] for each in run) == word), word)
        alike = sorted(each for each in known if _may_be_meant(each, word.lower()))
        near = difflib.get_close_matches(word.lower(), alike, 1, _NEAR)
        return near[0] if near and len(word) >= _SHORTEST_MISSPELT else word

    return _PLAIN_WORD.sub(mended, text)


def _may_be_meant(known: str, typed: str) -> bool:
    """A letter was lost, added or moved. One that was replaced too often gives another real word."""
    ours, theirs = Counter(known), Counter(typed)
    return known[0] == typed[0] and (ours <= theirs or theirs <= ours)


def _plain(text: str) -> str:
    """Without its framing, and without figures and the names of pods and hosts, which a model trips over."""
    return " ".join(spaced(each) for each in unframed(text).split() if not Word(each, ()).names_an_instance)
