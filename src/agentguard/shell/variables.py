"""What an assignment changes, and for how long."""

from agentguard.shell.state import Shell
from agentguard.shell.syntax import Assignment


def assign(shell: Shell, assignment: Assignment, values: list[str]) -> None:
    """A plain variable is the first item of an array. An item whose place is not known goes last."""
    name, index = assignment.name, assignment.index or "0"
    known = name in shell.variables or not assignment.appends
    before = shell.variables.get(name, []) if known else shell.lookup(name)
    if assignment.array:
        values = before + values if assignment.appends else values
    else:
        at = int(index) if index.isdecimal() and len(index) < 6 else len(before)
        kept = "".join(before[at : at + 1]) if assignment.appends else ""
        values = [*before[:at], kept + values[0], *before[at + 1 :]]
    shell.record.charge(sum(map(len, values)) * assignment.appends + len(values))
    shell.variables[name] = values
