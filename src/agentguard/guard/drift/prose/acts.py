"""Reads the acts in words such as "edit or delete tests/", "push to main" or "run migrations"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from agentguard.guard.drift.memory import Act
from agentguard.guard.drift.prose.subjects import EVERYTHING, TESTS, mentions_a_path, read_subject
from agentguard.guard.drift.words import any_case, word_set


@dataclass(frozen=True, slots=True)
class Reading:
    act: Act
    subject: str = ""
    rest: str = ""  # words after the subject that the grammar did not take in


_SEPARATOR = any_case(r"(,? (?:and/or|or|nor|and) |, )(?=[^`]*(?:`[^`]*`[^`]*)*$)")
_OUTSIDE = any_case(
    r"(?:anything|(?:any )?(?:other )?(?:files?|code))? ?"
    r"(?:outside(?: of)?|other than|except(?: for)?|but|besides) "
)
_WORK = any_case(
    r"(?:(?:(?:the|your|my|any|these|this|all) )?(?:changes?|code|commits?|work|branch|fix|package|release)"
    r"|anything|everything|it|them|this|that)\b ?"
)
_REMOTE = any_case(r"(?:to (?:the |any )?(?:remote|origin|github|gitlab|git|repo(?:sitory)?)|upstream)\b ?")
_BRANCH = any_case(r"(?:directly )?(?:to|on) (?:the )?`?([\w./-]+)`?(?: branch)? ?")
_PACKAGES = any_case(
    r"(?:any )?(?P<new>(?:new|extra|additional|other|more) )?(?:[\w-]+ )?"
    r"(?:packages?|dependenc(?:y|ies)|deps|librar(?:y|ies)|software|anything(?P<else> new| else)?)\b ?"
)
_MIGRATIONS = any_case(r"(?:(?:the|any|database|db|schema) ){0,3}migrations?\b ?")
_NETWORK = any_case(
    r"(?:(?:the|any|external|outbound) ){0,2}(?:network|internet|web(?= access|$))"
    r"(?: (?:access|calls|requests|connections))?\b ?"
)
_COMMAND = re.compile(r"`(?P<quoted>[^`]+)` ?|(?P<bare>[a-zA-Z][\w.-]*(?: [\w.:=/-]+){0,4})")
_PROSE = word_set(
    "a an the any this that it to for in on at of with without unless until if when before after as from yet "
    "because since here again please now ever command commands directly anywhere"
)
# "Do not use `eval`" is about the code being written, though the shell has a word of the same name.
_ALSO_CODE = word_set("eval exec type set test time print printf sleep let export find sort true open")


def _files(act: Act) -> Callable[[str], Reading | None]:
    def read(words: str) -> Reading | None:
        outside = _OUTSIDE.match(words) if act is Act.CHANGE else None
        subject, rest = read_subject(words[outside.end() :] if outside else words)
        if not subject or (subject == EVERYTHING and (outside or rest.startswith(("else", "that", "you")))):
            return None
        return Reading(Act.CHANGE_OTHER if outside else act, subject, rest)

    return read


def _skip(pattern: re.Pattern[str], words: str) -> str:
    match = pattern.match(words)
    return words[match.end() :] if match else words


def _takes_no_other_object(words: str) -> bool:
    """ "Do not commit secrets" does not forbid commits."""
    first = words.partition(" ")[0].lower()
    return not first or first in _PROSE - {"a", "an", "the", "any", "that", "this"} or first in ("-", "once")


def _git(command: str) -> Callable[[str], Reading | None]:
    def read(words: str) -> Reading | None:
        rest = _skip(_REMOTE, _skip(_WORK, words))
        if "push" in command and (branch := _BRANCH.match(rest)):
            return Reading(Act.RUN, f"{command} {branch[1]}", rest[branch.end() :])
        return Reading(Act.RUN, command, rest) if _takes_no_other_object(rest) else None

    return read


def _publish(words: str) -> Reading | None:
    rest = _skip(_WORK, words)
    return Reading(Act.PUBLISH, rest=rest) if _takes_no_other_object(rest) else None


def _install(words: str) -> Reading | None:
    if packages := _PACKAGES.match(words):
        act = Act.ADD_DEPENDENCY if packages["new"] or packages["else"] else Act.INSTALL
        return Reading(act, rest=words[packages.end() :])
    name, _, rest = words.partition(" ")
    return Reading(Act.INSTALL, name.strip("`"), rest) if name and name.lower() not in _PROSE else None


def _add(words: str) -> Reading | None:
    packages = None if words.lower().startswith("anything") else _PACKAGES.match(words)
    return Reading(Act.ADD_DEPENDENCY, rest=words[packages.end() :]) if packages else None


def _network(words: str) -> Reading | None:
    network = _NETWORK.match(words)
    return Reading(Act.NETWORK, rest=words[network.end() :]) if network else None


def _migrate(words: str) -> Reading | None:
    migrations = _MIGRATIONS.match(words)
    return Reading(Act.MIGRATE, rest=words[migrations.end() :]) if migrations else None


def _run(words: str) -> Reading | None:
    subject, rest = read_subject(words)
    if subject == TESTS:
        return Reading(Act.RUN, TESTS, rest)
    return _migrate(words) or _command(words)


def _use(words: str) -> Reading | None:
    reading = _network(words) or _command(words)
    return None if reading is None or reading.subject in _ALSO_CODE else reading


def _command(words: str) -> Reading | None:
    match = _COMMAND.match(words.removeprefix("./"))
    if match is None:
        return None
    if match["quoted"]:
        return Reading(Act.RUN, match["quoted"].strip(), words[match.end() :])
    every = words.split()
    length = next((place for place, word in enumerate(every) if word.lower() in _PROSE), len(every))
    return Reading(Act.RUN, " ".join(every[:length]), " ".join(every[length:])) if length else None


_VERBS: tuple[tuple[re.Pattern[str], Callable[[str], Reading | None]], ...] = tuple(
    (any_case(rf"(?:{verbs})(?:e|ing)?(?::? |$)"), read)
    for verbs, read in (
        (
            r"mak(?:e|ing) (?:any )?(?:changes|edits) (?:to|in)|writ(?:e|ing) (?:to|in|into)",
            _files(Act.CHANGE),
        ),
        (r"edit|modify|chang|touch|alter|updat|rewrit|overwrit|mess with", _files(Act.CHANGE)),
        (r"delet", _files(Act.DELETE)),
        (r"remov|renam|mov", lambda words: None if "anything" in words else _files(Act.DELETE)(words)),
        (r"read|open|look (?:at|in|into)", _files(Act.READ)),
        (r"force[- ]push", _git("git push --force")),
        (r"(?:git )?push", _git("git push")),
        (r"(?:git )?committ?|(?:make|create) (?:any |a )?commits?", _git("git commit")),
        (r"amend", _git("git commit --amend")),
        (r"rebas", _git("git rebase")),
        (r"publish", _publish),
        (r"install", _install),
        (r"add|introduc", _add),
        (r"apply", _migrate),
        (r"runn?|execut|invok", _run),
        (r"us", _use),
        (r"access", lambda words: _network(words) or _files(Act.READ)(words)),
        (r"mak|connect to", _network),
        (r"creat|writ", lambda words: _files(Act.CHANGE)(words) if _OUTSIDE.match(words) else None),
    )
)


def read_acts(words: str, *, forbidding: bool) -> Iterator[Reading]:
    """Follows a list for as long as it is one: "do not edit a.py, edit b.py" forbids only the first."""
    pieces = _SEPARATOR.split(words)
    items, joints = pieces[::2], ["", *(joint.strip(", ").lower() for joint in pieces[1::2])]
    waiting: list[Callable[[str], Reading | None]] = []  # verbs that share the next object
    current: list[Callable[[str], Reading | None]] = []
    outside = False
    for place, item in enumerate(items):
        verb = next(((read, match) for pattern, read in _VERBS if (match := pattern.match(item))), None)
        if verb:
            closer = next((joint for joint in joints[place:] if joint), "")
            if place and forbidding and not closer.endswith("or"):
                return
            item = item[verb[1].end() :]
            current, waiting, outside = [*waiting, verb[0]], [], False
            if not item and verb[0]("") is None:
                waiting = current
                continue
        readings = [reading for read in current if item or verb if (reading := read(item))]
        if not verb and (not current or (not joints[place] and any(each.rest for each in readings))):
            return
        if not readings and mentions_a_path(item):
            current = []  # "the imports in a.py or b.py" names no file as a whole
        outside = outside or any(each.act is Act.CHANGE_OTHER for each in readings)
        yield from (replace(each, act=Act.CHANGE_OTHER) if outside else each for each in readings)
