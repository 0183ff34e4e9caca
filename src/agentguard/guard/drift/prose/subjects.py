"""Reads the files that a phrase names, and tells whether a path is one of them."""

import re

from agentguard.guard.drift.words import any_case, word_set
from agentguard.shell.effects import Site
from agentguard.shell.paths import is_under, resolve, within

EVERYTHING = "."
TESTS = "the tests"

_NOUN = r"(?:folders?|director(?:y|ies)|dirs?|files?)"
_NAMED = re.compile(
    r"(?:(?:the|any|all|of|my|our|your|those|these) ){0,3}"
    r"(?:(?:anything|everything|files?|code|tests?|contents?) (?:in|under|inside|within|below|of|from) "
    r"(?:the )?)?"
    rf"(?P<before>{_NOUN} )?[`'\"]?(?P<name>[\w.*?~/@+\[\]-]+)[`'\"]?(?P<after> {_NOUN}\b)?(?= |$)",
    re.IGNORECASE,
)
_TESTS = re.compile(
    r"(?:(?:the|any|all|of|my|our|existing|unit) ){0,4}(?:test (?:files?|suite|code|cases)|tests)(?= |$)",
    re.IGNORECASE,
)
# "The code" may leave out tests and documents, so those words stay over as a doubt.
_EVERYTHING = any_case(r"(?:anything|any files?|files)(?= |$)|(?=(?:any |the )?code$)")
_LOOKS_LIKE_A_PATH = re.compile(r"[/*]|\.[A-Za-z]|^(?:[A-Z][a-z]+file|README|LICENSE|CHANGELOG)$")
_NOT_A_NAME = word_set(
    "any all the other these those this that new existing more unrelated source test and/or in under"
)
_TEST_FOLDER = re.compile(r"/(?:tests?|__tests__)(?:/|$)")
_TEST_FILE = re.compile(
    r"(?:/test_[^/]{0,200}|/tests|[._](?:test|spec))\.(?:py|go|rb|rs|c|cc|cpp|exs|sh|[cm]?[jt]sx?)$"
)


def read_subject(phrase: str) -> tuple[str, str]:
    """The files that the phrase starts by naming, or "", and the words that follow."""
    named = _NAMED.match(phrase)
    if named and _is_a_name(named):
        name = named["name"]
        if named["after"] and named["after"].lower() == " files" and re.fullmatch(r"\.\w+", name):
            name = f"*{name}"
        return name, phrase[named.end() :].strip()
    for subject, pattern in ((TESTS, _TESTS), (EVERYTHING, _EVERYTHING)):
        if match := pattern.match(phrase):
            return subject, phrase[match.end() :].strip()
    return "", phrase


def mentions_a_path(phrase: str) -> bool:
    return _LOOKS_LIKE_A_PATH.search(phrase) is not None


def _is_a_name(named: re.Match[str]) -> bool:
    name, noun = named["name"], (named["before"] or named["after"] or "").strip().lower()
    if noun in ("folder", "directory", "dir") and name.lower() == "test":
        return True
    if name.lower() in _NOT_A_NAME:
        return False
    return bool(_LOOKS_LIKE_A_PATH.search(name)) or noun in ("folder", "directory", "dir")


def in_a_test_folder(path: str, site: Site) -> bool:
    return _TEST_FOLDER.search(path.removeprefix(site.workspace.rstrip("/"))) is not None


def names(subject: str, path: str, site: Site) -> bool:
    """A relative name counts at any depth, as people say "models.py" for "shop/models.py"."""
    if subject.startswith(("/", "~", "./", "../")) or subject == EVERYTHING:
        return within(path, resolve(subject, site))
    if not is_under(path, site.workspace):
        return False
    inner = path.removeprefix(site.workspace.rstrip("/"))
    if subject == TESTS:
        return in_a_test_folder(path, site) or _TEST_FILE.search(inner) is not None
    if subject in ("README", "LICENSE", "CHANGELOG"):
        subject += "*"
    return within(inner.lower(), f"/**/{subject.lower()}")
