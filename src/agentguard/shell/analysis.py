"""Shell text in, effects out.

The text is interpreted, not matched: a deny list of strings misses `git -C . reset --hard`, and stops a
commit message that mentions it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentguard.shell import holes, syntax
from agentguard.shell.effects import Effect, Kind, Site, Tag
from agentguard.shell.interpreter import Walker
from agentguard.shell.limits import MAX_DEPTH, MAX_TEXT, AnalysisError
from agentguard.shell.parser import parse
from agentguard.shell.paths import resolve
from agentguard.shell.process import Process
from agentguard.shell.programs import Catalog
from agentguard.shell.state import Record, Shell

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LONGEST_OUTLINE = 40  # lines


def analyse(text: str, site: Site, catalog: Catalog) -> tuple[Effect, ...]:
    """The effects in the order in which they would happen. What cannot be understood is `unknown`."""
    records: list[Record] = []

    def run(process: Process) -> None:
        _check(text)
        record = process.shell.record
        record.straight = bool(records)
        records.append(record)
        if holes.CREDENTIAL in process.interpreter.text(text, process.shell, None, False):
            _note_printed_credential(record)

    effects = observe("bash", run, site, catalog)
    if records and records[0].doubted and any("${" in "".join((each.target, *each.args)) for each in effects):
        # A hole must not hide the likely value, as in `test && flag=--force; git push $flag`.
        seen = set(effects)
        effects += tuple(each for each in observe("bash", run, site, catalog) if each not in seen)
    return effects


def observe(name: str, act: Callable[[Process], None], site: Site, catalog: Catalog) -> tuple[Effect, ...]:
    """The effects of what `act` does with a process of that name, within the limits."""
    record = Record(site, catalog)
    try:
        with _bounded_nesting():
            act(Process(name, (), Shell(record, resolve(".", site)), Walker()))
    except AnalysisError as error:
        record.effects.append(Effect(Kind.UNKNOWN, name, target=str(error)))
    return tuple(record.effects)


def outline(text: str) -> list[str]:
    """The parse, as indented lines."""
    try:
        with _bounded_nesting():
            _check(text)
            script, complete = parse(text, Record(Site("", "", ""), Catalog(())).charge)
            lines = list(syntax.lines(script))
    except AnalysisError as error:
        return [f"not parsed: {error}"]
    if len(lines) > _LONGEST_OUTLINE:
        lines[_LONGEST_OUTLINE:] = [f"... and {len(lines) - _LONGEST_OUTLINE:,} more lines"]
    return lines + ([] if complete else ["not all of it is valid shell syntax"])


def _check(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise AnalysisError(f"more than {MAX_TEXT:,} characters")
    if _NOT_TEXT.search(text):
        raise AnalysisError("a NUL, or another character that is not text")


@contextmanager
def _bounded_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:  # each sort of nesting is bounded, but their sum is not
        raise AnalysisError(f"nested more than {MAX_DEPTH} levels deep") from None


def _note_printed_credential(record: Record) -> None:
    """A credential may pass from one program to another. It is read only if the agent gets to see it."""
    programs = [effect for effect in record.effects if effect.kind is Kind.EXEC]
    sources = [effect for effect in programs if Tag.SECRET in effect.tags] or programs or [Effect(Kind.EXEC)]
    source = sources[-1]
    record.add(
        Effect(Kind.READ, source.program, source.action, source.args, tags=("secret",), via=source.via)
    )
