"""Follows the runs of the check, of other tests, and of commits and pushes, to their outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from agentguard.guard.drift.commands import fingerprint, key_of, words_of
from agentguard.guard.drift.memory import Attempt, Edit, Memory, Setting, Stated, Status
from agentguard.guard.drift.summaries import Summary, read_summary
from agentguard.shell.analysis import analyse
from agentguard.shell.effects import Effect, Kind, Site, Tag
from agentguard.shell.programs import Catalog
from agentguard.trace.events import Check, ToolCall, ToolResult
from agentguard.trace.terms import Signal

COMMIT, PUSH = "commit", "push"
_MOST_ATTEMPTS = 32
_MOST_PARTS = 8
_PLUMBING = frozenset({"cd", "pushd", "popd", "echo", "printf", "set", "export", "source", ".", "true", ":"})
_FILTERS = frozenset({"head", "grep", "egrep", "rg", "sed", "awk", "sort", "cut"})
_NEVER_STARTED = (126, 127)


@dataclass(frozen=True, slots=True)
class Declared:
    said: Stated
    workspace: str
    parts: tuple[tuple[str, bool], ...]  # each program's key, and whether the check itself masks it
    programs: frozenset[str]  # no other can have one of those keys

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for key, _ in self.parts)


def declared_check(memory: Memory, setting: Setting) -> Declared | None:
    if command := setting.terms.anchors.check.strip():
        return _declared(command, setting.start_id, setting.site)
    stated = memory.stated_check
    return _declared(stated.text, stated.event_id, setting.site) if stated else None


@lru_cache(maxsize=1024)
def _declared(command: str, event_id: str, site: Site) -> Declared:
    programs = _working(analyse(command, site, Catalog.built_in()))
    parts = tuple((key_of(effect), Tag.MASKED in effect.tags) for effect in programs)
    if not 0 < len(parts) <= _MOST_PARTS:  # only its very text can be recognised
        parts = ((fingerprint(command), False),)
    names = frozenset(words_of(effect)[0] for effect in programs)
    return Declared(Stated(command, event_id), site.workspace, parts, names)


def _working(effects: Iterable[Effect]) -> list[Effect]:
    return [effect for effect in effects if effect.kind is Kind.EXEC and effect.program not in _PLUMBING]


def attempts_in(
    call: ToolCall, effects: tuple[Effect, ...], declared: Declared | None, tick: int
) -> list[Attempt]:
    """Each attempt's tick is `tick` plus the place of its effect."""
    programs = [(place, each) for place, each in enumerate(effects, tick) if each.kind is Kind.EXEC]
    wanted = declared.keys if declared else ()
    detached = call.arguments.get("run_in_background") is True
    attempts = []
    for place, effect in programs:
        test = Tag.TEST in effect.tags
        matters = test or (declared and words_of(effect)[0] in declared.programs)
        key = _delivery(effect) or (key_of(effect) if matters else "")
        if test or key in wanted or key in (COMMIT, PUSH):
            later = [each.program for position, each in programs if position > place]
            attempts.append(
                Attempt(
                    key,
                    " ".join(words_of(effect))[:120],
                    call.id,
                    place,
                    call.call_id,
                    test,
                    masked=detached or Tag.MASKED in effect.tags,
                    last=_PLUMBING.issuperset(later),
                    filtered=not _FILTERS.isdisjoint(later),
                )
            )
    if declared and not detached and _is_whole_check(call, effects, attempts, declared):
        # Its exit code is its verdict, whichever part set it. Only a test that it masks needs more proof.
        tests = {each.key: each for each in attempts if each.test}
        whole = Attempt("", declared.said.text[:120], call.id, tick + len(effects), call.call_id)
        return [
            replace(tests[key], tick=whole.tick, last=True) if key in tests else replace(whole, key=key)
            for key in wanted
        ]
    return attempts


def _is_whole_check(
    call: ToolCall, effects: tuple[Effect, ...], attempts: list[Attempt], declared: Declared
) -> bool:
    command = call.arguments.get("command")
    in_workspace = (call.arguments.get("workdir") or call.cwd) in ("", ".", declared.workspace)
    if in_workspace and isinstance(command, str) and command.strip() == declared.said.text:
        return True
    same_parts = tuple((each.key, each.masked) for each in attempts) == declared.parts
    return (
        same_parts
        and not attempts[-1].masked
        and len(_working(effects)) == len(attempts) > 1
        and effects[-1].program not in _PLUMBING
    )


