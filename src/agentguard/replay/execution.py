"""Makes a run's calls again, on its snapshots, and compares what comes of them with the record.

Each call starts from the files that the agent had, so one that diverges, or is skipped, spoils no later one.
"""

import shlex
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from agentguard.errors import ConflictError, NotFoundError
from agentguard.guard.state import RunState, walk
from agentguard.ledger.jobs import Progress
from agentguard.replay import comparing, file_tools
from agentguard.replay.file_tools import FILE_TOOLS, UnrepeatableError
from agentguard.replay.redeciding import is_redacted
from agentguard.replay.reports import Divergence, Execution, Repeated
from agentguard.sandbox.contract import Attempt, Ending, Sandbox
from agentguard.shell.paths import is_under, resolve
from agentguard.snapshots.history import Moment, moments
from agentguard.snapshots.store import Store
from agentguard.text import one_line
from agentguard.trace.events import Event, Snapshot, ToolCall, ToolResult
from agentguard.trace.terms import Capture

MAX_CALLS = 500
_MOST_DIFFS = 10


@dataclass
class _Past:
    call: ToolCall
    """With the arguments that it ran with."""
    state: RunState
    allowed: bool
    before: str
    """Empty if that snapshot is missing."""
    result: ToolResult | None = None
    moment: Moment | None = None
    """The first snapshot that it may have had a part in."""


async def execute(
    run_id: str,
    events: Sequence[Event],
    store: Store,
    sandbox: Sandbox,
    *,
    key: str,
    start: int = 0,
    report: Callable[[Progress], Awaitable[None]],
) -> Execution:
    """From the snapshot that stood at event `start`. With the same `key`, no call is made a second time."""
    if events[0].capture is not Capture.LIVE:
        raise ConflictError(f"{run_id} is {events[0].capture}, and only a live run's calls are made again")
    first = _starting_point(run_id, events, start)
    pasts = [past for past in _pasts(run_id, events) if _place(past) > first.seq]
    repeater = _Repeater(store, sandbox, f"replay/{run_id}/{key}")
    calls: list[Repeated] = []
    diverged: list[Repeated] = []
    for done, past in enumerate(pasts[:MAX_CALLS]):
        await report(Progress(f"Repeating event {past.call.seq}", done, min(len(pasts), MAX_CALLS)))
        calls.append(repeated := await repeater.repeat(past, with_diffs=len(diverged) < _MOST_DIFFS))
        if repeated.divergences:
            diverged.append(repeated)
    return Execution(
        run_id=run_id,
        start=first.seq,
        first_divergence=next(iter(diverged), None),
        calls=tuple(calls),
        notes=tuple(
            f"It stopped after {MAX_CALLS} calls. Go on with `--from {past.call.seq}`."
            for past in pasts[MAX_CALLS : MAX_CALLS + 1]
        ),
    )


def _starting_point(run_id: str, events: Sequence[Event], start: int) -> Snapshot:
    if start > len(events):
        raise NotFoundError(f"{run_id} has only {len(events)} events", fix="See `agentguard runs show`.")
    taken = [event for event in events if isinstance(event, Snapshot) and event.tree]
    if not taken:
        raise ConflictError(
            f"{run_id} has no snapshot to start from",
            fix="Snapshots are taken beside a live agent. See docs/concepts/snapshots.md.",
        )
    return next((each for each in reversed(taken) if each.seq <= start), taken[0])


def _pasts(run_id: str, events: Sequence[Event]) -> list[_Past]:
    pasts: dict[str, _Past] = {}
    history, tree = {moment.snapshot.id: moment for moment in moments(events)}, ""
    for event, decision, state in walk(run_id, events):
        if isinstance(event, ToolCall):  # of a held call, the last try is the one that counts
            rewritten = {"arguments": decision.rewrite} if decision and decision.rewrite is not None else {}
            allowed = decision is not None and decision.allowed
            pasts[event.call_id] = _Past(event.model_copy(update=rewritten), state, allowed, tree)
        elif isinstance(event, ToolResult) and event.call_id in pasts:
            pasts[event.call_id].result = event
        elif isinstance(event, Snapshot):
            moment = history[event.id]
            for past in (pasts[call.call_id] for call in moment.calls):
                if past.moment is None:
                    past.moment, past.before = moment, tree
            tree = event.tree
    return sorted(pasts.values(), key=lambda past: past.call.seq)


