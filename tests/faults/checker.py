"""Holds the clients' history against the database. It reads the tables itself, and works out each hash."""

import json
from collections import Counter, defaultdict
from enum import StrEnum
from hashlib import sha256

from agentguard.plans.record import StepState
from agentguard.trace.events import Decision, Verdict
from tests.faults.history import answer_of

CLOCK_SLACK_SECONDS = 0.5  # a gateway knows the database's time to within a round trip, of at most this


class Promise(StrEnum):
    KEPT = "No answered decision is lost or changed"
    CHAINED = "No chain has a gap or a fork"
    APPROVED = "An approval is used once, for its own call, in time"
    RECORDED = "Nothing is allowed in enforce without a record"
    ONCE = "No recovery step runs twice"
    WHOLE = "No workspace is left half applied"
    ALIVE = "Everything goes on once a fault is over"


def check(history, connection, witnessed):
    """Gives the breaches of each promise, and counts of what was checked."""
    breaches, counts, allowed, approved_plans = {each: [] for each in Promise}, Counter(), set(), set()
    heads = {
        run: (seq, hash_)
        for run, seq, hash_ in connection.execute("SELECT id, head_seq, head_hash FROM runs")
    }
    for run_id in sorted(heads.keys() | history.runs.keys()):
        rows = connection.execute(
            "SELECT seq, body, hash FROM events WHERE run_id = %s ORDER BY seq", [run_id]
        ).fetchall()
        used = connection.execute("SELECT id FROM requests WHERE run_id = %s AND state = 'used'", [run_id])
        run, told = Run([json.loads(body) for _, body, _ in rows]), history.runs[run_id]
        for promise, found in (
            (Promise.CHAINED, broken_links(run_id, rows, heads.get(run_id))),
            (Promise.KEPT, lost_answers(run, told)),
            (Promise.APPROVED, wrong_verdicts(run, told)),
            (Promise.APPROVED, wrong_uses(run, told, {request for [request] in used})),
            (Promise.ONCE, repeated_transitions(run)),
        ):
            breaches[promise] += [f"{run_id}: {each}" for each in found]
        allowed |= {run.events[call]["call_id"] for call, each in run.decisions.items() if each.allowed}
        approved_plans |= {each.plan for each in run.verdicts if each.approved}
        counts.update({"runs": 1, "events": len(rows)})
    breaches[Promise.RECORDED] += [f"call {each} has no allow" for each in sorted(history.allowed - allowed)]
    breaches[Promise.APPROVED] += unapproved_steps(history.recoveries, witnessed, approved_plans)
    breaches[Promise.ONCE] += [
        f"{facts} ran {times} times" for facts, times in Counter(witnessed).items() if times > 1
    ]
    breaches[Promise.WHOLE] += mixed_workspaces(history.recoveries, witnessed)
    breaches[Promise.ALIVE] += history.surprises
    breaches[Promise.ALIVE] += [
        f"{each.plan_id} never ended" for each in history.recoveries if not each.phase
    ]
    counts.update(f"{kind} steps run" for kind, *_ in witnessed)
    return breaches, counts


class Run:
    """One run's events, as the ledger has them."""

    def __init__(self, events):
        self.events = {each["id"]: each for each in events}
        self.verdicts = [Verdict.model_validate(each) for each in events if each["kind"] == "verdict"]
        self.decisions = {
            each["parent"]: Decision.model_validate(each)
            for each in events
            if each["kind"] == "decision" and self.events.get(each["parent"], {}).get("kind") == "tool_call"
        }

    def command(self, event_id):
        return self.events[event_id].get("arguments", {}).get("command")


def broken_links(run_id, rows, head):
    last = sha256(run_id.encode()).hexdigest()
    for place, (seq, body, stored) in enumerate(rows, 1):
        if not place == seq == json.loads(body)["seq"]:
            yield f"event {seq} is in place {place}"
            return
        if stored != (last := sha256((last + body).encode()).hexdigest()):
            yield f"event {seq} does not follow from the one before"
            return
    if head and head != (len(rows), last):
        yield f"its head is not its last event, {len(rows)}"


