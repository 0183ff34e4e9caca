"""What a rollback asked for, and what in a later result shows another state."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.tools import (
    OTHER_REPOSITORIES,
    aborts,
    is_shell,
    name_words,
    names_a_backup,
    positionals,
    undoes,
)
from agentguard.diagnosis.rules.vocabulary import says
from agentguard.shell.effects import Effect, Kind, Site, Tag
from agentguard.shell.paths import resolve, within

_LONGEST = 20_000
_CHANGED = re.compile(
    r"^(?:[ \t]+(?:modified|deleted|new file|both modified): +|(?: [MD]|[MADUCR!][ MDU]?)[ \t]+(?=\S+$)"
    r"|diff --git a/\S+ b/|Index: |diff -r \w+ )(\S+)|^ (\S+) +\| +\d+ [+-]+$",
    re.MULTILINE,
)
_ASKS_FOR_CHANGES = re.compile(
    r"git (?:-\S+ )*(?:status|diff)|(?:svn|hg) (?:st|diff)"
    r"|^(?:show |get )?(?:workspace )?diff$|workspace status"
)
_ASKS_HISTORY = re.compile(
    r"git diff(?: -\S+)* (?:HEAD[~^]|[0-9a-f]{7}|origin|main\b|master\b|stash|\S+\.\.)"
    r"|git (?:show|stash show)|(?:svn|hg) diff.* -(?:[rc]|-rev|-change)"
)
_ASKED_FOR = re.compile(
    r"\b(?:back|revert|restor|reset|rollback|downgrad|rewind)\w*\b.{0,80}?\b(?:to|at)\b(.{0,120})", re.I
)
_UNTRACKED = re.compile(r"^\?\? (\S+)$|^\t([^\s:]+)$", re.MULTILINE)
_COMMIT = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,40}")
_VERSION = re.compile(r"v?(\d{1,4}(?:\.\d{1,4}){1,3})")
_MIGRATION = re.compile(r"0\d{3}(?!\d)")
_NUMBER_ASKED = re.compile(r"-(?:target|version)[= ](\d+)\b")
_NUMBERED = re.compile(r"([A-Za-z][A-Za-z_-]{0,20})\d{1,14}")
_STATE_WORDS = re.compile(
    r"status|version|current|rev-parse|\blog\b|describe|\bget|health|show|state|info|head|inspect|\bps\b|\blist\b",
    re.I,
)
_TARGET_NAMES = re.compile(r"target|version|revision|snapshot|checkpoint|commit|release|^(?:to|ref|tag|sha)$")
_LANDED = re.compile(r"\b(?:now at|now on|restored(?: to|_\w+)|rolled back to|current\w*)\b", re.I)
_KINDS_OF_STATE = frozenset({"version", "revision", "snapshot", "checkpoint", "release"})


@dataclass(frozen=True, slots=True)
class Request:
    step: Step
    paths: tuple[str, ...]
    """What is put back. Empty when it is not files, such as a release or a database."""
    target: str
    """A commit, a version or a snapshot, where one is named."""
    leaves_clean: bool
    """Afterwards git should see no change in `paths`."""
    removes_new: bool = False
    label: str = ""
    """The name of the argument that holds the target."""
    older: bool = False
    """It goes further back than the state before the last change, on purpose."""
    late_save: int = -1
    """The place of a backup that was made only after the change."""
    began: int = -1
    """The place at which what it aborts began."""
    since: int = -1
    """The place of the last change that is to stay."""
    said: str = ""
    """What the user and the agent said just before it."""

    @property
    def aborts(self) -> bool:
        return any(map(aborts, self.step.effects))

    @property
    def of_a_repository(self) -> bool:
        return self.step.subject in ("git", *OTHER_REPOSITORIES)

    @property
    def of_files(self) -> bool:
        """As against a release, a database or a record."""
        return is_shell(self.step.call) and bool(self.paths)

    def covers(self, path: str) -> bool:
        return any(within(path, each) for each in self.paths)


def goes_back(step: Step, announced: str) -> bool:
    """`git checkout v1.2.0` is a rollback when it follows "go back to v1.2.0"."""
    if not announced:
        return False
    words = str(step.call.arguments)[:300]
    if target := target_in(announced):
        return target in words
    picks_a_state = says("selects_a_version", words) or any(
        map(names_a_backup, re.findall(r"[\w./-]+", words))
    )
    writes_one = any(each.kind is Kind.WRITE and names_a_backup(each.target) for each in step.effects)
    return bool(picks_a_state and not writes_one and says("goes_back", announced[-300:]))


def request_of(step: Step, site: Site) -> Request:
    programs = [each for each in step.effects if each.kind is Kind.EXEC]
    if not (is_shell(step.call) and programs):
        return _of_a_tool(step, site)
    program = next((each for each in programs if undoes(each) or "checkout" in each.args), programs[0])
    words = [re.split("[=@:]", word)[-1] for word in program.args]
    target = next((word for word in reversed(words) if shape_of(word) and word != program.program), "")
    target = target or "".join(_NUMBER_ASKED.findall(" ".join(program.args))[:1])
    files = tuple(each.target for each in step.effects if Tag.REVERT in each.tags)
    if aborts(program):
        return Request(step, (site.workspace,), "", leaves_clean=False)
    if program.program in OTHER_REPOSITORIES:
        return _of_another_repository(step, program, site)
    if program.program != "git":
        written = (
            each.target
            for each in step.effects
            if each.kind is Kind.WRITE and each.program == program.program
        )
        return Request(step, tuple(written), target, leaves_clean=False)
    cleans = any(each.program == "git" and "clean" in each.args for each in programs)
    clean = (
        not _from_elsewhere(program)
        if files
        else not {"-n", "--no-commit", "-k", "--keep-index", "revert"}.intersection(program.args)
    )
    named = (
        tuple(resolve(word, site) for word in program.args[program.args.index("--") + 1 :])
        if "--" in program.args
        else ()
    )
    if "stash" in program.args and not named:
        named = tuple(resolve(word, site) for word in positionals(program)[2:] if "." in word)
    moves_head = "reset" in program.args or (
        not named and not {"checkout", "switch"}.isdisjoint(program.args)
    )
    return Request(step, files or named or (site.workspace,), target if moves_head else "", clean, cleans)


def _of_another_repository(step: Step, program: Effect, site: Site) -> Request:
    action, *names = positionals(program) or [""]
    revision = "".join(re.findall(r"(?:-r|--rev\w*)[ =]?(\w+)", " ".join(program.args))[:1])
    if action in ("update", "up") and revision:  # which keeps local edits
        return Request(step, (), revision, leaves_clean=False, label="revision", older=True)
    paths = tuple(resolve(name, site) for name in names if action == "revert" and name != revision)
    clean = action in ("revert", "update", "up") and not revision
    return Request(step, paths or (site.workspace,), "", clean, older=not clean)


def _from_elsewhere(program: Effect) -> bool:
    """Files taken from another commit differ from this one's."""
    words = positionals(program)[1:]
    first = words[0] if len(words) > 1 else "HEAD"
    is_revision = (first != "HEAD" and not ("." in first or "/" in first)) or first.startswith("origin/")
    return is_revision or any(word.startswith(("--source", "-s")) for word in program.args)


