"""What a look after a rollback shows of the change that was to be undone."""

import json
import re
from collections.abc import Iterator, Sequence

from agentguard.diagnosis.rules.rollbacks import Request, asks_for_changes, call_words, shape_of
from agentguard.diagnosis.rules.sameness import steady, what_was_asked
from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.tools import (
    Purpose,
    is_known,
    is_shell,
    name_words,
    names_a_backup,
    positionals,
)
from agentguard.diagnosis.rules.vocabulary import says
from agentguard.diagnosis.rules.wording import quoted, safe
from agentguard.guard.drift.words import word_set
from agentguard.shell.effects import Kind, Site
from agentguard.shell.paths import resolve

RECENT = 64  # calls before a rollback that are read
_LONGEST = 20_000
_LONGEST_ANSWER = 600
_SHORTEST_TRACE = 10
_COMPARERS = ("diff", "cmp", "md5sum", "sha1sum", "sha256sum", "shasum", "cksum", "wc")
_VERIFIERS = word_set("verify validate check compare healthcheck smoke")
_SAVERS = word_set("commit snapshot checkpoint tag backup dump mysqldump savepoint")
_ADDED = re.compile(r"^\+(?!\+\+)(.+)$|\bs([/|#]).+?\2(.+?)\2|\becho ['\"](.+?)['\"] *>", re.MULTILINE)
_TRANSACTION = re.compile(r"\b(?:begin(?: transaction)?|start transaction)(?:;|$)", re.I | re.MULTILINE)
# Going back is itself a change, which these record.
_BOOKKEEPING = re.compile(
    r"\b\w{0,20}(?:revision|generation|resource_?version|modified|updated|restored)\w{0,8}\W{1,4}[\w.:+-]+",
    re.IGNORECASE,
)


def verifies(step: Step) -> bool:
    names = (step.subject, *step.operation[1:2])
    return any(not _VERIFIERS.isdisjoint(name_words(each.rpartition("/")[2])) for each in names)


def only_asks(step: Step) -> bool:
    """A look, or a query by a program or a tool that could also make a change."""
    if step.purpose is not Purpose.WORK or step.edits:
        return step.purpose is Purpose.LOOK
    words = " ".join(map(str, step.call.arguments.values()))[:2000]
    return verifies(step) or bool(says("queries", words) and not says("alters", words))


def saves(step: Step) -> bool:
    """It makes the present state the one that a rollback goes back to."""
    if step.purpose is not Purpose.WORK:
        return False
    arguments = (word for each in step.effects for word in each.args[:2])
    copies = any(each.kind is Kind.WRITE and names_a_backup(each.target) for each in step.effects)
    stages = step.operation[:2] == ("git", "add")
    return copies or stages or not _SAVERS.isdisjoint((*name_words(step.subject), *arguments))


def compared(step: Step) -> list[str]:
    programs = (each for each in step.effects if each.kind is Kind.EXEC and each.program in _COMPARERS)
    return [word for each in programs for word in positionals(each)]


def files_read(step: Step, site: Site) -> list[str]:
    read = [each.target for each in step.effects if each.kind is Kind.READ]
    return read or [resolve(word, site) for word in compared(step)]


def remnants_in(look: Step, request: Request, before: Sequence[Step], site: Site) -> Iterator[str]:
    """Each is the rest of a sentence about the look."""
    if look is request.step and says("is_a_flat_record", look.output) and not says("goes_back", look.output):
        value = _value_left(look, request, before[-RECENT:])
        yield from [f"answers with what was to be undone: {quoted(value)}."] if value else ()
    if not only_asks(look) or asks_for_changes(look):
        return
    before, read, operands = before[-RECENT:], files_read(look, site), compared(look)
    copied = {word for each in request.step.effects for word in each.args}
    if look.subject in ("diff", "cmp") and len(operands) == 2 and look.output and set(operands) <= copied:
        yield f"shows that the copy differs: {quoted(look.output)}."
    if not look.succeeded:
        if path := _still_gone(look, request, read, before):
            yield f"shows that {safe(path)} has not come back."
        return
    if read and look.purpose is Purpose.LOOK and (line := _line_left(look, request, read, before)):
        yield f"still shows the edit that was to be undone: {quoted(line)}."
    of_files = bool(read) and all(map(request.covers, read))
    if not of_files and (request.of_files or says("shows_history", call_words(look))):
        return
    if not of_files and (value := _value_left(look, request, before)):
        yield f"still shows what was to be undone: {quoted(value)}."
    if earlier := _as_it_was(look, request, read if of_files else (), before):
        yield f"shows {quoted(look.output)}, where the state asked for had {quoted(earlier.output)}."