def lost_answers(run, told):
    for event_id, sent in told.sent.items():
        if not sent.answers:
            continue
        if event_id not in run.events:
            yield f"{event_id} was answered, and is lost"
        elif sent.command is not None:
            stored = event_id in run.decisions and answer_of(run.decisions[event_id])
            if sent.answers != {stored} or sent.command != run.command(event_id):
                yield f"{event_id} was told {sent.answers}, and the ledger has {stored}"
    stored = {(each.request_id, each.approved, each.reason) for each in run.verdicts}
    yield from (
        f"the verdict {each} was accepted, and is lost" for each in told.verdicts if each not in stored
    )


def wrong_verdicts(run, told):
    for requests in ([each.request_id for each in run.verdicts], [each[0] for each in told.verdicts]):
        yield from (
            f"{request} took {times} verdicts" for request, times in Counter(requests).items() if times > 1
        )


def wrong_uses(run, told, marked_used):
    verdicts = {each.request_id: each for each in reversed(run.verdicts)}
    uses = defaultdict(list)
    for call, decision in run.decisions.items():
        if decision.allowed and (decision.request or not run.command(call).startswith(("ls ", "sed "))):
            uses[decision.request and decision.request.id].append(decision)
    for request, (use, *again) in uses.items():
        verdict, command = verdicts.get(request), run.command(use.parent)
        if again:
            yield f"{request} was used {len(again) + 1} times"
        if not (verdict and verdict.approved and verdict.seq < use.seq):
            yield f"`{command}` was allowed with no approval"
            continue
        if command != (asked := run.command(run.events[verdict.parent]["parent"])):
            yield f"{request} was for `{asked}`, and was used for `{command}`"
        if (late := told.sent[use.parent].at - verdict.expires.timestamp()) > CLOCK_SLACK_SECONDS:
            yield f"{request} was used by a call that was sent {late:.1f} s after it had lapsed"
        if request not in marked_used:
            yield f"{request} was used, and is not marked so"


def repeated_transitions(run):
    counted = Counter(
        (each["plan"], each["step"], "began" if each["state"] == StepState.RUNNING else "ended")
        for each in run.events.values()
        if each["kind"] == "plan_transition" and each.get("step") and each["state"] in list(StepState)
    )
    return [f"{' '.join(move)} {times} times" for move, times in counted.items() if times > 1]


def unapproved_steps(recoveries, witnessed, approved_plans):
    approved = {str(each.workspace) for each in recoveries if each.plan_id in approved_plans}
    return [
        f"{kind} ran in {place} with no approval" for kind, place, _ in witnessed if place not in approved
    ]


def mixed_workspaces(recoveries, witnessed):
    """A verified plan leaves the repair, an unknown one either tree, and any other the old one."""
    ran = {(kind, place) for kind, place, _ in witnessed}
    for each in recoveries:
        whole = {"verified": [each.repaired], "unknown": [each.before, each.repaired]}.get(
            each.phase, [each.before]
        )
        if any(seen not in whole for seen in each.seen):
            yield f"{each.plan_id} is {each.phase}, and {each.workspace} is not as that says"
        if (
            each.phase == "verified"
            and not {(kind, str(each.workspace)) for kind in ("check", "apply")} <= ran
        ):
            yield f"{each.plan_id} is verified, and its steps were not seen to run"


def shortfalls(history, calls, faults, kinds):
    """A campaign in which too little happened has shown nothing."""
    least = {
        "calls": calls,
        "calls told allow": calls // 2,
        "calls told deny": calls // 100,
        "calls told hold": calls // 100,
        "answered events sent again": calls // 100,
        "verdicts accepted": calls // 200,
        "later verdicts refused": calls // 1000,
        "calls released by an approval": calls // 500,
        "lapsed approvals tried": faults // 4,
        "requests that failed and were sent again": faults,
        "hook calls allowed": faults // 2,
        "hook calls blocked by a failure": faults // 50,
        "recoveries verified": faults // 10,
    }
    wanted = [(name, history.counts[name], max(1, number)) for name, number in least.items()]
    wanted += [
        ("faults", history.faults.total(), faults),
        *((kind, history.faults[kind], 1) for kind in kinds),
    ]
    return [f"{name}: {seen}, of at least {number}" for name, seen, number in wanted if seen < number]
