"""Commands that change the shell itself, or whose output can be worked out."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator

from agentguard.shell import holes
from agentguard.shell.effects import Kind
from agentguard.shell.languages import run_script
from agentguard.shell.process import Interpreter, Process
from agentguard.shell.state import Shell
from agentguard.shell.words import set_by_arithmetic, unescape

Builtin = Callable[[Process], str]
BUILTINS: dict[str, Builtin] = {}

_FORMAT = re.compile(r"%(?:%|[-+ #\d.]*[a-zA-Z])")
_STACK = " folders"  # where `pushd` keeps its stack: no real variable has this name


def _builtin(*names: str, runs: bool = True) -> Callable[[Builtin], Builtin]:
    def register(function: Builtin) -> Builtin:
        def run(process: Process) -> str:
            process.runs()
            return function(process)

        BUILTINS.update(dict.fromkeys(names, run if runs else function))
        return function

    return register


def _operands(process: Process) -> list[str]:
    return [word for word in process.args if word == "-" or not word.startswith("-")]


@_builtin("cd", "pushd", "popd")
def _change_folder(process: Process) -> str:
    shell, operands = process.shell, _operands(process)
    stack = shell.variables.get(_STACK, [])
    if process.name == "popd":
        destination, shell.variables[_STACK] = stack[-1] if stack else shell.cwd, stack[:-1]
    elif operands in ([], ["-"]):
        destination = shell.lookup("OLDPWD" if operands else "HOME")[0]
    else:
        destination = operands[0] or "."
    if process.name == "pushd":
        shell.variables[_STACK] = [*stack, shell.cwd]
    shell.variables["OLDPWD"], shell.cwd = [shell.cwd], shell.path(destination)
    return ""


@_builtin("set")
def _set(process: Process) -> str:
    shell, words = process.shell, list(process.args)
    for at, (before, word) in enumerate(zip(["", *words], words, strict=False)):
        if word == "--" or not (word.startswith(("-", "+")) or before.endswith("o")):
            words, shell.positional = words[:at], words[at + (word == "--") :]
            break
    for flags, following in zip(words, [*words[1:], ""], strict=False):
        named = {"errexit"} if "e" in flags else set()
        named |= {following} if flags.endswith("o") else set()
        if flags.startswith(("-", "+")):
            shell.options = shell.options | named if flags[0] == "-" else shell.options - named
    return "" if process.args else holes.ENVIRONMENT


@_builtin("export", "declare", "typeset", "local", "readonly")
def _declare(process: Process) -> str:
    for name, equals, value in (word.partition("=") for word in _operands(process)):
        if equals:
            process.shell.variables[name] = [value]
    return holes.ENVIRONMENT if "-p" in process.args else ""


@_builtin("alias")
def _alias(process: Process) -> str:
    process.shell.record.aliases |= {word.partition("=")[0] for word in process.args if "=" in word}
    return ""


@_builtin("let")
def _let(process: Process) -> str:
    process.shell.variables |= {name: [holes.ANY_NAME] for name in set_by_arithmetic(" ".join(process.args))}
    return ""


@_builtin("unset")
def _unset(process: Process) -> str:
    process.shell.variables |= {name: [] for name in _operands(process)}
    return ""


@_builtin("shift")
def _shift(process: Process) -> str:
    shell = process.shell
    words = shell.positional or []
    shell.positional = words[1:] if words and not (process.args or words[0] in shell.record.loose) else None
    return ""


@_builtin("read", "mapfile", "readarray")
def _read(process: Process) -> str:
    names = [word for word in process.args if word.isidentifier()] or ["REPLY"]
    shell, text = process.shell, holes.OUTPUT if process.stdin is None else process.stdin
    lines = text.splitlines()
    if len(names) > 1 or text in shell.record.begun:
        lines = [holes.OUTPUT + holes.taints(text)]
    elif process.name == "read":
        lines = ["".join(lines[:1]).strip("".join(set(shell.separators) & set(" \t")))]
    shell.record.begun.add(text)
    shell.variables |= dict.fromkeys(names, lines)
    return ""


@_builtin("exit", "return")
def _exit(process: Process) -> str:
    process.shell.record.exited |= list(process.args) in ([], ["0"])
    if process.name == "return":
        process.shell.record.returned.append(process.shell.fork())
    return ""


@_builtin("break", "continue")
def _break(process: Process) -> str:
    process.shell.record.broken.append(process.shell.fork())
    return ""


@_builtin("eval", runs=False)
def _eval(process: Process) -> str:
    shell, via = process.shell, process.shell.via
    shell.via = (*via, "eval")
    output = process.interpreter.text(" ".join(process.args), shell, process.stdin, process.masked)
    shell.via = via
    return output


@_builtin("trap")
def _trap(process: Process) -> str:
    code = _operands(process)[:-1][:1]
    if not code or code == ["-"]:
        return ""
    process.shell.traps += (code[0],)
    return process.interpreter.text(code[0], _in_trap(process.shell), None, True)


def spring_traps(shell: Shell, interpreter: Interpreter) -> None:
    """A trap may run after any command, and finds the variables, functions and folder of that time."""
    inner = _in_trap(shell)
    now = inner.cwd, dict(inner.variables), dict(inner.functions), inner.positional
    if now != shell.trapped:
        shell.trapped = now
        for code in shell.traps:
            with shell.record.again():
                interpreter.text(code, inner.fork(), None, True)


def _in_trap(shell: Shell) -> Shell:
    inner = shell.wrapped("trap")
    inner.shadowed = {}
    return inner


@_builtin("source", ".")
def _source(process: Process) -> str:
    shell = process.shell
    path = shell.path(process.args[0]) if process.args else ""
    content = process.stdin if path == "/dev/stdin" else shell.record.files.get(path)
    if content and holes.is_opaque(content) and not path.startswith("/dev/"):
        return ""
    return run_script(process, content, shell) or ""


@_builtin("echo")
def _echo(process: Process) -> str:
    words, flags = list(process.args), ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


@_builtin("printf")
def _printf(process: Process) -> str:
    words = [word for word in process.args if word != "--"]
    if words[:1] == ["-v"] and len(words) > 2:
        process.shell.variables[words[1]] = ["".join(_formatted(process, words[2], words[3:]))]
        return ""
    return "".join(_formatted(process, words[0], words[1:])) if words else ""


def _formatted(process: Process, template: str, values: list[str]) -> Iterator[str]:
    waiting = values[::-1]
    while True:
        before = len(waiting)
        process.shell.record.charge(4 * len(template))
        yield _FORMAT.sub(lambda m: "%" if m[0] == "%%" else _converted(m[0], waiting), unescape(template))
        if len(waiting) in (0, before):
            return


def _converted(conversion: str, waiting: list[str]) -> str:
    value = waiting.pop() if waiting else ""
    if conversion == "%q":
        return shlex.quote(value)
    if conversion in ("%s", "%b"):
        return value if conversion == "%s" else unescape(value)
    return holes.OUTPUT + holes.taints(value) if conversion[-1] in "sbqc" else holes.ANY_NAME


@_builtin("printenv")
def _printenv(process: Process) -> str:
    names = _operands(process)
    return "\n".join(process.shell.lookup(name)[0] for name in names) if names else holes.ENVIRONMENT


@_builtin("pwd")
def _pwd(process: Process) -> str:
    return process.shell.cwd + "\n"


@_builtin("dirname", "basename", "realpath", "readlink", "which")
def _path_arithmetic(process: Process) -> str:
    word, suffix, *_ = [*_operands(process), "", ""]
    if holes.OPEN in word or not word:
        return holes.OUTPUT + holes.taints(word)
    answers = {
        "dirname": posixpath.dirname(word.rstrip("/") or "/") or ".",
        "basename": posixpath.basename(word.rstrip("/")).removesuffix(suffix),
        "which": f"{holes.OUTPUT}/{word}",
    }
    return answers.get(process.name, process.shell.path(word)) + "\n"


@_builtin("mktemp")
def _mktemp(process: Process) -> str:
    words = list(process.args)
    template = next((word for word in words if "XXX" in word), "")
    folder = (
        process.shell.lookup("TMPDIR")[0] if not template or "-t" in words or "--tmpdir" in words else "."
    )
    if "-p" in words[:-1]:
        folder = words[words.index("-p") + 1]
    path = process.shell.path(
        posixpath.join(folder, template or f"tmp.{len(process.shell.record.files):X>10}")
    )
    process.touches(Kind.WRITE, path, ["create"])
    return path + "\n"
