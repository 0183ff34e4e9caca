"""When snapshots are taken, and what each is put down to."""

import asyncio

import pytest

from agentguard.errors import UnavailableError
from agentguard.shell.effects import Site
from agentguard.snapshots import recorder as module
from agentguard.snapshots.history import moments
from agentguard.snapshots.ignore import Place
from agentguard.snapshots.limits import Quota
from agentguard.snapshots.read_only import is_read_only
from agentguard.snapshots.recorder import Recorder, Workspace
from agentguard.trace.events import Claim, Decision, ToolResult
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.snapshots.memory_store import MemoryStore
from tests.snapshots.support import kept, lay


class Run:
    def __init__(self, workspace, store):
        self.store, self.events, self.away = store, [], False
        self.recorder = Recorder(workspace)

    async def submit(self, event):
        if self.away and event.kind == "snapshot":
            raise UnavailableError("The gateway is away")
        self.events.append(event.model_copy(update={"seq": len(self.events) + 1}))

    async def tell(self, event):
        await self.recorder.before(self, event)
        await self.submit(event)
        await self.recorder.after(self, event, Decision())

    async def call(self, name, folder=None):
        await self.tell(bash("make", call_id=name))
        if folder:
            lay(folder, {name: ""})
            await self.tell(ToolResult(call_id=name))

    def blamed(self):
        return [each.call and each.call.call_id for each in moments(self.events)[1:]]


@pytest.fixture
def run(tmp_path):
    return Run(Workspace(tmp_path, Place(), Quota()), MemoryStore())


@pytest.mark.parametrize(
    "command",
    [
        "ls -la | grep x 2>/dev/null | wc -l",
        "cd src && git status && git diff HEAD~1",
        "sed -n 10,20p app.py",
        "find . -name '*.py' | sort | head",
        'echo "$(cat a)"',
    ],
)
def test_a_command_that_only_reads(command):
    assert is_read_only("bash", {"command": command}, Site("/w", "/w", "/home/user"))


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "./ls",
        "cat a > b",
        "cat a > $OUT",
        "sed -n 'w out' a",
        "sed -n 1p -i a",
        "sort -o a a",
        "find . -delete",
        "git diff --output=a",
        "git stash",
        "echo $(touch a)",
        "$TOOL a",
        "source setup.sh",
        "ls 'unclosed",
    ],
)
def test_a_command_that_may_write(command):
    assert not is_read_only("bash", {"command": command}, Site("/w", "/w", "/home/user"))


async def test_a_read_only_call_is_not_even_scanned(run, tmp_path):
    await run.tell(bash("ls", call_id="looks"))
    lay(tmp_path, {"by hand": ""})
    await run.tell(ToolResult(call_id="looks"))
    await run.tell(bash("ls"))
    assert run.blamed() == []

    await run.tell(Claim())
    assert run.blamed() == [None]


async def test_a_call_with_no_result_is_a_suspect_until_its_turn_ends(run, tmp_path):
    await run.call("refused")
    await run.call("one", tmp_path)
    await run.tell(Claim())
    await run.call("two", tmp_path)

    assert run.blamed() == [None, "two"]


async def test_another_run_in_the_same_folder_is_a_suspect(run, tmp_path):
    other = Run(run.recorder.workspace, run.store)
    await other.call("theirs")
    await run.call("one", tmp_path)
    await other.tell(ToolResult(call_id="theirs"))
    await run.call("two", tmp_path)

    assert (run.blamed(), other.blamed()) == ([None, "two"], [None])


async def test_a_finished_call_is_kept_until_every_run_in_the_folder_has_looked(run, tmp_path):
    workspace = run.recorder.workspace
    other = Run(workspace, run.store)
    await other.call("theirs", tmp_path)
    for name in ("one", "two", "three"):
        await run.call(name, tmp_path)
    await other.tell(Claim())
    await run.call("four", tmp_path)

    assert other.events[-2].overlapping == ("one", "two", "three")
    assert list(workspace.calls) == ["four"]


async def test_a_second_result_of_a_call_long_over_is_not_blamed(run, tmp_path):
    for name in ("one", "two"):
        await run.call(name, tmp_path)
    lay(tmp_path, {"by a person": ""})
    await run.tell(ToolResult(call_id="one"))

    assert run.events[-1].cause == "between"


async def test_a_snapshot_that_could_not_be_recorded_is_owed_as_missing(run, tmp_path):
    await run.call("one", tmp_path)
    lay(tmp_path, {"by hand": ""})
    run.away = True
    await run.call("two")
    run.away = False
    await run.tell(ToolResult(call_id="two"))

    assert run.blamed() == ["one", None, None]
    assert moments(run.events)[2].snapshot.missing == "The gateway is away"


async def test_a_scan_that_hangs_holds_up_one_call_for_a_while_and_then_none(run, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SCAN_SECONDS", 0.2)
    put, released = run.store.put, asyncio.Event()

    async def hanging(objects):
        await released.wait()
        await put(objects)

    run.store.put = hanging
    await run.call("one", tmp_path)
    reasons = [each.snapshot.missing for each in moments(run.events)]
    assert ["took over" in reasons[0], "still under way" in reasons[1]] == [True, True]

    monkeypatch.undo()
    released.set()
    await asyncio.to_thread(eventually, run.recorder.workspace._overdue.done)
    await run.call("two", tmp_path)
    assert run.blamed() == [None, None, "two"]


async def test_a_restarted_sidecar_still_knows_the_call_that_was_running(run, tmp_path):
    await run.call("one")
    run.recorder = Recorder(Workspace(tmp_path, Place(), Quota()))
    lay(tmp_path, {"one": ""})
    await run.tell(ToolResult(call_id="one"))

    assert run.blamed() == ["one"]


async def test_a_link_in_the_workspaces_place_is_not_followed(tmp_path):
    run = Run(Workspace(folder := lay(tmp_path / "work", {}), Place(), Quota()), MemoryStore())
    await run.call("swap")
    folder.rmdir()
    folder.symlink_to(lay(tmp_path / "private", {"token": "x"}))
    await run.tell(ToolResult(call_id="swap"))

    start, last = moments(run.events)
    assert (await kept(run.store, start.tree), "cannot be read" in last.snapshot.missing) == (set(), True)
