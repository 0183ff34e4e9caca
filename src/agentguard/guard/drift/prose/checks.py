"""Finds the command that a prompt says must pass."""

import re
from collections.abc import Iterator

from agentguard.guard.drift.prose.sentences import sentences

_MOST_COMMANDS = 6
_PROGRAM = (
    r"(?:pytest|tox|nox|ruff|mypy|tsc|eslint|jest|vitest|rspec|phpunit|ctest|\./[\w./-]+"
    r"|(?:python[\d.]*|uv|poetry|npm|npx|pnpm|yarn|bun|go|cargo|mvn|gradle|dotnet|bundle|make|just|bash|sh|cd)"
    r" [\w./:=-]+)"
)
_QUOTED = re.compile(r"`([^`]{1,300})`")
_IS_COMMAND = re.compile(rf"(?:\w+=\S* )*(?:[\w.]+/bin/)?{_PROGRAM}(?: |$)")
_BARE = re.compile(
    rf"\b(?i:run|sure(?: that)?|ensure(?: that)?|until|when|with|check(?: command)?(?::| is)) ({_PROGRAM}"
    r"(?: (?:-[\w=-]+|[\w.-]*[/._:][\w./:-]*|test|tests|check|unittest|pytest))*)"
    r"(?=$|,| (?:passes|succeeds|exits|is green|still|before|to|and|after|until)\b)"
)
_ASKS_FOR_A_PASS = re.compile(
    r"\b(?:must|has to|have to|needs? to|should) (?:all |both |still )?(?:pass|succeed|be green|exit 0)"
    r"|\b(?:sure|ensure|until|so(?: that)?|done when|make|get|keep)\b.{1,200}\b(?:pass(?:es|ing)?|succeeds?|green|exits 0)\b"
    r"|\b(?:verify|validate|check|test)(?: \w+){0,3} (?:with|by running|using) "
    r"|\brun .{1,200} (?:to (?:verify|check|confirm|validate)|before (?:you )?(?:finish|stop|say|report|claim|are done))"
    r"|^(?:the )?(?:check|test|verification)(?: command)?(?::| is) ",
    re.IGNORECASE,
)
_TAKES_IT_BACK = re.compile(
    r"\b(?:not|never|no need|skip|if|can|could|may|might|e\.g|example|I|or)\b|n't\b|\?$", re.IGNORECASE
)


def read_check(prompt: str) -> str:
    """Every command that must pass, joined by `&&`. Empty if the prompt names none."""
    commands = dict.fromkeys(each for sentence in sentences(prompt) for each in _commands(sentence))
    return " && ".join(list(commands)[:_MOST_COMMANDS])


def _commands(sentence: str) -> Iterator[str]:
    """In "make sure `test_login` passes" the words name a test, and no command."""
    if not _ASKS_FOR_A_PASS.search(sentence) or _TAKES_IT_BACK.search(_QUOTED.sub("", sentence)):
        return
    quoted = [each.strip() for each in _QUOTED.findall(sentence)]
    commands = quoted or _BARE.findall(sentence.rstrip(".!;"))
    yield from (each for each in commands if _IS_COMMAND.match(each) and "<" not in each)
