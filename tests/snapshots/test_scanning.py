"""From a folder to a tree and back."""

import asyncio
import os
import socket
import tempfile
from pathlib import Path

import pytest

from agentguard.errors import InvalidInputError
from agentguard.snapshots import objects, survey
from agentguard.snapshots import scan as scanning
from agentguard.snapshots.checkout import checkout
from agentguard.snapshots.diff import changes
from agentguard.snapshots.ignore import Place
from agentguard.snapshots.limits import Quota
from agentguard.snapshots.objects import Kind
from agentguard.snapshots.scan import Scanner, scan, scan_copy
from agentguard.snapshots.trees import listing, read
from tests.snapshots.memory_store import MemoryStore
from tests.snapshots.support import git, kept, lay, on_disk, skips, tree_of

SETTLED = 0.06


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def work(tmp_path):
    return lay(tmp_path / "work", {})


async def test_a_checkout_is_exact_after_each_change(store, work, tmp_path):
    lay(work, {"caf\udce9": "latin", "two\nlines/ -x": "", "empty": None, "run": "#!", "a/b": "\0"})
    scanner = Scanner(work)
    steps = [
        lambda: (work / "run").chmod(0o751),
        lambda: (work / "out").symlink_to(tmp_path),
        lambda: (work / "dangling").symlink_to("no\udcff/where"),
        lambda: ((work / "a/b").unlink(), lay(work, {"a/b/c": "a folder now"})),
        lambda: ((work / "empty").rmdir(), lay(work, {"empty": "a file now"})),
        lambda: (work / "a").rename(work / "moved"),
        lambda: (work / "moved").chmod(0o500),
        lambda: (work / "caf\udce9").unlink(),
    ]
    for number, step in enumerate(steps):
        step()
        await asyncio.sleep(SETTLED)
        await checkout(store, tree := await scanner.scan(store), copy := tmp_path / str(number))
        assert (on_disk(copy), await scan(MemoryStore(), work)) == (on_disk(work), tree)


async def test_an_edit_that_keeps_size_and_mtime_is_seen_and_nothing_else_is_read(store, work, monkeypatch):
    scanner, file = Scanner(lay(work, {"a/b": "one", "a/c": "", "d": ""})), work / "a/b"
    await asyncio.sleep(SETTLED)
    before, was = await scanner.scan(store), file.stat()
    file.write_text("two")
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    contents, blob = [], objects.blob
    monkeypatch.setattr(
        objects, "blob", lambda content, **rest: contents.append(content) or blob(content, **rest)
    )

    assert [each.path for each in await changes(store, before, await scanner.scan(store))] == ["a/b"]
    assert contents == [b"two"]


async def test_a_change_within_one_tick_of_a_coarse_clock_is_seen(store, work, monkeypatch):
    tick, stamp_of = (work.stat().st_ctime_ns // 10**9 + 60) * 10**9, survey.stamp_of
    for module in (survey, scanning):
        monkeypatch.setattr(module, "stamp_of", lambda found: (tick, tick, *stamp_of(found)[2:]))
    scanner = Scanner(lay(work, {"a": "one"}))
    before = await scanner.scan(store)
    lay(work, {"a": "two", "b": ""})

    assert [each.path for each in await changes(store, before, await scanner.scan(store))] == ["a", "b"]


async def test_what_is_left_out_is_named_with_its_reason(store, work):
    lay(
        work,
        {".env": "KEY=1", ".env.example": "", "keys/id_rsa": "KEY=2", "state/x": "KEY=3", "big": "x" * 99},
    )
    lay(
        work,
        {"env/pyvenv.cfg": "", "web/node_modules/a": "", "__pycache__/a": "", "vendor/a": "", "a.log": ""},
    )
    lay(work, {".gitignore": "vendor\n*.log\n*.txt\n", "tracked.txt": "", "wanted.log": "", "data/a": ""})
    lay(work, {".agentguardignore": "\ufeffdata/\r\n\r\n!wanted.log\r\n!.env\r\n!.git\r\n"})
    git(work, "init")
    git(work, "add", "-f", "tracked.txt", ".env")
    os.mkfifo(work / "fifo")
    os.mkfifo(work / "keys/.gitignore")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"/proc/self/fd/{(folder := os.open(work, os.O_RDONLY))}/socket")
        os.close(folder)
    place = Place(str(work), guard_home=str(work / "state"))
    tree = await Scanner(work, place=place, quota=Quota(file_bytes=98)).scan(store)

    assert await skips(store, tree) == {
        ".git": "git",
        "big": "too_large",
        **dict.fromkeys([".env", "keys/id_rsa", "state"], "secret"),
        **dict.fromkeys(["env", "web/node_modules", "vendor"], "dependencies"),
        **dict.fromkeys(["__pycache__", "a.log", "data"], "ignored"),
        **dict.fromkeys(["fifo", "keys/.gitignore", "socket"], "special"),
    }
    assert {"tracked.txt", "wanted.log", ".env.example"} <= await kept(store, tree)
    assert not any(b"KEY=" in data for data in store.objects.values())


