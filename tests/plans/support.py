"""A run with snapshots, played through the real decision function, and plans written as people write them."""

import textwrap

from agentguard.recovery.situation import situation_of
from agentguard.resources.manifests import read_recovery_plan
from agentguard.snapshots import trees
from agentguard.snapshots.objects import Entry, Kind
from agentguard.trace.events import Snapshot
from agentguard.trace.terms import Anchors, Mode
from tests.guard.play import Play
from tests.snapshots.memory_store import MemoryStore

CHECK = "python3 -m unittest"
REVERT = """
- {name: undo, capability: revert_call, parameters: {call: bad}, targets: [src/]}
- {name: verify, capability: run_check}
- {name: apply, capability: apply}
"""


def manifest(steps, **spec):
    fields = "".join(f"  {name}: {value}\n" for name, value in ({"run": "run_test"} | spec).items())
    return f"kind: RecoveryPlan\nspec:\n{fields}  steps:\n{textwrap.indent(steps.strip(), '    ')}\n"


def read(steps, **spec):
    return read_recovery_plan(manifest(steps, **spec).encode(), source="plan.yaml")


def plan(steps, **spec):
    return read(steps, **spec).resource.spec


class Link(str):
    pass


async def tree_of(store, files):
    """A file is text or bytes, alone or with its mode. An Entry stands for itself, and None for nothing."""
    entries = {}
    for path, value in files.items():
        if isinstance(value, Entry):
            entries[path] = value
        elif value is not None:
            content, mode = value if isinstance(value, tuple) else (value, 0o644)
            kind = Kind.LINK if isinstance(content, Link) else Kind.FILE
            data = content.encode() if isinstance(content, str) else content
            entries[path] = await trees.write(store, data, mode=mode, kind=kind)
    return await trees.build(store, entries)


class Work(Play):
    def __init__(self, *policies, check=CHECK, mode=Mode.OBSERVE, goal="Add coupons.", **anchors):
        super().__init__(*policies, mode=mode, goal=goal, anchors=Anchors(check=check, **anchors))
        self.store, self.files = MemoryStore(), {}

    async def begin(self, files):
        return await self.snapshot(files, cause="start")

    async def snapshot(self, files, **fields):
        self.files = self.files | files
        self.send(Snapshot(tree=await self.tree(), **fields))
        return self

    async def call(self, call_id, files, command="./edit", **fields):
        self.bash(command, call_id=call_id, **fields)
        return await self.snapshot(files, call_id=call_id)

    async def tree(self, changes=None):
        return await tree_of(self.store, self.files | (changes or {}))

    def situation(self, base=""):
        return situation_of("run_test", self.records, self.policy, base=base)


async def broken(*policies, **terms):
    work = await Work(*policies, **terms).begin({"src/a.py": "right\n"})
    work.bash(CHECK, call_id="check")
    await work.call("bad", {"src/a.py": "wrong\n"})
    return await work.call("good", {"src/b.py": "useful\n"})
