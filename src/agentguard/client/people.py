"""The client of the people-facing service, for the command line."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar

import grpc

from agentguard.client.channel import OPTIONS, worded_errors
from agentguard.errors import NotPermittedError, UnavailableError
from agentguard.home import Home
from agentguard.v1 import people_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceStub

T = TypeVar("T")


class People:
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def status(self) -> pb.GetStatusResponse:
        return self._one(self._stub.GetStatus, pb.GetStatusRequest())

    def runs(self, limit: int = 0) -> Iterator[pb.Run]:
        return self._many(self._stub.ListRuns, pb.ListRunsRequest(limit=limit))

    def run(self, run_id: str) -> pb.Run:
        return self._one(self._stub.GetRun, pb.GetRunRequest(run_id=run_id))

    def events(self, run_id: str, *, after: int = 0, follow: bool = False) -> Iterator[pb.StoredEvent]:
        request = pb.ReadEventsRequest(run_id=run_id, after_seq=after, follow=follow)
        return self._many(self._stub.ReadEvents, request)

    def continue_run(self, run_id: str, reason: str = "") -> pb.Run:
        return self._one(self._stub.ContinueRun, pb.ContinueRunRequest(run_id=run_id, reason=reason))

    def decision(self, decision_id: str) -> pb.GetDecisionResponse:
        return self._one(self._stub.GetDecision, pb.GetDecisionRequest(decision_id=decision_id))

    def holds(self, *, settled_too: bool = False) -> Iterator[pb.Hold]:
        return self._many(self._stub.ListHolds, pb.ListHoldsRequest(all=settled_too))

    def hold(self, request_id: str) -> pb.Hold:
        return self._one(self._stub.GetHold, pb.GetHoldRequest(request_id=request_id))

    def give_verdict(self, hold: pb.Hold, *, approve: bool, reason: str = "") -> pb.Hold:
        request = pb.GiveVerdictRequest(
            request_id=hold.id, digest=hold.digest, approve=approve, reason=reason
        )
        return self._one(self._stub.GiveVerdict, request)

    def apply(self, manifests: Iterable[str]) -> list[pb.Resource]:
        request = pb.ApplyResourcesRequest(manifests=manifests)
        return list(self._one(self._stub.ApplyResources, request).resources)

    def resources(self, kind: str = "") -> Iterator[pb.Resource]:
        return self._many(self._stub.ListResources, pb.ListResourcesRequest(kind=kind))

    def delete(self, kind: str, name: str) -> pb.Resource:
        return self._one(self._stub.DeleteResource, pb.DeleteResourceRequest(kind=kind, name=name))

    def _one(self, method: Callable[..., T], request: Any) -> T:
        with worded_errors(self._address):
            return method(request, metadata=self._metadata, timeout=self._timeout)

    def _many(self, method: Callable[..., Iterable[T]], request: Any) -> Iterator[T]:
        """No deadline: a long run, or a pager that reads it slowly, takes as long as it takes."""
        with worded_errors(self._address):
            yield from method(request, metadata=self._metadata)
