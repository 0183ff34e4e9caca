"""Follows the tutorial's `console` blocks on a real stack, and holds what they print against the page."""

import re
import subprocess
import time
from pathlib import Path

import pytest

from tests.docs.pages import ROOT, blocks, session

_ID = re.compile(r"\b((?:req|run|plan)_[0-9a-f]{4})[0-9a-f]*")
_MAY_BE_REPEATED = "agentguard approvals"  # the page says that a plan takes a moment to appear
_PATIENCE_SECONDS = 120


def pattern_of(shown):
    """`...` alone is any lines, and within a line any text. An id is any id, and the same one each time."""
    named = set()

    def group(found):
        name, known = found[1], found[1] in named
        named.add(name)
        return f"(?P={name})" if known else f"(?P<{name}>{name.split('_')[0]}_[0-9a-f]{{20}})"

    def line(text):
        if text == "...":
            return r"(?:.*\n)*?"
        return _ID.sub(group, ".*".join(map(re.escape, text.split("...")))) + r"\n"

    return "".join(map(line, shown.splitlines()))


class Reader:
    """Types each command into a shell, with the ids that earlier commands printed."""

    def __init__(self, env):
        self.env, self.folder, self.ids = env | {"COLUMNS": "110"}, ROOT, {}
        self._last_folder = Path(env["HOME"], ".last-folder")

    def save(self, text):
        (self.folder / text.splitlines()[0].removeprefix("# ")).write_text(text)

    def follow(self, command, shown):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            done = self._type(_ID.sub(lambda found: self.ids[found[1]], command))
            matched = re.fullmatch(pattern_of(shown), done.stdout)
            if matched or command != _MAY_BE_REPEATED or time.monotonic() > deadline:
                break
            time.sleep(2)
        assert matched, f"$ {command}\n{done.stdout}\nThe page shows:\n{shown}"
        assert done.returncode == (1 if command.endswith("# exits 1") else 0), f"$ {command}\n{done.stdout}"
        for name, real in matched.groupdict().items():
            assert self.ids.setdefault(name, real) == real

    def _type(self, command):
        done = subprocess.run(
            ["bash", "-c", f"trap 'pwd > {self._last_folder}' EXIT\n{command}"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.folder = Path(self._last_folder.read_text().strip())
        return done


def test_the_tutorial_goes_as_it_says(temporary_stack):
    with temporary_stack() as stack:
        reader = Reader(stack.env)
        for block in blocks("docs/tutorial.md", "console", "yaml"):
            if block.language == "yaml":
                reader.save(block.text)
            else:
                for command, shown in session(block):
                    reader.follow(command, shown)
        assert "def discounted" in (reader.folder / "prices.py").read_text()
        assert stack.cli("status").returncode != 0


@pytest.mark.parametrize("printed", ["deny x\n", "allow x\nmore\n", "allow\n", ""])
def test_other_output_is_noticed(printed):
    assert not re.fullmatch(pattern_of("...\nallow ...\n"), printed)