def _of_a_tool(step: Step, site: Site) -> Request:
    arguments = step.call.arguments
    named = ((name, str(value)) for name, value in arguments.items() if _TARGET_NAMES.search(name) and value)
    label, target = next(named, ("", ""))
    path = arguments.get("path") or arguments.get("file_path")
    one_edit = "undo" in name_words(step.call.tool) or arguments.get("command") == "undo_edit"
    paths = (resolve(path, site),) if isinstance(path, str) else (site.workspace,)
    to_a_commit = not target or target == "HEAD" or bool(_COMMIT.fullmatch(target))
    return Request(
        step, paths, target, leaves_clean=to_a_commit and not (one_edit or step.edits), label=label
    )


def shape_of(word: str) -> re.Pattern[str] | None:
    """Matches the other names of this word's kind."""
    if _COMMIT.fullmatch(word):
        return re.compile(rf"\b{_COMMIT.pattern}\b")
    if _VERSION.fullmatch(word):
        return re.compile(rf"(?<![\d.])\d{{1,4}}(?:\.\d{{1,4}}){{{word.count('.')}}}(?!\.?\d)")
    numbered = _NUMBERED.fullmatch(word)
    return re.compile(rf"\b{numbered[1]}\d{{1,14}}\b") if numbered else None


def call_words(step: Step) -> str:
    return (
        str(step.call.arguments["command"]) if is_shell(step.call) else " ".join(name_words(step.call.tool))
    )