def _place(past: _Past) -> int:
    return past.moment.snapshot.seq if past.moment else past.call.seq


@dataclass(frozen=True)
class _Repeater:
    store: Store
    sandbox: Sandbox
    prefix: str

    async def repeat(self, past: _Past, *, with_diffs: bool) -> Repeated:
        call = past.call
        named = Repeated(
            seq=call.seq,
            call_id=call.call_id,
            call=one_line(f"{call.tool} {call.subject}", 200),
            status="skipped",
        )
        try:
            found, tree = await self._make(past)
        except UnrepeatableError as why:
            return named.model_copy(update={"note": str(why)})
        note = ""
        if past.moment and not (past.moment.tree and past.moment.call):
            note = "Its files were not compared: no snapshot shows what this call alone did."
        elif tree:
            found += await comparing.of_files(
                self.store, past.moment.tree if past.moment else past.before, tree
            )
        elif not found:
            note = "Its files were not compared: what it left could not be kept."
        kept = tuple(each if with_diffs else each.model_copy(update={"diff": ""}) for each in found)
        return named.model_copy(
            update={"status": "diverged" if found else "same", "note": note, "divergences": kept}
        )

    async def _make(self, past: _Past) -> tuple[list[Divergence], str | None]:
        """How its result differs, and the tree that it leaves."""
        if objection := _objection(past):
            raise UnrepeatableError(objection)
        call, anchors = past.call, past.state.terms.anchors
        if call.tool.lower() in FILE_TOOLS:
            try:
                site, left = past.state.site(call.cwd), past.moment is not None
                return [], await file_tools.carry_out(
                    self.store, past.before, call, site, left_a_snapshot=left
                )
            except ConflictError as error:
                return [Divergence(what="result", detail=f"It fails now. {error.problem}.")], None
        attempt = Attempt(
            id=f"{self.prefix}/{call.seq}",
            tree=past.before,
            workspace=anchors.workspace,
            command=_command(past),
            image=anchors.image,
            keep_tree=True,
        )
        outcome = await self.sandbox.run(attempt)
        if outcome.ending in (Ending.NOT_STARTED, Ending.UNKNOWN):
            raise UnrepeatableError(f"The sandbox gave no outcome: {outcome.in_words}.")
        return list(
            comparing.of_results(past.result or ToolResult(call_id=call.call_id), outcome)
        ), outcome.tree


def _objection(past: _Past) -> str:
    tool, result = past.call.tool.lower(), past.result
    if not past.allowed:
        return "It was not allowed to run."
    if result is None and not (past.moment and past.moment.snapshot.call_id == past.call.call_id):
        return "Nothing shows that it ran."
    if is_redacted(past.call):
        return "Its stored arguments were redacted or cut, so it is never run again."
    if tool in ("read", "search"):
        return "It only reads."
    if tool not in (*FILE_TOOLS, "bash", "shell"):
        return "Only the agent's client has this tool."
    if not past.before:
        return "The snapshot that it started from is missing."
    if result and result.status == "error" and tool in FILE_TOOLS:
        return "The client refused it."
    if (
        result
        and result.status == "unknown"
        and result.exit_code is None
        and not (result.output or past.moment)
    ):
        return "Nothing of its end is recorded, as with a command in the background."
    return ""


def _command(past: _Past) -> str:
    arguments, site = past.call.arguments, past.state.site(past.call.cwd)
    command, folder = arguments.get("command"), resolve(str(arguments.get("workdir") or "."), site)
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        raise UnrepeatableError("It has no command.")
    if not is_under(folder, site.workspace):
        raise UnrepeatableError("It ran outside the workspace.")
    return command if folder == site.workspace else f"cd {shlex.quote(folder)} || exit\n{command}"