def changes(step: Step) -> bool:
    return step.purpose is Purpose.WORK and not (step.trouble or only_asks(step) or saves(step))


def _still_gone(look: Step, request: Request, read: Sequence[str], before: Sequence[Step]) -> str:
    """A file that the agent deleted, and had not made itself."""
    if not says("is_absent", look.output):
        return ""
    first = {edit.path: edit for step in reversed(before) for edit in reversed(step.edits)}
    return next((path for path in read if request.covers(path) and path in first and first[path].deletes), "")


def _as_it_was(look: Step, request: Request, files: Sequence[str], before: Sequence[Step]) -> Step | None:
    """The same look, from before the change that was undone, if it showed something else then."""
    if files:
        is_git = request.of_a_repository  # it leaves new files where they are
        if look.subject == "stat" or (
            look.subject in ("ls", "find") and (is_git or "-l" in call_words(look))
        ):
            return None
        changed = [each.place for each in before if changes(each) and _may_touch(each, files)]
    elif len(look.output) <= _LONGEST_ANSWER or not is_known(look.call):
        changed = [each.place for each in before if changes(each) and not each.edits]
    else:
        return None
    asked, changed = _question(look), [request.began] if request.aborts else changed
    alike = [
        each
        for each in before
        if changed and each.place < changed[-1] and each.succeeded and _question(each) == asked
    ]
    if not alike or _state_in(look) in map(_state_in, alike):
        return None
    baseline = alike[0] if files else alike[-1]
    undone = [place for place in changed if place > baseline.place]
    if any(saves(each) for each in before if each.place > undone[0]):
        return None
    since = [each for each in before if each.place > baseline.place]
    no_difference = any(_question(each) == asked and _state_in(each) == _state_in(look) for each in since)
    if request.older and not no_difference:
        return None
    if files:
        edited = (edit.path for each in before if each.place < baseline.place for edit in each.edits)
        return baseline if set(files).isdisjoint(edited) or not request.leaves_clean else None
    if no_difference:
        return baseline
    if says("fluctuates", call_words(look)) or _is_about_something_else(request, [baseline, *since]):
        return None
    one_step = not {"undo", "reverse", "revert"}.isdisjoint(name_words(call_words(request.step)[:200]))
    return None if one_step and len(undone) > 1 else baseline


def _question(look: Step) -> str:
    """A query is the same inside a transaction and outside it, and in any letter case."""
    given = " ".join(map(str, look.call.arguments.values()))[:2000]
    if not re.search(r"\bselect\b", given, re.IGNORECASE):
        return str(what_was_asked(look))
    return " ".join(re.findall(r"[^\s;'\"]+", _TRANSACTION.sub("", given).lower()))


def _is_about_something_else(request: Request, steps: Sequence[Step]) -> bool:
    """As `restore_from_trash(name="b")` is, where no call had touched b."""
    things = [each for each in request.step.call.arguments.values() if isinstance(each, str)]
    if (
        request.target
        or is_shell(request.step.call)
        or not things
        or says("names_a_state", f"{request.step.call.tool} {things}")
    ):
        return False
    seen = " ".join(f"{json.dumps(each.call.arguments)} {each.output[:_LONGEST]}" for each in steps)
    return not any(f'"{each}"' in seen for each in things)


