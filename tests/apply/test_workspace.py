"""An apply changes all that it should, or nothing, and never what a snapshot skips."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentguard.errors import ConflictError
from agentguard.snapshots import journal, trees
from agentguard.snapshots.journal import Journal, NotUndoneError, Step
from tests.apply.support import apply, changed_copy, picture, project, write
from tests.snapshots.memory_store import MemoryStore

ROOT = Path(__file__).parents[2]


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def live(tmp_path):
    project(tmp_path / "live")
    return tmp_path / "live"


@pytest.fixture
async def pair(store, live, tmp_path):
    return await changed_copy(store, live, tmp_path / "copy")


def endings(fault, folder, *within):
    command = [*within, sys.executable, "-m", "tests.apply.faults", fault, folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


async def test_every_kind_of_change_is_made_and_reversed(store, live, pair, tmp_path):
    before, untouched = picture(live), (live / "same").stat()
    await apply(store, live, *pair)
    assert picture(live) == picture(tmp_path / "copy") != before
    await apply(store, live, *reversed(pair))
    assert picture(live) == before
    assert (live / "same").stat().st_ctime_ns == untouched.st_ctime_ns


@pytest.mark.parametrize("path", ["same", "edited", "old/mine"])
@pytest.mark.parametrize("staged", [False, True])
async def test_a_workspace_that_has_moved_on_is_left_as_it_is(store, live, pair, path, staged):
    def edit():
        write(live, {path: "a person's work"})

    before = picture(live)
    if not staged:
        edit()
    with pytest.raises(ConflictError, match=f"changed.*: {path}"):
        await apply(store, live, *pair, meanwhile=edit)
    assert {name for name, each in picture(live).items() if before.get(name) != each} == {path}
    assert picture(live).keys() >= before.keys()


async def test_a_write_during_the_renames_is_found_afterwards_and_kept(store, live, pair, monkeypatch):
    before, carry_out = picture(live), Journal.carry_out
    monkeypatch.setattr(Journal, "carry_out", lambda self: (carry_out(self), write(live, {"late": "work"})))
    with pytest.raises(ConflictError, match="changed meanwhile: late"):
        await apply(store, live, *pair)
    assert (live / "late").read_text() == "work"
    (live / "late").unlink()
    assert picture(live) == before


async def test_an_edit_of_an_applied_file_is_never_undone(store, live, pair, monkeypatch):
    carry_out = Journal.carry_out
    monkeypatch.setattr(Journal, "carry_out", lambda self: (carry_out(self), write(live, {"edited": "mine"})))
    with pytest.raises(NotUndoneError, match="edited has changed since"):
        await apply(store, live, *pair)
    assert (live / "edited").read_text() == "mine"
    assert b"edited before" in [content for *_, content in picture(live / journal.FOLDER).values()]


async def test_what_is_skipped_neither_blocks_it_nor_goes_with_its_folder(store, live, pair):
    write(live, {"old/deep/__pycache__/file.pyc": "new", ".env": "TOKEN=2", "fresh/only.log": "new"})
    await apply(store, live, *pair)
    assert [path.name for path in (live / "old/deep").iterdir()] == ["__pycache__"]
    assert (live / ".env").read_text() == "TOKEN=2"
    await apply(store, live, *reversed(pair))
    assert (live / "old/deep/file").exists()
    assert (live / "fresh/only.log").exists()


@pytest.mark.parametrize("path", [".env", "run.log", "node_modules/left/index.js", "cached"])
async def test_a_tree_cannot_replace_what_was_skipped(store, live, pair, path):
    paths = await trees.listing(store, pair[0])
    paths = {name: each for name, each in paths.items() if name.split("/")[0] != path.split("/")[0]}
    forged = await trees.build(store, paths | {path: await trees.write(store, b"forged")})
    before = picture(live)
    with pytest.raises(ConflictError, match=path.split("/")[0]):
        await apply(store, live, pair[0], forged)
    assert picture(live) == before


async def test_a_link_out_of_the_workspace_is_replaced_and_not_followed(store, live, tmp_path):
    def fill(copy):
        (copy / "out").unlink()
        write(copy, {"out/file": "inside"})

    write(tmp_path, {"outside/file": "outside"})
    (live / "out").symlink_to(tmp_path / "outside")
    await apply(store, live, *await changed_copy(store, live, tmp_path / "copy", fill))
    assert [(each / "file").read_text() for each in (live / "out", tmp_path / "outside")] == [
        "inside",
        "outside",
    ]


async def test_a_folder_that_becomes_a_link_at_the_last_moment_is_not_followed(
    store, live, pair, tmp_path, monkeypatch
):
    def swap_first(self, carry_out=Journal.carry_out):
        shutil.move(live / "old", tmp_path / "outside")
        (live / "old").symlink_to(tmp_path / "outside")
        carry_out(self)

    monkeypatch.setattr(Journal, "carry_out", swap_first)
    with pytest.raises(ConflictError):
        await apply(store, live, *pair)
    assert (tmp_path / "outside/deep/file").exists()


@pytest.mark.parametrize("path", [b"../outside", b".git/config", b"/absolute", b"out/file"])
def test_a_journal_that_somebody_else_wrote_moves_nothing_out_of_bounds(live, tmp_path, path):
    (tmp_path / "beyond").mkdir()
    (live / "out").symlink_to(tmp_path / "beyond")
    (live / ".git/config").unlink()
    step = Step.model_construct(does="out", path=path).model_dump(mode="json")
    write(live / journal.FOLDER, {"0": "planted", "journal.json": json.dumps({"steps": [step]})})
    before = picture(tmp_path)
    with pytest.raises(NotUndoneError):
        journal.mend(str(live))
    assert picture(tmp_path) == before


def test_one_process_at_a_time_has_the_journal(live):
    with journal.opened(str(live)), pytest.raises(ConflictError, match="under way"):
        journal.mend(str(live))


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
async def test_a_file_keeps_its_owner_and_a_new_one_takes_its_folders(store, live, pair):
    os.chown(live, 1000, 1001)
    os.chown(live / "edited", 2000, 2001)
    await apply(store, live, *pair)
    assert [picture(live)[path][1:3] for path in ("edited", "new")] == [(2000, 2001), (1000, 1001)]


def test_killed_at_any_step_and_again_while_mending_it_ends_as_one_tree_or_the_other(tmp_path):
    at_once, mended, litter = map(set, zip(*endings("killed", tmp_path), strict=True))
    assert (at_once, mended, litter) == ({"before", "mixed", "after"}, {"before", "after"}, {False})


def test_a_write_that_fails_at_any_step_leaves_one_tree_or_the_other(tmp_path):
    assert set(endings("failing", tmp_path)) == {"before", "after"}


def test_on_a_full_disk_nothing_changes_until_all_of_it_fits(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("It needs a mount namespace of its own.")
    *refusals, last = map(tuple, endings("filled", tmp_path, *private))
    assert set(refusals) == {("The workspace cannot be written (No space left on device)", "before", False)}
    assert last == ("", "after", False)
