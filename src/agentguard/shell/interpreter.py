"""Walk a script as a shell would, without running anything. Each step returns what it would print."""

import re
from collections.abc import Sequence
from contextlib import nullcontext

from agentguard.shell import holes, syntax
from agentguard.shell.builtins import BUILTINS, spring_traps
from agentguard.shell.effects import Kind, Tag
from agentguard.shell.expansion import expand, has_braces, joined
from agentguard.shell.invocation import invoke
from agentguard.shell.limits import MAX_WORDS, AnalysisError
from agentguard.shell.loops import turns
from agentguard.shell.parser import parse
from agentguard.shell.paths import is_glob
from agentguard.shell.process import Process
from agentguard.shell.state import Shell
from agentguard.shell.status import succeeds, whose_status_matters
from agentguard.shell.variables import assign, declare, for_one_command, in_function

_DECLARATIONS = {"export", "declare", "typeset", "local", "readonly"}
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/(.+)")


class Walker:
    """`masked` says that the call may exit 0 whatever becomes of the part being walked."""

    def text(self, text: str, shell: Shell, stdin: str | None, masked: bool) -> str:
        shell.record.charge(len(text))
        script, complete = parse(text, shell.record.charge)
        output = self._script(script, shell, stdin, masked)
        if not complete:
            shell.unknown("text that is not valid shell syntax")
        return output

    def command(self, argv: Sequence[str], shell: Shell, stdin: str | None, masked: bool) -> str:
        if len(argv) > MAX_WORDS:
            raise AnalysisError(f"more than {MAX_WORDS:,} words in one command")
        if not argv:
            return ""
        with shell.record:
            process = Process(_base_name(argv[0]), argv[1:], shell, self, stdin, masked)
            if builtin := BUILTINS.get(process.name):
                return builtin(process)
            return invoke(process, argv[0])

    def _script(self, script: syntax.Script, shell: Shell, stdin: str | None, masked: bool) -> str:
        outputs = []
        skipped: list[Shell] = []  # as it was before each part of an `&&` or `||` list that need not run
        joint = ";"
        for pipeline, matters, matters_with_errexit in zip(
            script, *whose_status_matters(script), strict=True
        ):
            hidden = masked or not (matters or (matters_with_errexit and "errexit" in shell.options))
            outputs.append(
                self._pipeline(pipeline, shell.fork() if pipeline.then == "&" else shell, stdin, hidden)
            )
            shell.record.charge(len(outputs[-1]))
            if pipeline.then != joint:
                shell.rejoin(skipped)
                skipped, joint = [], pipeline.then
            if joint == "||" or (joint == "&&" and not succeeds(pipeline)):
                skipped.append(shell.fork())
            if shell.traps:
                spring_traps(shell, self)
        return "".join(outputs)

    def _pipeline(self, pipeline: syntax.Pipeline, shell: Shell, stdin: str | None, masked: bool) -> str:
        *first, last = pipeline.stages
        for stage in first:
            stdin = self._stage(stage, shell.fork(), stdin, masked or "pipefail" not in shell.options)
            shell.record.begun.discard(stdin)
        return self._stage(last, shell.fork() if first else shell, stdin, masked)

    def _stage(self, stage: syntax.Stage, shell: Shell, stdin: str | None, masked: bool) -> str:
        command = stage.command
        before = len(shell.record.effects)
        argv = self._words(command.words, shell) if isinstance(command, syntax.Simple) else []
        if len(argv) == 2 and argv[0] == "export" and "=" not in argv[1]:
            shell.record.excuse_reads(since=before)  # `export $(cat .env)` is `source .env` by another name
        if not stage.redirects:
            return self._run(command, argv, shell, stdin, masked)
        owner = Process(_base_name(argv[0]) if argv else "", argv[1:], shell, self, stdin)
        sinks = [sink for redirect in stage.redirects for sink in self._redirect(redirect, owner)]
        if owner.stdin is not stdin:
            shell.record.begun.discard(owner.stdin or "")
        output = self._run(command, argv, shell, owner.stdin, masked)
        for sink in sinks:
            self._pour(output, sink, owner)
        return "" if sinks else output

    def _redirect(self, redirect: syntax.Redirect, owner: Process) -> list[str]:
        """Opens the file, and returns it if the output goes there."""
        word, operator = joined(redirect.word, owner.shell, self._substitute), redirect.operator
        if operator == "<<":
            owner.stdin = word
        elif operator.endswith(("&", "-")) and (word.isdecimal() or word in ("", "-")):
            pass  # one descriptor is joined to another, or closed
        elif operator[0] == "<":
            if not _SOCKET.match(word):
                owner.touches(Kind.READ, word)
            owner.stdin = owner.read.pop() if owner.read else holes.DOWNLOAD
        else:
            if not _SOCKET.match(word):
                owner.touches(Kind.WRITE, word, ["append"] * operator.endswith(">>"), content="")
            if redirect.descriptor in ("", "1") and word not in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
                return [owner.shell.path(word)]
        return []

    def _pour(self, output: str, sink: str, owner: Process) -> None:
        files = owner.shell.record.files
        if socket := _SOCKET.match(sink):
            tags = [Tag.OUTBOUND, *["remote-shell"] * owner.name.endswith("sh")]
            owner.connects(f"{socket[1]}:{socket[2]}", tags, output)
        elif sink in files:
            files[sink] += output
            if holes.SECRET in output and holes.CREDENTIAL in output:
                owner.emit(Kind.READ, tags=[Tag.SECRET])

    def _run(
        self, command: syntax.Command, argv: list[str], shell: Shell, stdin: str | None, masked: bool
    ) -> str:
        if isinstance(command, syntax.Simple):
            return self._simple(command, argv, shell, stdin, masked)
        with shell.record:
            match command:
                case syntax.Group(body, subshell):
                    return self._script(body, shell.fork() if subshell else shell, stdin, masked)
                case syntax.Loop() | syntax.Choice("while"):
                    broken, shell.record.broken = shell.record.broken, []
                    output = self._loop(command, shell, stdin, masked)
                    shell.record.broken = broken
                    return output
                case syntax.Choice():
                    return self._choice(command, shell, stdin)
                case syntax.Function(name, body):
                    shell.functions[name] = body
                    return ""

    def _simple(
        self, command: syntax.Simple, argv: list[str], shell: Shell, stdin: str | None, masked: bool
    ) -> str:
        names = [assignment.name for assignment in command.assignments]
        declares = bool(argv) and argv[0] in _DECLARATIONS
        empty = declare(shell, argv, names) if declares else ()
        with for_one_command(shell, names) if names and argv and not declares else nullcontext():
            for assignment in command.assignments:
                self._assign(assignment, shell, declares)
            shell.variables |= {name: [] for name in empty}
            return self._call(argv, shell, stdin, masked)

    def _call(self, argv: list[str], shell: Shell, stdin: str | None, masked: bool) -> str:
        if argv and argv[0] in shell.record.aliases:  # whether bash expands it depends on how it was started
            shell.unknown("an alias", argv[0])
        if argv[1:] and argv[0] == "time" and argv[1] in shell.functions:
            argv = argv[1:]
        if not argv or argv[0] not in shell.functions:
            return self.command(argv, shell, stdin, masked)
        if argv[0] in shell.calling:
            shell.unknown("a function that calls itself", argv[0])
            return holes.OUTPUT
        with in_function(shell, argv):
            return self._script(shell.functions[argv[0]], shell, stdin, masked)

    def _assign(self, assignment: syntax.Assignment, shell: Shell, declared: bool) -> None:
        if assignment.array:
            values = self._words(assignment.words, shell)
        else:
            values = ["".join(joined(word, shell, self._substitute) for word in assignment.words)]
            if declared and any(map(has_braces, assignment.words)):  # each choice is assigned in turn
                values = [holes.OUTPUT + holes.taints(values[0])]
        assign(shell, assignment, values)

    def _loop(self, loop: syntax.Loop | syntax.Choice, shell: Shell, stdin: str | None, masked: bool) -> str:
        if isinstance(loop, syntax.Choice):
            lines = stdin.splitlines() if stdin else [stdin]  # as in `... | while read name`
            output = turns(shell, lines, lambda line: self._choice(loop, shell, line), counted=False)
            if stdin:
                with shell.record.again():  # the test that ends it finds no more input
                    self._script(loop.arms[0][0], ended := shell.fork(), "", masked=True)
                shell.rejoin([ended])
            return output
        values = self._words(loop.words, shell)
        masked = masked or (len(values) > 1 and "errexit" not in shell.options)

        def turn(value: str) -> str:
            shell.variables[loop.variable] = [value]
            with shell.record:
                return self._script(loop.body, shell, stdin, masked)

        return turns(shell, values, turn, counted=not any(holes.OPEN in v or is_glob(v) for v in values))

    def _choice(self, choice: syntax.Choice, shell: Shell, stdin: str | None) -> str:
        outputs, outcomes = [], []
        if choice.keyword == "while":
            shell.record.begun.discard(stdin or "")
        for condition, branch in choice.arms:
            outputs.append(self._script(condition, shell, stdin, masked=True))
            outcomes.append(shell.fork())
            outputs.append(self._script(branch, outcomes[-1], stdin, masked=True))
        if choice.arms[-1][0]:  # with no `else`, no branch need run
            outcomes.append(shell.fork())
        shell.merge(outcomes)
        return "".join(outputs)

    def _words(self, words: list[syntax.Word], shell: Shell) -> list[str]:
        shell.record.charge(64 * len(words))
        return [argument for word in words for argument in expand(word, shell, self._substitute)]

    def _substitute(self, substitution: syntax.Substitution, shell: Shell) -> str:
        with shell.record:
            exited = shell.record.exited
            inner = shell if substitution.opener == "$((" else shell.fork()
            output = self._script(substitution.body, inner, _input_of(substitution), masked=True)
            shell.record.exited = exited
        if substitution.opener == "$((":
            return holes.ANY_NAME
        if substitution.opener in ("<(", ">("):
            path = f"/dev/fd/{63 + len(shell.record.files)}"
            shell.record.files[path] = output
            return path
        return output.rstrip("\n")


def _input_of(substitution: syntax.Substitution) -> str | None:
    return holes.OUTPUT if substitution.opener == ">(" else None


def _base_name(word: str) -> str:
    return holes.shown(word.rpartition("/")[2])
