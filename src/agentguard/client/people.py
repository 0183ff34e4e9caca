"""The client of the people-facing service, for the command line."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, cast

import grpc
from google.protobuf.message import Message

from agentguard.client.channel import OPTIONS, worded_errors
from agentguard.client.snapshots import PersonStore, in_threads
from agentguard.errors import ConflictError, InvalidInputError, NotPermittedError, UnavailableError
from agentguard.home import Home
from agentguard.plans.record import Plan
from agentguard.trace.chain import Document, canonical, document
from agentguard.trace.events import Event
from agentguard.trace.limits import MAX_EVENT_BYTES
from agentguard.v1 import casework_pb2, changes_pb2, plans_pb2, policies_pb2
from agentguard.v1 import people_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceStub
from agentguard.v1.replays_pb2 import ReplayHandle, ReplayProgress, StartReplayRequest

_IMPORT_BYTES_A_MESSAGE = 2**20


class BasePeople(ABC):
    """What a laptop and a cluster both offer. A command that uses only this works on both."""

    namespace: str | None = None
    """None on a laptop, and empty for all of a cluster's."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    @property
    def where(self) -> str:
        """To end a sentence that says that nothing was found."""
        return f" in {self.namespace}" if self.namespace else ""

    def changes(self, cursor: str, *, wait_seconds: float = 0) -> changes_pb2.WaitForChangesResponse:
        request = changes_pb2.WaitForChangesRequest(cursor=cursor, wait_seconds=wait_seconds)
        return cast(changes_pb2.WaitForChangesResponse, self._one("WaitForChanges", request))

    def runs(
        self, limit: int = 0, *, name: str = "", wanted: pb.RunFilter | None = None, offset: int = 0
    ) -> Iterator[pb.Run]:
        request = pb.ListRunsRequest(limit=limit, name=name, filter=wanted, offset=offset)
        return self._many("ListRuns", request)

    def run(self, run_id: str) -> pb.Run:
        return cast(pb.Run, self._one("GetRun", pb.GetRunRequest(run_id=run_id)))

    def events(self, run_id: str, *, after: int = 0, follow: bool = False) -> Iterator[pb.StoredEvent]:
        return self._many("ReadEvents", pb.ReadEventsRequest(run_id=run_id, after_seq=after, follow=follow))

    def stretch(self, run_id: str, *, after: int, until: int) -> Iterator[pb.StoredEvent]:
        """The events after one seq, up to another. A cluster gives only so much at a time."""
        while after < until:
            request = pb.ReadEventsRequest(run_id=run_id, after_seq=after, limit=until - after)
            before = after
            for stored in self._many("ReadEvents", request):
                yield stored
                after = stored.seq
            if after == before:
                return

    def find_events(self, request: pb.FindEventsRequest) -> list[int]:
        return list(self._one("FindEvents", request).seqs)

    def snapshots(self, run_id: str) -> PersonStore:
        return PersonStore(in_threads(self._one), run_id)

    def continue_run(self, run_id: str, reason: str = "") -> pb.Run:
        return cast(pb.Run, self._one("ContinueRun", pb.ContinueRunRequest(run_id=run_id, reason=reason)))

    def decision(self, decision_id: str) -> pb.GetDecisionResponse:
        request = pb.GetDecisionRequest(decision_id=decision_id)
        return cast(pb.GetDecisionResponse, self._one("GetDecision", request))

    def exception(self, decision_id: str) -> str:
        """An AgentPolicy, as JSON."""
        return str(
            self._one("WriteException", pb.WriteExceptionRequest(decision_id=decision_id)).manifest_json
        )

    def diagnosis(self, run_id: str) -> pb.GetDiagnosisResponse:
        return cast(pb.GetDiagnosisResponse, self._one("GetDiagnosis", pb.GetDiagnosisRequest(run_id=run_id)))

    def policies(self) -> policies_pb2.Policies:
        return cast(policies_pb2.Policies, self._one("GetPolicies", policies_pb2.GetPoliciesRequest()))

    def hit_counts(self, days: int) -> policies_pb2.HitCounts:
        return cast(policies_pb2.HitCounts, self._one("CountHits", policies_pb2.CountHitsRequest(days=days)))

    def hits(self, rule: str, days: int) -> Iterator[policies_pb2.Hit]:
        return self._many("ListHits", policies_pb2.ListHitsRequest(rule=rule, days=days))

    def start_replay(self, request: StartReplayRequest) -> ReplayHandle:
        return cast(ReplayHandle, self._one("StartReplay", request))

    def poll_replay(self, handle: ReplayHandle) -> ReplayProgress:
        return cast(ReplayProgress, self._one("PollReplay", handle))

    def holds(self, *, settled_too: bool = False) -> Iterator[pb.Hold]:
        return self._many("ListHolds", pb.ListHoldsRequest(all=settled_too))

    def settled_holds(self, limit: int, offset: int = 0) -> Iterator[pb.Hold]:
        return self._many("ListSettledHolds", pb.ListSettledHoldsRequest(limit=limit, offset=offset))

    def hold(self, request_id: str) -> pb.Hold:
        return cast(pb.Hold, self._one("GetHold", pb.GetHoldRequest(request_id=request_id)))

    def plans(self, run_id: str = "", limit: int = 0) -> Iterator[Plan]:
        return map(_plan, self._many("ListPlans", plans_pb2.ListPlansRequest(run_id=run_id, limit=limit)))

    def plan(self, reference: str) -> Plan:
        return _plan(self._one("GetPlan", plans_pb2.PlanRequest(reference=reference)))

    def plan_asked_about(self, hold: pb.Hold) -> Plan:
        plan = self.plan(hold.plan_id)
        if not (plan.review and plan.review.digest == hold.digest):
            raise ConflictError(
                f"{plan.id} is not the plan that {hold.id} asks about", fix="Do not approve it."
            )
        return plan

    def frontier(self, reference: str) -> str:
        """As JSON."""
        return str(self._one("GetFrontier", plans_pb2.PlanRequest(reference=reference)).frontier_json)

    def propose_plan(self, run_id: str) -> Plan:
        return _plan(self._one("ProposePlan", plans_pb2.ProposePlanRequest(run_id=run_id)))

    def cancel_plan(self, reference: str) -> Plan:
        return _plan(self._one("CancelPlan", plans_pb2.PlanRequest(reference=reference)))

    def undo_plan(self, reference: str) -> Plan:
        return _plan(self._one("UndoPlan", plans_pb2.PlanRequest(reference=reference)))

    def cases(self, states: Iterable[str], limit: int = 0, *, without_frozen: bool = False) -> Iterator[str]:
        """A case, a query and its answer are all JSON."""
        request = pb.ListCasesRequest(states=states, limit=limit, without_frozen=without_frozen)
        return (each.case_json for each in self._many("ListCases", request))

    def case(self, reference: str) -> str:
        return str(self._one("GetCase", pb.GetCaseRequest(reference=reference)).case_json)

    def confirm_case(self, case_id: str, revision: int, correction: pb.Correction) -> str:
        request = pb.ConfirmCaseRequest(case_id=case_id, revision=revision, correction=correction)
        return str(self._one("ConfirmCase", request).case_json)

    def retire_cases(self, reference: str, *, undo: bool = False) -> Iterator[str]:
        request = pb.RetireCasesRequest(reference=reference, undo=undo)
        return (each.case_json for each in self._many("RetireCases", request))

    def search_cases(self, query: str) -> str:
        return str(self._one("SearchCases", pb.SearchCasesRequest(query_json=query)).similar_json)

    def import_cases(self, cases: Iterable[str]) -> pb.ImportCasesResponse:
        return cast(pb.ImportCasesResponse, self._one("ImportCases", pb.ImportCasesRequest(cases=cases)))

    def frozen(self, fingerprints: Iterable[str], run_id: str = "") -> set[str]:
        """Those that belong to test data."""
        request = pb.FindFrozenRequest(fingerprints=sorted(fingerprints), run_id=run_id)
        return set(self._one("FindFrozen", request).fingerprints)

    def open_casework(self, entries: Iterable[str], *, key: str = "") -> casework_pb2.Appended:
        """An entry is JSON."""
        request = casework_pb2.OpenCaseworkRequest(key=key, entries=entries)
        return cast(casework_pb2.Appended, self._one("OpenCasework", request))

    def append_to_casework(self, case_id: str, entries: Iterable[str]) -> casework_pb2.Appended:
        request = casework_pb2.AppendToCaseworkRequest(case_id=case_id, entries=entries)
        return cast(casework_pb2.Appended, self._one("AppendToCasework", request))

    def list_casework(self, limit: int = 0) -> Iterator[casework_pb2.Casework]:
        return self._many("ListCasework", casework_pb2.ListCaseworkRequest(limit=limit))

    def read_casework(self, case_id: str) -> casework_pb2.ReadCaseworkResponse:
        request = casework_pb2.ReadCaseworkRequest(case_id=case_id)
        return cast(casework_pb2.ReadCaseworkResponse, self._one("ReadCasework", request))

    def ask_about_step(self, case_id: str, step: str) -> pb.Hold:
        request = casework_pb2.AskAboutStepRequest(case_id=case_id, step=step)
        return cast(pb.Hold, self._one("AskAboutStep", request))

    @abstractmethod
    def give_verdict(self, hold: pb.Hold, *, approve: bool, reason: str = "") -> pb.Hold: ...

    @abstractmethod
    def add_policy(self, manifest: Document) -> str:
        """Returns the command that takes it back."""

    @abstractmethod
    def spelled(self, command: str) -> str:
        """One of our commands, as this person would type it."""

    @abstractmethod
    def _one(self, method: str, request: Message) -> Any: ...

    @abstractmethod
    def _many(self, method: str, request: Message) -> Iterator[Any]: ...


