"""Runs commands with --json, as a script would, and notes the exit code and the fields of each.

A tour is kept with what it noted, so later releases run that release's script. As a program this takes the
lines and the ids on standard input, and runs all of them in one process, which saves a second a command.
"""

import json
import re
import shlex
import subprocess
import sys

from click.testing import CliRunner

from agentguard.cli.main import main
from scripts.surface import ROOT

_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}


def take(lines, ids, stack, folder):
    env = {name: value for name, value in stack.env.items() if name != "CLAUDE_CONFIG_DIR"}  # the developer's
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        input=json.dumps([list(lines), ids]),
        env=env | {"PYTHONPATH": str(ROOT)},
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def fields_of(values, path="", found=None):
    """Each path, such as `root.event_id` or `evidence[]`, with the types that were seen there."""
    found = {} if found is None else found
    for value in values:
        kind = (
            "time" if isinstance(value, str) and _TIME.fullmatch(value) else _TYPES.get(type(value), "null")
        )
        found[path] = sorted({kind, *found.get(path, ())})
        if kind == "list":
            fields_of(value, f"{path}[]", found)
        elif kind == "object":
            for name, each in value.items():
                fields_of([each], f"{path}.{name}", found)
    return found


def broken(old, new):
    for line, was in old.items():
        now = new[line]
        if now["exit"] != was["exit"]:
            yield f"{line}: exits {now['exit']}, and no longer {was['exit']}. {now.get('error', '')}".strip()
            continue
        for path, types in was["fields"].items():
            if path not in now["fields"]:
                if not _in_an_empty_list(path, now["fields"]):
                    yield f"{line}: {path or 'its output'} is gone"
            elif types != ["null"] and not set(types) - {"null"} <= set(now["fields"][path]) <= set(types):
                yield f"{line}: {path} is {' or '.join(now['fields'][path])}, and was {' or '.join(types)}"


def _in_an_empty_list(path, fields):
    """What a diagnosis or a search finds may change, and nothing can be said of what it did not find."""
    lists = (path[: each.start()] for each in re.finditer(r"\[\]", path))
    return any("list" in fields.get(each, ()) and f"{each}[]" not in fields for each in lists)


def _run(line, ids):
    """`COMMAND -> NAME` keeps the id that the command prints, for later lines to use as {NAME}."""
    command, _, name = line.partition(" -> ")
    result = CliRunner().invoke(
        main, [*shlex.split(command.format_map(ids)), "--json"], catch_exceptions=False
    )
    values = [json.loads(each) for each in result.stdout.splitlines()]
    if name:
        ids[name] = values[0]["id"] if values else "unknown"
    error = {} if values else {"error": result.stderr}
    return {"exit": result.exit_code, "fields": fields_of(values)} | error


if __name__ == "__main__":
    script, known = json.load(sys.stdin)
    json.dump({line: _run(line, known) for line in script}, sys.stdout)