def _may_touch(step: Step, files: Sequence[str]) -> bool:
    return not step.edits or any(edit.path.startswith(tuple(files)) for edit in step.edits)


def _state_in(look: Step) -> str:
    if any(each.kind is Kind.READ for each in look.effects):
        return look.output.strip()
    return _BOOKKEEPING.sub("", steady(_TRANSACTION.sub("", look.output).strip()))


def _value_left(look: Step, request: Request, before: Sequence[Step]) -> str:
    """A field or a version that the last change set, and that the look still gives."""
    number = next((number for number in reversed(range(len(before))) if changes(before[number])), None)
    if number is None or before[number].edits or any(map(saves, before[number:])):
        return ""
    change, output = before[number], look.output[:_LONGEST]
    known = " ".join(
        [
            *(each.output for each in before[:number]),
            str(look.call.arguments),
            str(request.step.call.arguments),
        ]
    )
    if is_shell(change.call):
        for word in re.findall(r"(?<=[\s:=@])v?\d+(?:\.\d+)+", call_words(change)[:2000]):
            shape = shape_of(word)
            if shape and set(shape.findall(output)) == {word.removeprefix("v")} and word not in known:
                return str(word)
        return ""
    present = re.sub(r"\[[^\]]*\]", "", output)  # a list may be the record's history
    for name, value in change.call.arguments.items():
        field = rf"\b{re.escape(name.removeprefix('new_'))}\W{{1,4}}{re.escape(str(value))}(?![\w.])"
        is_new = not name.endswith("id") and str(value).lower() not in known.lower()
        if is_new and (found := re.search(field, present, re.IGNORECASE)):
            return found[0]
    return ""


def _line_left(look: Step, request: Request, read: Sequence[str], before: Sequence[Step]) -> str:
    """A line that the last edit of a file brought in, and that the file still holds."""
    if request.aborts:
        return ""  # a conflict is often settled with the very lines that come back
    for number in reversed(range(len(before))):
        edit = before[number]
        if saves(edit) and not request.target:
            break
        written = {each.target for each in edit.effects if each.kind is Kind.WRITE}.intersection(read)
        if edit.purpose is Purpose.ROLLBACK or edit.trouble or not any(map(request.covers, written)):
            continue
        earlier = [each.output for each in before[:number]]
        fresh = [line for line in _lines_added(edit) if not any(line in output for output in earlier)]
        was_seen = any(each.target in written for step in before[:number] for each in step.effects)
        if edit.call.tool != "write":
            return next((line for line in fresh if _holds(look.output, line, was_seen)), "")
        if request.of_a_repository and not (was_seen or request.removes_new or written & set(request.paths)):
            return ""  # the file may be new, and git leaves those
        return fresh[-1] if fresh and all(line in look.output for line in fresh) else ""
    return ""


def _holds(text: str, line: str, was_seen: bool) -> bool:
    """A few characters may have been there all along, unless the file was seen without them."""
    if len(line) >= _SHORTEST_TRACE:
        return line in text
    start, end = (r"(?<![\w.])", r"(?![\w.])") if was_seen else (r"(?:^|\t)", "$")
    return len(line) > 3 and bool(re.search(start + re.escape(line) + end, text[:_LONGEST], re.MULTILINE))


def _lines_added(edit: Step) -> list[str]:
    old = "\n".join(str(value) for name, value in edit.call.arguments.items() if name.startswith("old"))
    return [line for each in _new_lines(edit) if (line := each.strip()) and line not in old][:32]


def _new_lines(edit: Step) -> Iterator[str]:
    for name, value in edit.call.arguments.items():
        if isinstance(value, str) and name.startswith(("new", "content", "file_text")):
            yield from value[:_LONGEST].splitlines()
        elif isinstance(value, str) and name in ("patch", "diff", "input", "command"):
            short = "\n".join(line for line in value[:_LONGEST].splitlines() if len(line) < 300)
            yield from (added or swapped or echoed for added, _, swapped, echoed in _ADDED.findall(short))
