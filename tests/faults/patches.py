"""What is changed inside a campaign's own processes and database: its probes, and a guard to do without."""

from dataclasses import dataclass
from pathlib import Path

import agentguard
from tests.faults.checker import Promise

INSIDE = "__import__('sitecustomize')"


@dataclass(frozen=True)
class Patch:
    place: str
    """A module of `agentguard`, or a function of the database."""
    old: str
    new: str

    def applied_to(self, text):
        assert text.count(self.old) == 1, f"{self.place} has changed. Mend the patch of: {self.old}"
        return text.replace(self.old, self.new)


def before(module, statement, probe):
    return Patch(module, statement, f"{INSIDE}.{probe}; {statement}")


def after(module, statement, probe):
    return Patch(module, statement, f"{statement}; {INSIDE}.{probe}")


_SANDBOX, _RUNS = "sandbox.bubblewrap.backend", "end = await sandbox.run()"
PROBES = (
    before(_SANDBOX, _RUNS, "witness('check', attempt.workspace, attempt.tree)"),
    after(_SANDBOX, _RUNS, "failpoint('check')"),
    before(
        "sidecar.orders",
        'await ready.carry_out()\n        return "done"',
        "witness('apply', order.workspace, order.tree)",
    ),
    after(
        "snapshots.journal",
        "self._take(step, str(slot), forward=True)",
        "failpoint('apply') if slot == len(self.steps) * 3 // 4 else None",
    ),
    before("gateway.admission", "self._states.keep(Position(entry.head, step.state))", "failpoint('commit')"),
)


@dataclass(frozen=True)
class Guard:
    keeps: Promise
    faults: tuple[str, ...]
    """The kinds that it guards against. Retries and races come with any load."""
    code: tuple[Patch, ...] = ()
    functions: tuple[Patch, ...] = ()
    statements: tuple[str, ...] = ()


# Where two layers keep one promise, both go: with either left, the promise holds.
GUARDS = {
    "synchronous-commit": Guard(
        Promise.KEPT,
        ("crash postgres",),
        (Patch("ledger.database", "'synchronous_commit', 'on'", "'synchronous_commit', 'off'"),),
    ),
    "first-answer": Guard(
        Promise.KEPT,
        ("lose a gateway's answers",),
        (
            Patch(
                "gateway.admission",
                "                    return first\n",
                "                    return step.decision\n",
            ),
        ),
    ),
    "head-check": Guard(
        Promise.CHAINED,
        (),
        functions=(Patch("append", " AND head_hash = entry ->> 'after'", ""),),
        statements=("ALTER TABLE events DROP CONSTRAINT events_pkey", "CREATE INDEX ON events (run_id, seq)"),
    ),
    "single-use": Guard(
        Promise.APPROVED,
        (),
        (Patch("guard.state", "tuple(s for s in standings if s.request.id != request.id)", "standings"),),
        (Patch("append", " AND state = 'approved'", ""),),
    ),
    "call-digest": Guard(Promise.APPROVED, (), (Patch("guard.holds", "request.digest == digest and ", ""),)),
    "first-verdict": Guard(
        Promise.APPROVED, (), (Patch("ledger.requests", "_refuse_unless_pending(current)", "pass"),)
    ),
    "database-clock": Guard(
        Promise.APPROVED,
        ("set a gateway's clock back",) * 5,  # for longer than an approval lasts
        (
            Patch(
                "ledger.ledger",
                "= database.now",
                "= lambda: __import__('datetime').datetime.now().astimezone()",
            ),
        ),
    ),
    "commit-before-answer": Guard(
        Promise.RECORDED,
        ("cut a gateway from postgres",),
        (Patch("ledger.writer", "each.taken.set_exception(error)", "each.taken.set_result(True)"),),
    ),
    "hook-fails-closed": Guard(
        Promise.RECORDED,
        ("kill the sidecar",),
        (Patch("hook", "enforced=enforced", "enforced=False"),),
    ),
    "attempt-starts-once": Guard(
        Promise.ONCE,
        ("kill a worker after a check",),
        (Patch(_SANDBOX, "if claim.started:", "if False:"), Patch("ledger.attempts", " AND NOT started", "")),
    ),
    "order-taken-once": Guard(
        Promise.ONCE,
        ("kill the sidecar in an apply",),
        (
            Patch("sidecar.orders", "self._look_back(order) if order.unanswered else ", ""),
            Patch("ledger.carrying", "%s AND state = 'waiting' AND due >", "%s AND due >"),
        ),
    ),
    "apply-journal": Guard(
        Promise.WHOLE,
        ("kill the sidecar in an apply",),
        (Patch("snapshots.journal", "    journal.undo()\n", ""),),
    ),
}


def patched_sources(patches):
    """By module."""
    sources = {}
    for patch in patches:
        name, path = f"agentguard.{patch.place}", f"{patch.place.replace('.', '/')}.py"
        source = sources.get(name) or Path(agentguard.__file__).parent.joinpath(path).read_text()
        sources[name] = patch.applied_to(source)
    return sources


def remove_from_database(guard, connection):
    for patch in guard.functions:
        [[definition]] = connection.execute("SELECT pg_get_functiondef(%s::regproc)", [patch.place])
        connection.execute(patch.applied_to(definition))
    for statement in guard.statements:
        connection.execute(statement)