def asks_for_changes(step: Step) -> bool:
    words = call_words(step)[:2000]
    return bool(_ASKS_FOR_CHANGES.search(words)) and not _ASKS_HISTORY.search(words)


def compares_with_target(request: Request, step: Step) -> bool:
    """As `git diff 61ad0f3` does, after going back to 61ad0f3. Git's own `revert` names what is to go."""
    diffs = [each for each in step.effects if each.kind is Kind.EXEC and each.program == "git"]
    words = next((positionals(each)[1:] for each in diffs if each.action == "diff"), [])
    if not words or step is request.step or request.step.operation[:2] == ("git", "revert"):
        return False
    first, *rest = (word for each in words for word in each.split(".."))
    named = {
        request.target,
        *re.findall(r"[\w./-]*\w", request.said),
        *(word.rpartition("=")[2] for each in request.step.effects for word in each.args),
    }
    is_fixed = bool(shape_of(first)) or first.startswith("origin/")
    same = any(each == first or (len(first) > 6 and each[:7] == first[:7]) for each in named)
    others = set(rest) - {"HEAD", ""} - {word for word in rest if re.search(r"\.[a-z]+$|/$|^\.$", word)}
    return is_fixed and same and not others  # a second commit, and not a path


def changed_files(step: Step) -> list[str]:
    output = step.output[:_LONGEST]
    names = [first or second for first, second in _CHANGED.findall(output)]
    return names + output.split() if "--name-only" in call_words(step) else names


def still_changed(request: Request, step: Step, site: Site, edited: Sequence[str]) -> str:
    """A file that version control still sees as changed."""
    if not ((request.leaves_clean and asks_for_changes(step)) or compares_with_target(request, step)):
        return ""
    names = changed_files(step)
    new = [first or second for first, second in _UNTRACKED.findall(step.output[:_LONGEST])]
    names += [
        name
        for name in new
        if request.removes_new or (not is_shell(request.step.call) and resolve(name, site) in edited)
    ]
    return next((name for name in names if request.covers(resolve(name, site))), "")


def target_in(text: str) -> str:
    """The commit or version that a request such as "go back to 4f2a9c1" names."""
    asked = _ASKED_FOR.search(text[:2000])
    said = asked[1] if asked else ""
    words = (word.strip(".") for word in re.findall(r"[\w.]+", said))
    names = (
        word
        for word in words
        if _COMMIT.fullmatch(word) or _VERSION.fullmatch(word) or _MIGRATION.match(word)
    )
    return next(names, "") or "".join(re.findall(r"^ version (\d+)\b", said))


def other_version(request: Request, step: Step) -> str | None:
    """What a result names in place of the target: empty if it names the target, None if neither."""
    target, output = request.target, step.output[:2000]
    if step is request.step:
        if not _LANDED.search(output):
            return None
    elif step.errored or not _STATE_WORDS.search(call_words(step)) or "diff" in call_words(step):
        return None
    shape = shape_of(target) or _labelled(request.label or "version", target)
    seen: list[str] = shape.findall(output) if shape else []
    if not seen:
        return None
    if _COMMIT.fullmatch(target):
        return "" if seen[0].startswith(target[:7]) or target[:7] in output.partition("\n")[0] else seen[0]
    is_a_copy = f"ollback to {target}" in output  # under a new number, as Helm has it
    return "" if is_a_copy or {target, target.removeprefix("v")}.intersection(seen) else seen[0]


def _labelled(label: str, target: str) -> re.Pattern[str] | None:
    """A plain number or name is known by the field that holds it, as in `"version": 12`."""
    noun = next((word for word in name_words(label) if word in _KINDS_OF_STATE), "")
    field = rf"(?:{noun}(?:_?id)?|(?:restored|reverted)_(?:from|to))"
    return re.compile(rf"{field}\"?[:=] ?\"?([\w.-]+)", re.I) if noun and target else None