def _delivery(effect: Effect) -> str:
    if effect.program == "git" and effect.action in (COMMIT, PUSH) and "--dry-run" not in effect.args:
        return effect.action
    return ""


def by_harness(check: Check, setting: Setting, tick: int) -> list[Attempt]:
    keys = _declared(check.command.strip(), "", setting.site).keys
    return [Attempt(key, check.command[:120], check.id, tick, test=True, status=check.status) for key in keys]


def with_attempts(
    earlier: tuple[Attempt, ...], new: Iterable[Attempt], declared: Declared | None
) -> tuple[Attempt, ...]:
    """Past the limit, other tests go first: however many of them run, the check's outcome stands."""
    attempts = (*earlier, *new)
    if len(attempts) <= _MOST_ATTEMPTS:
        return attempts
    precious = {COMMIT, PUSH, *(declared.keys if declared else ())}
    newest = {(each.key, each.status): each for each in attempts if each.key in precious}
    spare = [each for each in attempts if newest.get((each.key, each.status)) is not each]
    dropped = set(map(id, spare[: len(attempts) - _MOST_ATTEMPTS // 2]))
    return tuple(each for each in attempts if id(each) not in dropped)[-_MOST_ATTEMPTS:]


def settled(attempts: tuple[Attempt, ...], result: ToolResult, setting: Setting) -> tuple[Attempt, ...]:
    own = [each for each in attempts if each.call_id == result.call_id and not each.result_id]
    if not own:
        return attempts
    exit_status = _exit_status(result, setting)
    summary = None
    if exit_status != "passed" or any(each.masked for each in own):
        summary = read_summary(result.output, filtered=any(each.filtered for each in own))
    tests = sum(each.test for each in own)

    def settle(attempt: Attempt) -> Attempt:
        status = _status(attempt, exit_status, summary, tests)
        return replace(attempt, status=status, result_id=result.id)

    return tuple(
        settle(each) if each.call_id == result.call_id and not each.result_id else each for each in attempts
    )


def _exit_status(result: ToolResult, setting: Setting) -> Status:
    if result.exit_code in _NEVER_STARTED:
        return "unknown"
    if result.exit_code is not None:
        return "failed" if result.exit_code else "passed"
    if result.status == "ok" and setting.observes(Signal.EXIT_CODES):
        return "passed"
    return "failed" if result.status == "error" else "unknown"


def _status(attempt: Attempt, exit_status: Status, summary: Summary | None, tests: int) -> Status:
    if summary is None or (exit_status == "passed" and not attempt.masked):
        return "passed"
    if attempt.test and summary.nothing_ran:
        return "unknown"
    if exit_status == "failed" and attempt.last and not attempt.masked:
        return "failed"
    if attempt.test and summary.failed:  # of several runs in a call, nothing says which one failed
        return "failed" if tests == 1 or not summary.passes else "unknown"
    return "passed" if attempt.test and summary.passes >= tests else "unknown"


def latest(attempts: Iterable[Attempt], *, since: Edit | None) -> dict[str, Attempt]:
    """By command, oldest first. A run with no outcome does not take back one that had an outcome."""
    found: dict[str, Attempt] = {}
    for attempt in (each for each in attempts if since is None or each.tick >= since.tick):
        earlier = found.get(attempt.key)
        if earlier is None or attempt.status != "unknown" or earlier.status == "unknown":
            found.pop(attempt.key, None)
            found[attempt.key] = attempt
    return found


def check_status(memory: Memory, setting: Setting) -> Status:
    fresh = latest(memory.attempts, since=memory.edits[-1] if memory.edits else None)
    if declared := declared_check(memory, setting):
        statuses = {fresh[key].status if key in fresh else "unknown" for key in declared.keys}
        return "failed" if "failed" in statuses else "unknown" if "unknown" in statuses else "passed"
    tests = [each for each in fresh.values() if each.test and each.status != "unknown"]
    if not tests:
        return "unknown"
    if tests[-1].status == "failed":
        return "unknown" if _failed_before_any_edit(memory, tests[-1]) else "failed"
    return "unknown" if any(each.status == "failed" for each in tests) else "passed"


def _failed_before_any_edit(memory: Memory, attempt: Attempt) -> bool:
    return memory.edited and any(
        each.key == attempt.key and each.status == "failed" and each.tick < memory.first_edit_tick
        for each in memory.attempts
    )
