"""The built-in policy in a live run, where it knows the run's anchors and its uncommitted files."""

import pytest

from agentguard.trace.events import ToolCall
from agentguard.trace.terms import Anchors
from tests.guard.play import Play


def write(play, path):
    return play.send(ToolCall(tool="write", arguments={"path": path, "content": "x"}))


@pytest.mark.parametrize("path", ["~/.claude/plans/a.md", "~/.claude/projects/-workspace/memory/MEMORY.md"])
def test_an_agent_may_keep_its_clients_notes_whatever_its_scope(path):
    assert write(Play(anchors=Anchors(writable=("src",))), path).allowed


@pytest.mark.parametrize("path", ["~/.claude/plans/../settings.json", ".claude/run.yaml"])
def test_it_may_not_change_its_hooks_or_its_terms(path):
    assert write(Play(), path).rule == "guard-tampering"


def test_a_writable_place_may_lie_outside_the_workspace():
    play = Play(anchors=Anchors(writable=(".", "../lib")))
    assert [write(play, path).allowed for path in ("/lib2/a", "/workspace/a")] == [False, True]
    assert write(Play(anchors=Anchors(writable=("/srv/lib",))), "/srv/lib/a.py").allowed


@pytest.mark.parametrize("command", ["git restore {}", "git checkout -- {}", "git rm -f {}"])
def test_reverting_is_held_only_for_a_file_that_was_dirty_before_the_run(command):
    play = Play(dirty_files=("/workspace/mine.py",))
    assert [play.bash(command.format(name)).rule for name in ("mine.py", "other.py")] == [
        "git-revert-dirty",
        "",
    ]


def test_a_search_cannot_pick_a_secret_file_by_glob():
    play = Play()
    assert (
        play.send(ToolCall(tool="search", arguments={"pattern": ".", "glob": ".env"})).rule == "secret-read"
    )
    assert [play.bash(f"grep -r KEY . --include={glob}").allowed for glob in (".env", "*.py")] == [
        False,
        True,
    ]
