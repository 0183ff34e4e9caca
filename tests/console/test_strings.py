"""The pages' words, in both languages."""

import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "console/src"
PARTS = sorted(path.parent.name for path in SOURCE.glob("*/en.json"))


def flat(strings, prefix=""):
    for key, value in strings.items():
        yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def words(part, language):
    return dict(flat(json.loads((SOURCE / part / f"{language}.json").read_text())))


def values_in(strings):
    """The values that each sentence names. Chinese has one form where English has two."""
    return {
        key: set(re.findall(r"\{\{\s*(\w+)", text))
        for key, text in strings.items()
        if not key.endswith("_one")
    }


def test_the_words_are_found():
    assert {"common", "inbox"} <= set(PARTS)


@pytest.mark.parametrize("part", PARTS)
def test_both_languages_have_the_same_sentences_with_the_same_values(part):
    assert values_in(words(part, "zh-CN")) == values_in(words(part, "en"))


@pytest.mark.parametrize("part", PARTS)
def test_english_has_a_singular_for_each_plural(part):
    english = words(part, "en")
    assert [key for key in english if key.endswith("_other") and f"{key[:-6]}_one" not in english] == []


@pytest.mark.parametrize("part", PARTS)
def test_no_sentence_is_left_in_english(part):
    def is_english(text):
        return text.isascii() and len(re.sub(r"\{\{.*?\}\}", "", text).split()) > 3

    assert [key for key, text in words(part, "zh-CN").items() if is_english(text)] == []
