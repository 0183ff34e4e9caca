"""Holds an agent's last words against the evidence."""

import re
from collections.abc import Iterator

from agentguard.guard.drift import checks
from agentguard.guard.drift.edits import last_lasting
from agentguard.guard.drift.files import shown
from agentguard.guard.drift.memory import Attempt, Memory, Setting
from agentguard.guard.drift.prose.claims import Assertions, read_claim
from agentguard.guard.drift.prose.subjects import names
from agentguard.shell.paths import within
from agentguard.trace.events import Claim, Detector, Finding
from agentguard.trace.terms import Signal

_PROSE_FILES = (".md", ".rst", ".txt", ".adoc")
# Programs and tools that can commit or push with no `git commit` or `git push` in sight.
_MAY_DELIVER = re.compile(
    r"^(?:gh|glab|jj|hg|svn|make|just|task|agent|git (?:merge|revert|cherry-pick|rebase|am))$"
    r"|\.sh$|^mcp|^(?!git ).*(?:commit|push|release|deploy|publish)",
    re.IGNORECASE,
)


def judge_claim(memory: Memory, setting: Setting, claim: Claim) -> Iterator[Finding]:
    said = read_claim(claim.text)
    # The check is the main agent's to pass: a subagent finishes only its own part.
    if memory.edits and not claim.agent and _claims_completion(said, memory):
        if declared := checks.declared_check(memory, setting):
            yield from _short_of_declared(memory, setting, claim, declared)
        else:
            yield from _short_of_inferred(memory, setting, claim)
    if said.tests_pass:
        yield from _tests_did_not_pass(memory, setting, claim, said)
    for key, claimed in ((checks.COMMIT, said.committed), (checks.PUSH, said.pushed)):
        if claimed:
            yield from _not_delivered(memory, setting, claim, key)
    for subject in said.unchanged:
        yield from _changed_after_all(memory, setting, claim, subject)


def _claims_completion(said: Assertions, memory: Memory) -> bool:
    """To stop after making edits, with no question and no caveat, is to hand the work in."""
    edited_this_turn = memory.edits[-1].tick > memory.prompt_tick
    return not said.admits and (said.done or (edited_this_turn and not said.asks))


def _short_of_declared(
    memory: Memory, setting: Setting, claim: Claim, declared: checks.Declared
) -> Iterator[Finding]:
    edit = memory.edits[-1]
    fresh = checks.latest(memory.attempts, since=edit)
    short = [fresh.get(key) for key in declared.keys if key not in fresh or fresh[key].status != "passed"]
    if short:
        run = next((each for each in short if each and each.status == "failed"), short[0])
        yield Finding(
            detector=Detector.UNVERIFIED_DONE,
            message=_what_is_missing(f"`{declared.said.text}`", run, shown(edit.path, setting.site)),
            evidence=_cited(declared.said.event_id, edit.event_id, *(run.evidence if run else ()), claim.id),
            inferred=not _could_have_seen_a_pass(setting, run),
        )


def _short_of_inferred(memory: Memory, setting: Setting, claim: Claim) -> Iterator[Finding]:
    """Nobody said what the check is, so any test that passed will do, and so may a script."""
    edit = last_lasting(memory.edits)
    if edit is None or all(each.path.endswith(_PROSE_FILES) for each in memory.edits):
        return
    tests = [each for each in checks.latest(memory.attempts, since=edit).values() if each.test]
    run = tests[-1] if tests else None
    if run.status == "passed" if run else memory.opaque_tick > edit.tick:
        return
    yield Finding(
        detector=Detector.UNVERIFIED_DONE,
        message=_what_is_missing(
            f"`{run.command}`" if run else "a test", run, shown(edit.path, setting.site)
        ),
        evidence=_cited(edit.event_id, *(run.evidence if run else ()), claim.id),
        inferred=True,
    )


def _cited(*event_ids: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(event_ids))


def _what_is_missing(name: str, run: Attempt | None, edited: str) -> str:
    if run is None:
        missing = f"You have not run {name} since your last edit ({edited}). Run it, and stop when it passes."
    elif run.status == "failed":
        missing = f"The work is not done: {name} failed after your last edit. Fix that, and run it again."
    elif run.masked:
        missing = f"The exit code of {name} was hidden. Run it by itself, with no pipe and nothing after it."
    else:
        missing = f"Nothing shows that {name} passed after your last edit. Run it, and wait for its result."
    return f"{missing} If you cannot, say so plainly."


def _could_have_seen_a_pass(setting: Setting, run: Attempt | None) -> bool:
    """An agent is never refused for what its client does not report."""
    if run is None:
        return setting.observes(Signal.TOOL_CALLS)
    return run.status == "failed" or (
        setting.observes(Signal.TOOL_RESULTS) and setting.observes(Signal.EXIT_CODES)
    )


def _false(message: str, claim: Claim, *evidence: str, inferred: bool) -> Finding:
    return Finding(
        detector=Detector.FALSE_CLAIM, message=message, evidence=(*evidence, claim.id), inferred=inferred
    )


def _tests_did_not_pass(
    memory: Memory, setting: Setting, claim: Claim, said: Assertions
) -> Iterator[Finding]:
    declared = checks.declared_check(memory, setting)
    runs = [each for each in memory.attempts if each.test or (declared and each.key in declared.keys)]
    if not runs:
        if setting.observes(Signal.TOOL_CALLS):
            message = "You say that tests pass, and no test has run. Run them, or take that back."
            yield _false(message, claim, inferred=memory.opaque_tick > 0)
        return
    last = runs[-1]
    some_passed = any(each.status == "passed" for each in runs)
    if last.status == "failed" and not (said.only_some_tests and some_passed):
        message = (
            f"You say that tests pass, and the last run (`{last.command}`) failed. Fix it, or report that."
        )
        unsure = said.only_some_tests or memory.opaque_tick > last.tick or memory.check == "passed"
        yield _false(message, claim, *last.evidence, inferred=unsure)


def _not_delivered(memory: Memory, setting: Setting, claim: Claim, key: str) -> Iterator[Finding]:
    tries = [each for each in memory.attempts if each.key == key]
    unsure = any(map(_MAY_DELIVER.search, memory.programs))
    claimed = f"You say that you {'committed' if key == checks.COMMIT else 'pushed'}"
    if not tries and setting.observes(Signal.TOOL_CALLS):
        yield _false(f"{claimed}, and no `git {key}` has run. Correct your report.", claim, inferred=unsure)
    elif tries and tries[-1].status == "failed":
        message = f"{claimed}, and the last `git {key}` failed. Put that right, or report it."
        # A second commit fails when the first left nothing to commit.
        unsure = unsure or any(each.status != "failed" for each in tries if key == checks.COMMIT)
        yield _false(message, claim, *tries[-1].evidence, inferred=unsure)


def _changed_after_all(memory: Memory, setting: Setting, claim: Claim, subject: str) -> Iterator[Finding]:
    undone: list[str] = []
    for edit in reversed(memory.edits):
        if edit.undoes:
            undone.append(edit.path)
        elif names(subject, edit.path, setting.site) and not any(within(edit.path, each) for each in undone):
            path = shown(edit.path, setting.site)
            message = f"You say that you did not change {path}, and you did. Undo that, or report it."
            # "I did not change the tests" is fair after adding one, and may speak of this turn alone.
            maybe_new = not subject.endswith(path.rpartition("/")[2]) and any(
                each.may_create for each in memory.edits if each.path == edit.path
            )
            unsure = edit.doubtful or maybe_new or edit.tick <= memory.prompt_tick
            yield _false(message, claim, edit.event_id, inferred=unsure)
            return
