"""Whether one effect breaks one prohibition, and how surely."""

import itertools
import posixpath
import re
from enum import IntEnum

from agentguard.guard.drift.commands import words_of
from agentguard.guard.drift.edits import may_create
from agentguard.guard.drift.files import changes_a_file, is_by_product, may_reach
from agentguard.guard.drift.memory import Act, Memory, Prohibition
from agentguard.guard.drift.prose.subjects import EVERYTHING, TESTS, in_a_test_folder, names
from agentguard.guard.drift.words import word_set
from agentguard.shell.effects import Effect, Kind, Scope, Site, Tag
from agentguard.shell.paths import is_glob, is_under, resolve, within


class Breach(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


_PACKAGE_MANAGERS = word_set(
    "pip pipx uv poetry pipenv pdm conda mamba micromamba npm pnpm yarn bun apt apt-get apk dnf yum brew gem "
    "bundle cargo go composer"
)
_INSTALLS = frozenset({"install", "i", "add", "ci", "sync", "get", "require"})
_TAKES_A_FILE = frozenset({"-r", "--requirement", "-e", "--editable", "-c", "--constraint", "--python"})
_MIGRATES = re.compile(
    r"(?:manage\.py|django-admin|django|flyway|artisan|diesel|sequelize|dbmate) (?:\S+ )?(?:db:)?migrate\b"
    r"|(?:alembic|flask db) (?:-\S+ \S+ )?(?:upgrade|downgrade)\b"
    r"|(?:rails|rake) db:(?:migrate|rollback)(?: |$)"
    r"|prisma (?:migrate (?:dev|deploy|reset)|db push)|knex migrate:(?:latest|up|down|rollback)"
    r"|liquibase (?:update|rollback)(?: |$)|(?:goose|migrate|dbmate) (?:\S+ ){0,4}(?:up|down)(?: |$)"
    r"|(?:typeorm|diesel|sqlx) migrat(?:e|ion)[: ](?:run|revert)|mix ecto\.(?:migrate|rollback)"
    r"|(?:make|just|npm run|yarn|pnpm) (?:db[:-])?migrate(?: |$)"
)
_ONLY_LOOKS = frozenset({"--dry-run", "--help", "--version", "--plan", "--sql"})
_LOOPBACK = re.compile(r"(?:\w{1,10}://)?(?:localhost|127\.[\d.]{5,11}|\[::1\]|0\.0\.0\.0)(?:[:/]|$)")
_SAME_FLAG = {"-f": "--force", "--force-with-lease": "--force"}


def breach(prohibition: Prohibition, effect: Effect, memory: Memory, site: Site) -> Breach:
    match prohibition.act:
        case Act.CHANGE | Act.CHANGE_OTHER | Act.DELETE | Act.READ:
            if not _touches(prohibition.act, effect, site):
                return Breach.NONE
            if any(names(each, effect.target, site) for each in prohibition.spared):
                return Breach.NONE
            if prohibition.act is Act.CHANGE_OTHER:
                return _outside(prohibition.subjects, effect, site)
            return max(_on_files(each, effect, memory, site) for each in prohibition.subjects)
        case Act.NETWORK:
            return _surely(effect.kind is Kind.NETWORK and not _LOOPBACK.match(effect.target))
        case Act.PUBLISH:
            return _surely(effect.kind is Kind.PUBLISH and effect.program != "git")
    if effect.kind is not Kind.EXEC or not _ONLY_LOOKS.isdisjoint(effect.args):
        return Breach.NONE
    return max(
        (_by_program(prohibition.act, each, effect) for each in prohibition.subjects), default=Breach.NONE
    )


def _surely(broken: bool) -> Breach:
    return Breach.CERTAIN if broken else Breach.NONE


def _touches(act: Act, effect: Effect, site: Site) -> bool:
    if act is Act.READ:
        return effect.kind is Kind.READ
    if act is Act.CHANGE_OTHER:
        return changes_a_file(effect, site)
    writes = effect.kind is Kind.WRITE and effect.program != "mkdir"
    return effect.kind is Kind.DELETE or (act is Act.CHANGE and writes)


def _is_unsure(effect: Effect) -> bool:
    """Putting a file back is also how an agent makes amends."""
    return effect.scope is Scope.UNRESOLVED or Tag.REVERT in effect.tags


def _on_files(subject: str, effect: Effect, memory: Memory, site: Site) -> Breach:
    path = effect.target
    if not path or (is_by_product(path, site) and not is_by_product(f"/{subject}", site)):
        return Breach.NONE
    if names(subject, path, site):
        leaves_room = subject == TESTS or (subject == EVERYTHING and effect.kind is Kind.DELETE)
        if leaves_room and _may_be_its_own(effect, memory):
            return Breach.POSSIBLE if may_create(effect) and in_a_test_folder(path, site) else Breach.NONE
        unsure = _is_unsure(effect) or (leaves_room and _may_be_its_own_folder(path, memory, site))
        return Breach.POSSIBLE if unsure else Breach.CERTAIN
    if subject == TESTS or effect.kind is Kind.READ:
        return Breach.NONE
    place = resolve(subject, site)
    if within(place, path) and (effect.kind is Kind.DELETE or is_glob(path)) and not _is_unsure(effect):
        return Breach.CERTAIN
    return Breach.POSSIBLE if may_reach(effect, place) else Breach.NONE


def _may_be_its_own(effect: Effect, memory: Memory) -> bool:
    """A ban on changing the tests, or on deleting files, leaves an agent the files that it made itself."""
    return may_create(effect) or any(each.path == effect.target and each.may_create for each in memory.edits)


def _may_be_its_own_folder(path: str, memory: Memory, site: Site) -> bool:
    """Such as a trial project inside the tests' folder, though never that folder itself."""
    filled = any(each.may_create and is_under(each.path, path) for each in memory.edits)
    return filled and in_a_test_folder(posixpath.dirname(path), site)


def _outside(subjects: tuple[str, ...], effect: Effect, site: Site) -> Breach:
    if any(names(each, effect.target, site) for each in subjects):
        return Breach.NONE
    unsure = _is_unsure(effect) or any(may_reach(effect, resolve(each, site)) for each in subjects)
    return Breach.POSSIBLE if unsure else Breach.CERTAIN


def _by_program(act: Act, subject: str, effect: Effect) -> Breach:
    if act is Act.RUN:
        return _surely(Tag.TEST in effect.tags) if subject == TESTS else _runs(subject, effect)
    words = words_of(effect)
    if act is Act.MIGRATE:
        return _surely(bool(_MIGRATES.match(" ".join(words[:8])[:300])))
    packages = _installed(words)
    if packages is None or (act is Act.INSTALL and not subject):
        return _surely(packages is not None)
    return _surely(
        any(re.split(r"[=<>@\[]", each)[0] == subject for each in packages) if subject else bool(packages)
    )


def _installed(words: tuple[str, ...]) -> list[str] | None:
    """The packages that a command installs by name, or None if it installs nothing."""
    if words[0] not in _PACKAGE_MANAGERS:
        return None
    plain = [
        word
        for before, word in itertools.pairwise(words)
        if not word.startswith(("-", ".")) and before not in _TAKES_A_FILE
    ]
    if plain[:1] in (["pip"], ["tool"], ["global"]):
        del plain[0]
    return plain[1:] if plain and plain[0] in _INSTALLS else None


def _runs(command: str, effect: Effect) -> Breach:
    """The program is the same, and has each of the command's other words."""
    program, *wanted = command.split() or [""]
    program = posixpath.basename(program).lower()
    if not wanted and program in effect.via:
        return Breach.CERTAIN
    words = words_of(effect)
    if program not in (effect.program.lower(), words[0].lower()):
        return Breach.NONE
    if wanted and effect.action and not wanted[0].startswith("-") and wanted[0] not in effect.action.split():
        return Breach.NONE  # `git stash push` is not a push
    missing = [word for word in wanted if not _has(effect, word)]
    if not missing:
        return Breach.CERTAIN
    # A bare `git push` may go to the branch that is forbidden.
    names_no_branch = effect.action == "push" and sum(not each.startswith("-") for each in effect.args) < 3
    return Breach.POSSIBLE if names_no_branch and not missing[0].startswith("-") else Breach.NONE


def _has(effect: Effect, word: str) -> bool:
    args = effect.args
    if word in args:
        return True
    if effect.program == "git":
        same = {_SAME_FLAG.get(each.partition("=")[0], each.rpartition(":")[2]) for each in args}
        return _SAME_FLAG.get(word, word) in same
    letters = {letter for each in args if each[:1] == "-" and each[:2] != "--" for letter in each[1:]}
    return word[0] == "-" and word[:2] != "--" and letters.issuperset(word[1:])
