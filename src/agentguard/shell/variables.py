"""What an assignment changes, and for how long."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from agentguard.shell import holes
from agentguard.shell.state import Shell
from agentguard.shell.syntax import Assignment


def assign(shell: Shell, assignment: Assignment, values: list[str]) -> None:
    """A plain variable is the first item of an array. An item whose place is not known goes last."""
    name, index = assignment.name, assignment.index or "0"
    known = name in shell.variables or not assignment.appends
    before = shell.variables.get(name, []) if known else shell.lookup(name)
    if assignment.array:
        values = before + values if assignment.appends else values
    elif assignment.index and not shell.record.loose.isdisjoint(before):
        values = [holes.OUTPUT + holes.taints("".join(before + values))]
        shell.record.loose.update(values)
    else:
        at = int(index) if index.isdecimal() and len(index) < 6 else len(before)
        kept = "".join(before[at : at + 1]) if assignment.appends else ""
        values = [*before[:at], kept + values[0], *before[at + 1 :]]
    shell.record.charge(sum(map(len, values)) * assignment.appends + len(values))
    shell.variables[name] = values


def declare(shell: Shell, argv: Sequence[str], assigned: Sequence[str]) -> set[str]:
    """Gives names their scope, before any is given its value. Returns the new locals that get none."""
    flags = "".join(word for word in argv if word.startswith("-"))
    bare = [word for word in argv[1:] if word.isidentifier()]
    if argv[0] == "export" or "x" in flags:
        shell.exported |= {*assigned, *bare}
    if not (shell.calling and argv[0] in ("local", "declare", "typeset") and set(flags).isdisjoint("gpfF")):
        return set()
    new = {*assigned, *bare} - shell.shadowed.keys()
    shell.shadowed.update({name: shell.variables.get(name) for name in new})
    return new - set(assigned)


@contextmanager
def for_one_command(shell: Shell, names: Sequence[str]) -> Iterator[None]:
    """As in `NAME=value command`."""
    before, added = {name: shell.variables.get(name) for name in names}, set(names) - shell.exported
    shell.exported |= added
    yield
    shell.exported -= added
    _restore(shell, before)


@contextmanager
def in_function(shell: Shell, argv: Sequence[str]) -> Iterator[None]:
    outer = shell.positional, shell.calling, shell.shadowed
    shell.positional, shell.calling, shell.shadowed = list(argv[1:]), (*shell.calling, argv[0]), {}
    returned, shell.record.returned = shell.record.returned, []
    yield
    shell.rejoin(shell.record.returned)
    shell.record.returned = returned
    _restore(shell, shell.shadowed)
    shell.positional, shell.calling, shell.shadowed = outer


def start_anew(shell: Shell) -> None:
    """A new shell gets only what was exported, which any variable may have been before the call."""
    if shell.remote:  # only the wrapper has set any
        return
    shell.variables.pop("IFS", None)
    for name, values in shell.variables.items():
        if name.isidentifier() and (name not in shell.exported or len(values) > 1):
            shell.variables[name] = [holes.hole(name) + holes.taints("".join(values))]
    shell.functions = {name: body for name, body in shell.functions.items() if name in shell.exported}
    shell.shadowed = {}


def _restore(shell: Shell, before: Mapping[str, list[str] | None]) -> None:
    for name, values in before.items():
        if values is None:
            shell.variables.pop(name, None)
        else:
            shell.variables[name] = values
