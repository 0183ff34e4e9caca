"""The turns of a loop, whose number may not be known."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from agentguard.shell import holes
from agentguard.shell.state import Shell

T = TypeVar("T")


def turns(shell: Shell, items: Sequence[T], turn: Callable[[T], str], *, counted: bool) -> str:
    """Unless they are `counted`, they are walked again with what they changed unknown, until that is all."""

    def walk() -> str:
        outputs = []
        for item in items:
            outputs.append(turn(item))
            if broken := shell.record.broken:
                shell.rejoin(broken)
                broken[:] = [shell.fork()]  # one stands for all, so that long loops stay cheap
        return "".join(outputs)

    before = shell.fork()
    output = walk()
    while not (counted or shell.record.straight):
        shell.record.doubted = True
        shell.merge([before, shell.fork()])
        if (shell.cwd, shell.variables, shell.positional) == (
            before.cwd,
            before.variables,
            before.positional,
        ):
            break
        before = shell.fork()
        with shell.record.again():
            output += holes.taints(walk())
    return output
