"""What the blocking and the asynchronous client both send and read."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from agentguard.errors import InvalidInputError
from agentguard.trace.events import AgentEvent, Decision, Halt, Outcome, RequestState, new_id
from agentguard.trace.terms import Adapter, Lever, Mode, Signal, Terms
from agentguard.v1 import agent_pb2
from agentguard.v1.casework_pb2 import RecordOnCaseRequest
from agentguard.v1.snapshots_pb2 import SnapshotTerms
from agentguard.wire import LONGEST_WAIT_SECONDS, event_to_wire, to_fields, to_message

# No rewrites: a caller that overlooked one would run a call that was never judged.
PLAIN_ADAPTER = Adapter(
    name="python",
    observes=(Signal.PROMPTS, Signal.TOOL_CALLS, Signal.TOOL_RESULTS, Signal.EXIT_CODES, Signal.CLAIMS),
    controls=(Lever.BLOCK, Lever.ADD_CONTEXT, Lever.REFUSE_STOP, Lever.END_RUN),
)


def open_request(
    session: str | None,
    adapter: Adapter,
    cwd: str | None,
    home: str | None,
    mode: Mode,
    terms: Terms | None,
    dirty_files: Sequence[str],
    labels: Mapping[str, str] | None,
) -> agent_pb2.OpenRunRequest:
    fields = {
        "session": new_id() if session is None else session,
        "adapter": adapter.model_dump(),
        "cwd": os.path.abspath(cwd or "."),
        "home": os.path.expanduser("~") if home is None else home,
        "mode": mode,
        "terms": terms and terms.model_dump(),
        "dirty_files": dirty_files,
        "labels": labels,
    }
    with _fit_for_the_wire("run"):
        return to_message(agent_pb2.OpenRunRequest, fields)


@contextmanager
def _fit_for_the_wire(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # half of a surrogate pair, or a number out of range
        raise InvalidInputError(f"cannot be sent ({error})", place=place) from None


@dataclass(frozen=True)
class Ticket:
    """What lets a client add to one run."""

    run_id: str
    run_token: str = field(repr=False)
    mode: Mode
    takes_rewrites: bool
    snapshots: SnapshotTerms | None
    """None if they are switched off."""

    @classmethod
    def of(cls, response: agent_pb2.OpenRunResponse, adapter: Adapter) -> "Ticket":
        mode = Mode(to_fields(response).get("mode") or Mode.ENFORCE)
        snapshots = response.snapshots if response.HasField("snapshots") else None
        return cls(response.run_id, response.run_token, mode, Lever.REWRITE in adapter.controls, snapshots)

    def submission(self, event: AgentEvent) -> agent_pb2.SubmitRequest:
        with _fit_for_the_wire("event"):
            return agent_pb2.SubmitRequest(
                run_id=self.run_id, run_token=self.run_token, event=event_to_wire(event)
            )

    def record(self, entries: Sequence[Mapping[str, object]]) -> RecordOnCaseRequest:
        bodies = [json.dumps(dict(each)) for each in entries]
        return RecordOnCaseRequest(run_id=self.run_id, run_token=self.run_token, entries=bodies)

    def decision(self, response: agent_pb2.SubmitResponse) -> Decision:
        fields = to_fields(response.decision)
        if fields.get("outcome") not in tuple(Outcome):
            fields["outcome"] = Outcome.DENY
        if "rewrite" in fields and not self.takes_rewrites:  # another client opened this session first
            fields |= {
                "outcome": Outcome.DENY,
                "reason": f"Make the call with {fields.pop('rewrite')} instead.",
            }
        return Decision.model_validate(fields)

    def wait(self, request_id: str, seconds: float) -> agent_pb2.WaitForVerdictRequest:
        return agent_pb2.WaitForVerdictRequest(
            run_id=self.run_id,
            run_token=self.run_token,
            request_id=request_id,
            wait_seconds=min(seconds, LONGEST_WAIT_SECONDS),
        )


def state_of(response: agent_pb2.WaitForVerdictResponse) -> RequestState:
    return RequestState(to_fields(response)["state"])


def pending_request(decision: Decision) -> str | None:
    if decision.rule == Halt.SUSPENDED.rule:
        return decision.rule
    request = decision.request
    waiting = decision.outcome is Outcome.HOLD and request and request.state is RequestState.PENDING
    return request.id if request and waiting else None


def sent_again(event: AgentEvent) -> AgentEvent:
    return event.model_copy(update={"id": new_id(), "parent": event.id})


def expired(decision: Decision) -> Decision:
    assert decision.request
    return decision.model_copy(
        update={
            "request": decision.request.model_copy(update={"state": RequestState.EXPIRED}),
            "reason": f"Expired, not run: nobody answered request {decision.request.id} in time. "
            "Making the same call again asks again.",
        }
    )
