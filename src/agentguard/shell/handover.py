"""One program running another: a wrapper's command, a shell's script, an interpreter's code."""

import re

from agentguard.shell import holes
from agentguard.shell.arguments import Arguments
from agentguard.shell.effects import Tag
from agentguard.shell.languages import run_code, run_script
from agentguard.shell.manual import Handover, catalog_name
from agentguard.shell.process import Process
from agentguard.shell.programs import Language
from agentguard.shell.variables import start_anew

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Handed:
    """What a wrapper or an interpreter is given to run."""

    def __init__(self, process: Process, handover: Handover, arguments: Arguments) -> None:
        self._process, self._behaviour = process, handover.match.entry.behaviour
        self._argv: list[str] = []
        self._code: str | None = None
        self._positional: list[str] | None = None
        self._stdin = process.stdin
        self._own = process.args[: handover.position]
        selector, words = handover.selector, list(process.args[handover.position :])
        if selector[0] == "-" and selector != "--":
            words[0] = arguments.values(selector)[0]
        if self._behaviour.runs is Language.COMMAND:
            self._argv = words[words[:1] == ["--"] :]
        elif selector == "input" or (selector == "script" and words[0] in ("-", "/dev/stdin")):
            self._code, self._stdin = process.stdin, None
        elif selector == "script":
            self._script(words)
        elif selector in ("all", "rest", "--"):
            self._code = " ".join(words)
        elif selector[0] == "-":
            self._code = "\n".join(arguments.values(selector))
        else:
            self._code, self._positional = words[0], words[2:]

    def _script(self, words: list[str]) -> None:
        shell = self._process.shell
        self._code, self._positional = shell.record.files.get(shell.path(words[0])), words[1:]
        if self._code is not None and holes.is_opaque(self._code):
            self._code = None
        name = catalog_name(shell.record.catalog, words[0])
        if self._code is None and ("." in name or "/" in name) and shell.record.catalog.entries(name):
            self._argv = words  # such as `manage.py`

    @property
    def replaces_it(self) -> bool:
        """A wrapper is peeled off. An interpreter of another language is the program that runs."""
        code = self._code
        in_shell = self._behaviour.runs is Language.SHELL and code is not None and not holes.is_a_file(code)
        return in_shell or bool(self._argv and not all(map(_ASSIGNMENT.fullmatch, self._argv)))

    def run(self) -> str | None:
        process = self._process
        shell = process.inner(remote=self._behaviour.remote)
        shell.disposable |= "scratch" in self._behaviour.tags
        process.masked |= Tag.MASKED in self._behaviour.tags  # it does not wait for what it starts
        if self._behaviour.runs is Language.CODE and not self._argv:
            return run_code(process, self._code, shell)
        if not self._argv:
            shell.positional, process.stdin = self._positional, self._stdin
            flags = "".join(word for word in self._own if re.fullmatch("-[a-z]+", word))
            named = {"errexit"} if "e" in flags and process.name.endswith("sh") else set()
            shell.options = frozenset(named | {"pipefail"}.intersection(self._own))
            start_anew(shell)
            return run_script(process, self._code, shell)
        argv = self._argv
        while argv and (assignment := _ASSIGNMENT.fullmatch(argv[0])):
            shell.variables[assignment[1]], argv = [assignment[2]], argv[1:]
            shell.exported |= {assignment[1]}
        if not argv:
            return None
        argv[0] = re.sub(r"(?<=\w)@[\w.^~-]+$", "", argv[0])  # as in `npx prisma@5`
        output = process.interpreter.command(argv, shell, process.stdin, process.masked)
        if process.name in ("builtin", "command", "time"):  # these start no process of their own
            process.shell.merge([shell])
        return output


def run_written(process: Process, content: str | None) -> str | None:
    """A file that the call has just written, and now runs."""
    if content is None or holes.is_opaque(content):
        return None
    shell = process.inner()
    shell.positional = list(process.args)
    start_anew(shell)
    if re.match(r"#!.*(python|node|ruby|perl)", content[:128]):
        process.runs()
        return run_code(process, content, shell) or holes.OUTPUT
    return run_script(process, content, shell)
