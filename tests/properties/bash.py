"""Runs scripts in real bash, in the sandbox, and holds what ran against what the analysis saw."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from agentguard.sandbox.bubblewrap.cell import cell
from agentguard.sandbox.bubblewrap.program import find_bubblewrap
from agentguard.sandbox.bubblewrap.view import view_of
from agentguard.sandbox.contract import Limits
from agentguard.shell.analysis import analyse
from agentguard.shell.effects import Kind, Site
from agentguard.shell.programs import Catalog

SITE = Site("/workspace", "/workspace/start", "/workspace/home")
# All that is on the PATH. Each records its arguments. A wrapper's stand-in then starts another of them.
RECORDERS = {"rec": "", "fail": "exit 1"}
WRAPPERS = {
    "nohup": 'exec "$@"',
    "nice": 'shift 2; exec "$@"',
    "timeout": 'shift; exec "$@"',
    "env": 'case $1 in *=*) export "$1"; shift; esac; exec "$@"',
    "xargs": 'read -r line; exec "$@" $line',
    "bash": 'exec "$REAL_BASH" "$@"',
}
_RECORD = """printf '%s\\0' "$#" "${0##*/}" "$PWD" "$@" >> "$CALLS"\n"""
_EACH = """
for script in /workspace/scripts/*; do
  rm -rf start left right; mkdir start left right; : > "$script.calls"
  # Taking its output waits for all that it has started.
  output=$(cd start; env -i PATH=/workspace/bin HOME=/workspace/home LANG=C.UTF-8 REAL_BASH="$BASH" \\
    CALLS="$script.calls" "$BASH" -c "$(< "$script")" 2>&1) || :
done
"""
_HOLE = re.compile(r"\$\{[^}]*\}|\?\*")


@dataclass(frozen=True)
class Call:
    program: str
    folder: str
    args: tuple[str, ...]


class Sight(StrEnum):
    EXACT = "exact"
    IN_PART = "in part"  # an argument or the folder was given as not known
    UNKNOWN = "unknown"
    MISSED = "missed"


async def calls_of(scripts):
    view = view_of(Path(SITE.workspace), 2**26)
    async with cell(find_bubblewrap(), view, _EACH, Limits(seconds=240, processes=128)) as sandbox:
        programs, folder = sandbox.workspace / "bin", sandbox.workspace / "scripts"
        programs.mkdir()
        folder.mkdir()
        for name, rest in (RECORDERS | WRAPPERS).items():
            # Only bash hands an exported function on.
            (programs / name).write_text(f"#!/bin/{'bash' if name == 'bash' else 'sh'}\n{_RECORD}{rest}\n")
            (programs / name).chmod(0o755)
        for number, script in enumerate(scripts):
            (folder / str(number)).write_text(script)
        end = await sandbox.run()
        assert end.exit_code == 0, end
        return [list(_read(folder / f"{number}.calls")) for number in range(len(scripts))]


def _read(path):
    words = iter(path.read_text().split("\0")[:-1])
    for count in words:
        yield Call(next(words), next(words), tuple(next(words) for _ in range(int(count))))


def sights(script, calls):
    """Of each call of a recorder. The analysis peels wrappers off, so what counts is what they start."""
    effects = analyse(script, SITE, Catalog.built_in())
    seen = [Call(each.program, each.target, each.args) for each in effects if each.kind is Kind.EXEC]
    otherwise = Sight.UNKNOWN if any(each.kind is Kind.UNKNOWN for each in effects) else Sight.MISSED

    def sight(call):
        if call in seen:
            return Sight.EXACT
        return Sight.IN_PART if any(_allows(each, call) for each in seen) else otherwise

    return {call: sight(call) for call in calls if call.program in RECORDERS}


def _allows(seen, call):
    """From a hole to the end of its word is any text, and any number of words."""
    pattern = ""
    for word in seen.args:
        start, *unknown = _HOLE.split(word, maxsplit=1)
        pattern += "(?:\0.*)?" if unknown and not start else "\0" + re.escape(start) + ".*" * bool(unknown)
    return (
        seen.program == call.program
        and (seen.folder == call.folder or _HOLE.search(seen.folder))
        and re.fullmatch(pattern, "".join("\0" + word for word in call.args), re.DOTALL)
    )