class People(BasePeople):
    def __init__(self, home: Home, *, timeout: float = 30) -> None:
        try:
            token = home.people_token.read_text().strip()
        except FileNotFoundError:
            raise UnavailableError(
                f"AgentGuard has never run in {home.path}", fix="Start it with `agentguard up --detach`."
            ) from None
        except OSError as error:
            raise NotPermittedError(
                f"cannot be read ({error.strerror})", place=str(home.people_token), fix="Run as its owner."
            ) from None
        self._address, self._timeout = home.people_address, timeout
        self._metadata = (("authorization", f"Bearer {token}"),)
        self._channel = grpc.insecure_channel(self._address, OPTIONS)
        self._stub = PeopleServiceStub(self._channel)

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def status(self) -> pb.GetStatusResponse:
        return cast(pb.GetStatusResponse, self._one("GetStatus", pb.GetStatusRequest()))

    def give_verdict(self, hold: pb.Hold, *, approve: bool, reason: str = "") -> pb.Hold:
        request = pb.GiveVerdictRequest(
            request_id=hold.id, digest=hold.digest, approve=approve, reason=reason
        )
        return cast(pb.Hold, self._one("GiveVerdict", request))

    def add_policy(self, manifest: Document) -> str:
        [applied] = self.apply([json.dumps(manifest)])
        return self.spelled(f"delete policy {applied.name}")

    def apply(self, manifests: Iterable[str]) -> list[pb.Resource]:
        return list(self._one("ApplyResources", pb.ApplyResourcesRequest(manifests=manifests)).resources)

    def submit_plan(self, manifest: Document) -> tuple[Plan, bool]:
        """Also gives whether it is new."""
        answer = self._one("SubmitPlan", plans_pb2.SubmitPlanRequest(manifest_json=json.dumps(manifest)))
        return _plan(answer.plan), answer.created

    def import_run(self, events: Sequence[Event]) -> pb.ImportRunResponse:
        requests = list(_import_requests(events))  # an error while gRPC iterates would lose its words
        with worded_errors(self._address):
            return self._stub.ImportRun(iter(requests), metadata=self._metadata)

    def resources(self, kind: str = "") -> Iterator[pb.Resource]:
        return self._many("ListResources", pb.ListResourcesRequest(kind=kind))

    def delete(self, kind: str, name: str) -> pb.Resource:
        return cast(pb.Resource, self._one("DeleteResource", pb.DeleteResourceRequest(kind=kind, name=name)))

    def spelled(self, command: str) -> str:
        return f"agentguard {command}"

    def _one(self, method: str, request: Message) -> Any:
        with worded_errors(self._address):
            return getattr(self._stub, method)(request, metadata=self._metadata, timeout=self._timeout)

    def _many(self, method: str, request: Message) -> Iterator[Any]:
        """No deadline: a long run, or a pager that reads it slowly, takes as long as it takes."""
        with worded_errors(self._address):
            yield from getattr(self._stub, method)(request, metadata=self._metadata)


def _plan(message: plans_pb2.Plan) -> Plan:
    return Plan.model_validate_json(message.plan_json)


def _import_requests(events: Sequence[Event]) -> Iterator[pb.ImportRunRequest]:
    bodies: list[str] = []
    size = 0
    for event in events:
        body = canonical(document(event))
        if len(body) > MAX_EVENT_BYTES:
            raise InvalidInputError(
                f"is over {MAX_EVENT_BYTES >> 20} MiB, which the ledger does not take",
                place=f"event {event.seq}",
                fix="Shorten it, or diagnose the file without importing it.",
            )
        if size + len(body) > _IMPORT_BYTES_A_MESSAGE:
            yield pb.ImportRunRequest(events=bodies)
            bodies, size = [], 0
        bodies.append(body)
        size += len(body)
    yield pb.ImportRunRequest(events=bodies)