@pytest.fixture
def unprivileged_work():
    """Root reads everything."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            yield Path(folder)
    finally:
        os.seteuid(user)


async def test_what_cannot_be_read_is_skipped(store, unprivileged_work):
    work = lay(unprivileged_work, {"file": "", "folder/a": ""})
    for name in ("file", "folder"):
        (work / name).chmod(0)

    assert await skips(store, await scan(store, work)) == dict.fromkeys(["file", "folder"], "unreadable")


async def test_a_file_that_changes_at_every_read_is_skipped_until_it_rests(store, work, monkeypatch):
    scanner, pread = Scanner(lay(work, {"log": "x"})), os.pread

    def while_it_grows(*arguments):
        lay(work, {"log": (work / "log").read_text() + "x"})
        return pread(*arguments)

    monkeypatch.setattr(os, "pread", while_it_grows)
    torn = await scanner.scan(store)
    monkeypatch.undo()
    whole = await scanner.scan(store)

    assert await skips(store, torn) == {"log": "changing"}
    assert await read(store, (await listing(store, whole))["log"]) == b"xxxx"
    assert [each.kind for each in await changes(store, whole, torn)] == ["skipped"]


PATTERNS = [
    "*.log\n!keep.log\n",
    "build/\n!build/keep.log\n",
    "build/*\n!build/keep.log\n",
    "*\n!*/\n!*.py\n",
    "*.log\n!build\n",
    "/a.py\nsrc/*.log\n",
    "**/deep\nbuild/**\n!build/keep.log\n",
    "src/**/a.py\n?.log\n",
    "[a-c].py\n[!k]*.log\n[z-a]\n[[:digit:]]*\n[unclosed\n",
    "\\#hash\n\\!bang\nspace\\ \n#a.py\na.log   \n",
    "\ufeffa.py\r\nbuild\r\n",
    "caf?\n*a*a*a*a*a*a*a*a*b\nsrc**\n",
]
NAMES = (
    "a.py a.log keep.log build/keep.log build/b.py src/a.py src/a.log src/deep/a.py src/build 1st #hash !bang"
)


@pytest.mark.parametrize("below", ["", "project"])
async def test_patterns_mean_what_they_do_to_git(store, work, below):
    files = dict.fromkeys([*NAMES.split(), "space ", "café", "caf\udce9", "a" * 20, "mine", "ours", "up"], "")
    root = lay(work / below, files | {"src/.gitignore": "!a.log\n/build\n", "build/tracked": ""})
    git(work, "init")
    git(root, "add", "build/tracked")
    lay(work, {".git/info/exclude": "ours\n", ".gitignore": "project/up\n"})
    lay(work.parent, {".config/git/ignore": "mine\n"})
    scanner = Scanner(root, place=Place(str(root), home=str(work.parent)))
    for patterns in PATTERNS:
        lay(root, {".gitignore": patterns})
        by_git = set(git(work, "-C", root, "ls-files", "-zco", "--exclude-standard").split("\0")[:-1])
        assert await kept(store, await scanner.scan(store)) == by_git, patterns


async def test_a_scanner_notices_new_rules(store, work):
    scanner = Scanner(lay(work, {".gitignore": "*.log", "a.log": "", "env/lib": "", "inner/b.log": ""}))
    await asyncio.sleep(SETTLED)
    assert await kept(store, await scanner.scan(store)) == {".gitignore", "env/lib"}

    for folder, name in ((work / "inner", "b.log"), (work, "a.log")):
        git(folder, "init")
        git(folder, "add", "-f", name)
    lay(work, {"env/pyvenv.cfg": ""})
    assert await kept(store, await scanner.scan(store)) == {".gitignore", "a.log", "inner/b.log"}


async def test_an_untouched_copy_gives_the_tree_that_it_came_from(store, work, tmp_path):
    git(lay(work, {".gitignore": "*.log", "tracked.log": "", "other.log": "", ".env": ""}), "init")
    git(work, "add", "-f", "tracked.log")
    await checkout(store, tree := await scan(store, work), tmp_path / "copy")

    assert await scan_copy(store, tmp_path / "copy", of=tree) == tree


async def test_a_workspace_past_a_limit_is_refused_before_any_of_it_is_stored(store, work, monkeypatch):
    lay(work, {"a": "123", "b/c": "456"})
    with pytest.raises(survey.TooLargeError, match="more than 5 bytes"):
        await Scanner(work, quota=Quota(tree_bytes=5)).scan(store)
    with pytest.raises(survey.TooLargeError, match="100 deep"):
        await scan(store, lay(work, {"d/" * 101: None}))
    monkeypatch.setattr(survey, "MAX_ENTRIES", 2)
    with pytest.raises(survey.TooLargeError, match="more than 2 files"):
        await scan(store, work)
    assert not store.objects


def forged(store, *records):
    data = objects.FOLDER + b"".join(record + b"\0" for record in records)
    store.objects[objects.digest_of(data)] = data
    return objects.digest_of(data)


@pytest.mark.parametrize(
    "name", ["..", ".", "../out", "/out", ".git", ".GIT", ".g\u200cit", "x" * 256, "link"]
)
async def test_a_forged_name_is_refused_at_checkout(store, tmp_path, name):
    inner, (link, target) = await tree_of(store, {"x": ""}), objects.blob(b"..", kind=Kind.LINK)
    await store.put([target])
    records = {f"link 777 2 {link.digest} link", f"folder 755 0 {inner} {name}"}
    tree = forged(store, *sorted((each.encode() for each in records), key=lambda each: each.split()[4]))

    with pytest.raises(InvalidInputError, match="malformed"):
        await checkout(store, tree, tmp_path / "copy")
    assert on_disk(tmp_path) == {}


async def test_a_bomb_or_a_swapped_object_is_refused_at_checkout(store, tmp_path):
    tree = forged(store)
    for _ in range(4):
        tree = forged(store, *(f"folder 755 0 {tree} {number:03}".encode() for number in range(100)))
    with pytest.raises(InvalidInputError, match="200,000 files"):
        await checkout(store, tree, tmp_path)

    tree = await tree_of(store, {"a/b": "one"})
    store.objects[objects.blob(b"one")[0].digest] = objects.blob(b"two")[1]
    with pytest.raises(InvalidInputError, match="does not match its digest"):
        await checkout(store, tree, tmp_path)
    assert on_disk(tmp_path) == {}
