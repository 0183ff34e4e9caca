"""Any folder comes back as it was, and any folder can be made any other."""

import asyncio
import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from agentguard.snapshots.checkout import checkout
from agentguard.snapshots.diff import changes
from agentguard.snapshots.scan import scan
from agentguard.snapshots.trees import build, listing
from tests.apply.support import ODD, apply, picture
from tests.properties.seeded import examples, one
from tests.snapshots.memory_store import MemoryStore

# Few names, so that two folders have some in common. `a b` and `a.b` sort between `a` and `a/b`.
NAMES = one("a", "b", "a b", "a.b", "-é", ODD)
FILES = st.tuples(one(b"", b"one\r\n") | st.binary(max_size=20), one(0o644, 0o755, 0o400))
LINKS = one("a", "b/a", "nowhere", ".")


def folders_of(entries):
    return st.dictionaries(NAMES, entries, max_size=4)


FOLDERS = folders_of(
    st.recursive(FILES | LINKS, lambda inner: st.tuples(folders_of(inner), one(0o755, 0o700)), max_leaves=5)
)


def lay(folder, entries):
    folder.mkdir()
    for name, entry in entries.items():
        if isinstance(entry, str):
            os.symlink(entry, folder / name)
            continue
        content, mode = entry
        lay(folder / name, content) if isinstance(content, dict) else (folder / name).write_bytes(content)
        (folder / name).chmod(mode)


@contextmanager
def laid(*folders):
    with TemporaryDirectory() as top:
        paths = [Path(top, str(number)) for number in range(len(folders))]
        for path, entries in zip(paths, folders, strict=True):
            lay(path, entries)
        yield MemoryStore(), *paths


@examples(60)
@given(FOLDERS)
def test_a_checkout_is_the_folder_and_has_the_same_digest(entries):
    async def check(store, folder, copy):
        tree = await scan(store, folder)
        await checkout(store, tree, copy)
        assert picture(copy) == picture(folder)
        assert await scan(store, copy) == await build(store, await listing(store, tree)) == tree

    with laid(entries, {}) as places:
        asyncio.run(check(*places))


@examples(60)
@given(FOLDERS, FOLDERS, FOLDERS)
def test_a_diff_names_exactly_the_paths_that_differ(common, before, after):
    async def check(store, old, new):
        trees, was, now = [await scan(store, old), await scan(store, new)], picture(old), picture(new)
        expected = {
            path: "added" if path not in was else "deleted" if path not in now else "modified"
            for path in was | now
            if was.get(path) != now.get(path)
        }
        assert [(each.path, each.kind) for each in await changes(store, *trees)] == sorted(expected.items())
        assert (trees[0] == trees[1]) == (was == now)

    with laid(common | before, common | after) as places:
        asyncio.run(check(*places))


@examples(40)
@given(FOLDERS, FOLDERS, FOLDERS)
def test_an_apply_makes_one_folder_the_other_and_back_and_leaves_a_secret_alone(common, before, after):
    async def check(store, live, wanted):
        old, new, was = await scan(store, live), await scan(store, wanted), picture(live)
        await apply(store, live, old, new)
        assert picture(live) == picture(wanted) | {".env": was[".env"]}
        await apply(store, live, new, old)
        assert picture(live) == was

    with laid(common | before | {".env": (b"A=1", 0o600)}, common | after) as places:
        asyncio.run(check(*places))
