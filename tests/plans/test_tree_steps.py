"""Reverting one call keeps the later work, or reports a conflict."""

import pytest

from agentguard.errors import ConflictError
from agentguard.recovery.tree_steps import MergeConflictError, check_confined, foreseen, restored, reverted
from agentguard.snapshots.objects import Entry, Kind, Skip, skipped
from tests.plans.support import REVERT, Link, broken, plan, tree_of
from tests.snapshots.memory_store import MemoryStore

CACHE = skipped(Skip.IGNORED)


async def revert(before, after, now, targets=(".",)):
    store = MemoryStore()
    sides = [await tree_of(store, each) for each in (now, before, after)]
    return await reverted(store, *sides, targets)


def one(*versions):
    return [{"f": each} for each in versions]


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        pytest.param(*one("a\nb\nc\n", "X\nb\nc\n", "X\nb\nc\nd\n", "a\nb\nc\nd\n"), id="later lines"),
        pytest.param(
            *one("a\r\nb\r\nc", "X\r\nb\r\nc", "X\r\nb\r\nY", "a\r\nb\r\nY"), id="CRLF, no last newline"
        ),
        pytest.param(
            *one(b"\xe9\nb\nc\n", b"X\nb\nc\n", b"X\nb\n\xff\n", b"\xe9\nb\n\xff\n"), id="not UTF-8"
        ),
        pytest.param(*one("a\nb\nc\n", "X\nb\nc\n", "a\nb\nY\n", "a\nb\nY\n"), id="already undone"),
        pytest.param(*one(None, "a", "a", None), id="creation"),
        pytest.param(*one("a", None, None, "a"), id="deletion"),
        pytest.param(*one(("a", 0o755), "a", "b", ("b", 0o755)), id="mode, then text"),
        pytest.param(*one("a", "b", ("b", 0o700), ("a", 0o700)), id="text, then mode"),
        pytest.param(*one(b"\0a", b"\0b", b"\0b", b"\0a"), id="binary"),
        pytest.param(*one(Link("/etc/passwd"), "copy", "copy", Link("/etc/passwd")), id="link"),
        pytest.param({"f": "a"}, {"f/g": "b"}, {"f/g": "b"}, {"f": "a"}, id="file to folder"),
        pytest.param({"f/g": "b"}, {"f": "a"}, {"f": "a"}, {"f/g": "b"}, id="folder to file"),
        pytest.param({}, {"d/a": ""}, {"d/a": ""}, {}, id="new folder"),
        pytest.param({}, {"d/a": ""}, {"d/a": "", "d/b": ""}, {"d/b": ""}, id="new folder, used since"),
        pytest.param({}, {"d/a": ""}, {"d/a": "", "d/c": CACHE}, {"d/c": CACHE}, id="skipped path stays"),
        pytest.param({"d/a": ""}, {}, {"d/b": ""}, {"d/a": "", "d/b": ""}, id="folder made again"),
        pytest.param(
            {"d": Entry(Kind.FOLDER, 0o700)}, {}, {}, {"d": Entry(Kind.FOLDER, 0o700)}, id="empty folder"
        ),
        pytest.param({"caf\udce9\n": "a"}, {}, {"g": ""}, {"caf\udce9\n": "a", "g": ""}, id="odd name"),
    ],
)
async def test_a_revert_keeps_the_later_work(before, after, now, expected):
    assert await revert(before, after, now) == await tree_of(MemoryStore(), expected)


@pytest.mark.parametrize(
    ("before", "after", "now", "why"),
    [
        (*one("a\n", "b\n", "c\n"), "the same lines"),
        (*one(None, "a\n", "a\nb\n"), "changed since"),
        (*one("a", None, "b"), "made again"),
        (*one("a", "b", None), "deleted since"),
        (*one(b"\0\na\nb\nc\n", b"\0\nX\nb\nc\n", b"\0\nX\nb\nY\n"), "binary"),
        (*one(("a", 0o755), "a", ("a", 0o600)), "mode"),
        (*one(Link("a"), Link("b"), Link("c")), "link"),
        (*one("a", "b", Link("b")), "another kind"),
        (*one("a", "b", skipped(Skip.TOO_LARGE)), "skips it"),
        ({"f": "a"}, {"f/g": ""}, {"f/g": "", "f/h": ""}, "a file and a folder"),
        ({"f/g": "", "f/h": ""}, {"f/h": ""}, {"f": Link("/etc")}, "a file and a folder"),
    ],
)
async def test_a_conflict_is_reported_and_never_guessed(before, after, now, why):
    with pytest.raises(MergeConflictError, match=why) as error:
        await revert(before, after, now)
    assert error.value.paths == ("f",)


async def test_a_restore_changes_only_its_targets():
    store, private = MemoryStore(), Entry(Kind.FOLDER, 0o700)
    then = await tree_of(store, {"src/a": "1", "srcs": "1", "d": private, "d/x": "1", "d/y": "1"})
    now = await tree_of(store, {"src/a": "2", "src/new": "2", "srcs": "2"})
    result = await restored(store, now, then, ("src", "d/x"))
    assert result == await tree_of(store, {"src/a": "1", "srcs": "2", "d": private, "d/x": "1"})
    await check_confined(store, now, result, ("src", "d/x"))
    with pytest.raises(ConflictError, match="changed d/y, srcs, outside its targets"):
        await check_confined(store, now, then, ("src", "d/x"))


async def test_a_plan_s_tree_is_foreseen_unless_a_call_makes_it():
    work = await broken()
    assert await foreseen(work.store, plan(REVERT), work.situation()) == await work.tree(
        {"src/a.py": "right\n"}
    )
    assert (
        await foreseen(work.store, plan(REVERT.replace("revert_call", "retry_call")), work.situation()) == ""
    )
