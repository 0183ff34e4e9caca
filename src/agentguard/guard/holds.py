"""A held call meets its request: a new one, one that still waits, or a person's verdict."""

from datetime import timedelta
from hashlib import sha256

from agentguard.guard.answer import Answer, Objection
from agentguard.guard.state import MAX_OPEN_REQUESTS, RunState, Standing
from agentguard.trace.events import Outcome, Request, RequestState, ToolCall

PENDING_NOTICE = "Pending, not run: a person can release it with"


def derived_id(prefix: str, run_id: str, event_id: str) -> str:
    """The same on every replica and in every replay."""
    return f"{prefix}_{sha256(f'{prefix} {run_id} {event_id}'.encode()).hexdigest()[:20]}"


def settle(answer: Answer, state: RunState, call: ToolCall, digest: str, pending_for: timedelta) -> None:
    """`answer` has objections, and each is a hold. `digest` names exactly what would run."""
    rules = tuple(dict.fromkeys(objection.rule for objection in answer.objections))
    why = " ".join(dict.fromkeys(objection.reason for objection in answer.objections[:8]))
    live = [standing for standing in state.standings if not standing.lapsed(call.time)]
    standing = next((each for each in live if _covers(each, digest, rules)), None)
    if standing and standing.verdict:
        verdict = standing.verdict
        said = f' They said: "{verdict.reason}"' if verdict.reason else ""
        if verdict.approved:
            answer.objections = []
            answer.request = standing.request.model_copy(update={"state": RequestState.USED})
            answer.rule, answer.reason = rules[0], f"Approved by {verdict.by}, for this one call.{said}"
        else:
            answer.request = standing.request
            reason = f"Denied, not run: {verdict.by} refused this call. Do not try it another way.{said}"
            answer.objections = [Objection(Outcome.DENY, rules[0], reason)]
    elif (
        not standing
        and sum(each.request.state is not RequestState.DENIED for each in live) >= MAX_OPEN_REQUESTS
    ):
        reason = (
            f"{why} {MAX_OPEN_REQUESTS} calls of this run already wait for a person. Wait for their answers."
        )
        answer.objections = [Objection(Outcome.DENY, rules[0], reason)]
    else:
        answer.request = request = (
            standing.request
            if standing
            else Request(
                id=derived_id("req", state.run_id, call.id),
                digest=digest,
                expires=call.time and call.time + pending_for,
                rules=rules,
            )
        )
        reason = (
            f"{why} {PENDING_NOTICE} `{state.command(f'approve {request.id}')}`. "
            "After that, exactly the same call passes once."
        )
        answer.objections = [Objection(Outcome.HOLD, rules[0], reason)]


def _covers(standing: Standing, digest: str, rules: tuple[str, ...]) -> bool:
    """A person who approved saw some reasons. A reason that has come up since needs asking again."""
    request = standing.request
    return request.digest == digest and (
        request.state is RequestState.DENIED or set(rules) <= set(request.rules)
    )
