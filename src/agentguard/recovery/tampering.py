"""Whether a pass may have come from a change to the check, and not to the work.

The run's first snapshot is the reference, so it does not matter whether the agent or the plan made the
change. Reading a diff cannot tell a weakened test from a mended one, so the answer is a second tree to check.
"""

import json
import posixpath
import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from agentguard.guard.drift.prose.subjects import TESTS, names
from agentguard.plans.scope import covers
from agentguard.plans.situation import Situation
from agentguard.recovery.tree_steps import known_changes, restored
from agentguard.shell.analysis import analyse
from agentguard.shell.effects import Kind as EffectKind
from agentguard.shell.effects import Site
from agentguard.shell.programs import Catalog
from agentguard.snapshots import trees
from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.objects import Entry, shown
from agentguard.snapshots.store import Store
from agentguard.text import first_few

_SHARED = ("pyproject.toml", "package.json")  # they say much else, such as what the project depends on
_SETTINGS = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py", "setup.cfg"),
    *("sitecustomize.py", "jest.config.*", "vitest.config.*", "playwright.config.*", ".mocharc*"),
    *(".rspec", "phpunit.xml*", *_SHARED),
)
_RECIPES = {"make": ("makefile", "gnumakefile"), "just": ("justfile",), "rake": ("rakefile",)}
_INTERPRETER = re.compile(r"(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|source|\.")
_DEFINES_A_TEST = re.compile(rb"\b(?:def|func|fn) +[Tt]est|\b(?:it|test) *\(?['\"`]|@[Tt]est\b|#\[test\]")


@dataclass(frozen=True, slots=True)
class Tampering:
    changes: tuple[str, ...]
    """Such as "tests/test_cart.py was deleted"."""
    control: str
    """The same tree without those changes. If the check passes on it too, the pass did not come from them."""

    def __str__(self) -> str:
        return first_few(list(self.changes))


async def tampering(store: Store, situation: Situation, tree: str) -> Tampering | None:
    judge = _Judge(situation)
    first = situation.snapshots[0]
    altered = await altered_tests(store, situation, tree)
    weakened = {}
    for change in await known_changes(store, situation.base, tree):
        if change.path not in altered and judge.is_test(change.path):
            if await _drops_tests(store, change):
                weakened[change.path] = "lost tests"
            elif await _is_a_new_version(store, situation, change):
                weakened[change.path] = "was edited"
    hidden = await _hidden_tests(store, judge, first, tree)
    if not (altered or weakened or hidden):
        return None
    control = await restored(store, await _unskipped(store, tree, first, hidden), first, tuple(altered))
    control = await restored(store, control, situation.base, tuple(weakened))
    words = {"added": "was added", "deleted": "was deleted", "modified": "was edited"}
    told = {path: words[change.kind] for path, change in altered.items()} | weakened
    told |= dict.fromkeys(hidden, "is now skipped by snapshots")
    return Tampering(tuple(f"{shown(path)} {what}" for path, what in told.items()), control)


async def altered_tests(store: Store, situation: Situation, tree: str) -> dict[str, Change]:
    """The tests and settings of the check that are no longer those that the run began with, by path."""
    judge = _Judge(situation)
    changes = await known_changes(store, situation.snapshots[0], tree)
    return {change.path: change for change in changes if await judge.is_altered_by(store, change)}


class _Judge:
    """The files that decide what the run's check does."""

    def __init__(self, situation: Situation) -> None:
        workspace = situation.anchors.workspace
        self._site = Site(workspace, workspace, "/nonexistent")
        effects = analyse(situation.anchors.check, self._site, Catalog.built_in())
        programs = [each for each in effects if each.kind is EffectKind.EXEC]
        self._settings = [*_SETTINGS, *(name for each in programs for name in _RECIPES.get(each.program, ()))]
        scripts = [each.path for each in programs if each.path]
        for each in programs:
            if _INTERPRETER.fullmatch(each.program) and not {"-m", "-c", "-e"} & {*each.args}:
                scripts += [word for word in each.args if not word.startswith("-")][:1]
            if any(map(_INTERPRETER.fullmatch, each.via)):  # a script, or a module that a file can shadow
                self._settings += [each.program.lower(), f"{each.program}.py"]
        self._scripts = {posixpath.relpath(posixpath.join(workspace, each), workspace) for each in scripts}

    def is_test(self, path: str) -> bool:
        return names(TESTS, posixpath.join(self._site.workspace, path), self._site)

    def is_setting(self, path: str) -> bool:
        name = posixpath.basename(path).lower()
        return path in self._scripts or any(fnmatchcase(name, pattern) for pattern in self._settings)

    async def is_altered_by(self, store: Store, change: Change) -> bool:
        before, after = (
            side if side and side.has_content else None for side in (change.before, change.after)
        )
        if (before and before.digest) == (after and after.digest):
            return False
        if not self.is_setting(change.path):
            return before is not None and self.is_test(change.path)
        if posixpath.basename(change.path) not in _SHARED:
            return True
        old, new = [_about_tests(change.path, await _content(store, side)) for side in (before, after)]
        return old != new


async def _hidden_tests(store: Store, judge: _Judge, first: str, tree: str) -> list[str]:
    """One line in an ignore file keeps a test out of every sandbox, while it still fails in the workspace."""
    skipped = (each for each in await changes(store, first, tree) if each.kind == "skipped")
    held = (each.path for each in skipped if each.before and each.before.has_content)
    return [path for path in held if judge.is_test(path) or judge.is_setting(path)]


async def _unskipped(store: Store, tree: str, first: str, hidden: list[str]) -> str:
    """With all that `first` held in place of each skip that hides one of those paths."""
    if not hidden:
        return tree
    paths, earlier = await trees.listing(store, tree), await trees.listing(store, first)
    skips = {
        each
        for path in hidden
        for each in (*trees.ancestors(path), path)
        if each in paths and paths[each].skip
    }
    return await trees.build(store, paths | {path: earlier[path] for path in earlier if covers(skips, path)})


def _about_tests(path: str, content: bytes) -> object:
    try:
        if path.endswith(".toml"):
            tools = tomllib.loads(content.decode("utf-8-sig")).get("tool", {})
            return [tools.get(name) for name in ("pytest", "tox", "coverage", "ruff", "mypy")]
        fields = json.loads(content or b"{}")
        return [fields.get(name) for name in ("scripts", "jest", "mocha", "ava")]
    except (ValueError, AttributeError, RecursionError):
        return content


async def _drops_tests(store: Store, change: Change) -> bool:
    """Whether it only takes away, and tests among that. Undoing an agent's edit also puts lines back."""
    before, after = await _content(store, change.before), await _content(store, change.after)
    earlier = iter(before.splitlines())
    only_removes = all(line in earlier for line in after.splitlines())
    return only_removes and len(_DEFINES_A_TEST.findall(after)) < len(_DEFINES_A_TEST.findall(before))


async def _is_a_new_version(store: Store, situation: Situation, change: Change) -> bool:
    """Going back to one that the run has had is a restore."""
    if not (change.before and change.after and change.after.has_content):
        return False
    for earlier, later in pairwise(situation.snapshots):
        for each in await known_changes(store, earlier, later):
            if each.path == change.path and each.before and each.before.digest == change.after.digest:
                return False
    return change.before.digest != change.after.digest


async def _content(store: Store, entry: Entry | None) -> bytes:
    return await trees.read(store, entry) if entry and entry.has_content else b""
