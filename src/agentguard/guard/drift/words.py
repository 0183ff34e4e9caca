"""Short ways to write down the words that the detectors know."""

import re


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
