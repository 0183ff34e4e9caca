"""The words of a question that say what it is about, and how far a text holds them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse

from agentguard.retrieval.terms import UNSPACED, terms_of

# Only what frames a question. "Down", "back", "not", "out" and "full" are what an alert is about.
_FRAMING = re.compile(
    r"""what|how|why|when|where|which|who|do|does|did|can|could|should|would|will|shall|may|might|must
    |my|our|me|us|you|your|they|them|their|there|these|those|been|being|am|had|so|if|than|then|but|about|into
    |very|really|please|just|also|get|gets|got|say|says|tell|explain|mean|means|runbooks?|\w""",
    re.VERBOSE | re.IGNORECASE,
)
_FRAMING_CHINESE = re.compile(
    "为什么|怎么办|怎么样|是什么|什么是|怎么|怎样|如何|什么|请问|我们|应该|哪些|哪里|[的了吗呢吧啊我]"
)
_NEGATION = re.compile(r"\b(?:can|won|(\w+)n)['\u2019]t\b|\bcannot\b", re.IGNORECASE)
_CLITIC = re.compile(r"['\u2019](?:s|re|ve|ll|d|m)\b")
_TEMPLATE = re.compile(r"\{\{.{0,200}?\}\}")
_LETTERS = rf"[^\W{UNSPACED}]+"
_WORDS = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}(?:(?:[./-]|::){_LETTERS})*)")
_INSTANCE = re.compile(r"[\d.]+[a-zA-Z]{0,3}|(?=.*\d)(?:.*[./_-].*|.{8,})")
_CODE = re.compile(r"[a-z]_[a-z]|[a-zA-Z]{2}(?:\.|::)[a-zA-Z_]{2}|^[a-z]+[A-Z]|^[A-Z][a-z]+[A-Z]")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    terms: tuple[str, ...]
    either: bool = False
    """A Chinese character is held with either of its neighbours, since no space says where a word ends."""

    @property
    def names_an_instance(self) -> bool:
        """As a figure, an address or a pod's name does, which no document is expected to hold."""
        return bool(_INSTANCE.fullmatch(self.text))

    @property
    def is_code(self) -> bool:
        return bool(_CODE.search(self.text))

    def held_by(self, terms: Set[str]) -> float:
        held = sum(term in terms for term in self.terms)
        return min(held, 1) if self.either else held / len(self.terms)


def unframed(text: str) -> str:
    """Without the words that any question has."""
    text = _TEMPLATE.sub(" ", unicodedata.normalize("NFKC", text))
    text = _FRAMING_CHINESE.sub(" ", _CLITIC.sub("", _NEGATION.sub(r"\1 not", text)))
    return " ".join(run or name for run, name in _WORDS.findall(text) if run or not _FRAMING.fullmatch(name))


def words_of(text: str) -> list[Word]:
    words = []
    for run, name in _WORDS.findall(unframed(text)):
        for place, character in enumerate(run):
            pairs = (run[start : start + 2] for start in (place - 1, place) if 0 <= start < len(run) - 1)
            words.append(Word(character, tuple(pairs) or (character,), either=True))
        if terms := terms_of(name):
            # The 10 of `ip-10-0-3-17` is not the 10 of "10 minutes".
            words.append(Word(name, tuple(dict.fromkeys([*filterfalse(str.isdigit, terms), terms[-1]]))))
    return list({word.terms: word for word in words}.values())


def telling_terms(text: str) -> tuple[str, ...]:
    """For BM25. In a base that holds no questions, "how" would be a rare word, and count for much."""
    return tuple(dict.fromkeys(term for word in words_of(text) for term in word.terms))


@lru_cache(maxsize=2048)
def terms_in(text: str) -> frozenset[str]:
    return frozenset(terms_of(text))


@dataclass(frozen=True, slots=True)
class Wording:
    """A text's words, each weighed by how rare it is."""

    weights: Mapping[Word, float]

    @classmethod
    def of(cls, words: Iterable[Word], rarities: Mapping[str, float]) -> "Wording":
        return cls(
            {word: (min if word.either else max)(rarities[term] for term in word.terms) for word in words}
        )

    def share_in(self, terms: Set[str]) -> float:
        held = total = 0.0
        for word, weight in self.weights.items():
            share = word.held_by(terms)
            if share == 1 or not word.names_an_instance:
                held, total = held + share * weight, total + weight
        return held / total if total else 0.0

    def missing_from(self, terms: Set[str]) -> list[str]:
        """The rarest first. Chinese characters that stood together stay together."""
        runs: list[tuple[str, float]] = []
        joins = False
        for word, weight in self.weights.items():
            missing = not (word.names_an_instance or word.held_by(terms))
            if missing and joins and word.either and runs[-1][0][-1] + word.text in word.terms:
                runs[-1] = (runs[-1][0] + word.text, weight)
            elif missing:
                runs.append((word.text, weight))
            joins = missing
        return [text for text, _ in sorted(runs, key=lambda run: -run[1])]
