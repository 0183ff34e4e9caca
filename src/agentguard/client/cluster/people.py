"""The people's service, as a person on a cluster reaches it."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar, cast

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from agentguard.client.cluster.api_server import ApiServer, path_of
from agentguard.client.cluster.tunnel import Tunnel
from agentguard.client.cluster.verdicts import create_approval, wait_until_accepted
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.kube.people_calls import METHODS, NAMESPACE_PATTERN
from agentguard.text import printable
from agentguard.trace.chain import Document
from agentguard.v1 import evaluations_pb2 as sets
from agentguard.v1 import people_pb2 as pb

T = TypeVar("T")

POLL_SECONDS = 1
_PATIENCE_SECONDS = 120


class ClusterPeople(BasePeople):
    namespace: str

    def __init__(self, api: ApiServer, namespace: str) -> None:
        """An empty namespace means all of them."""
        self._api, self.namespace = api, namespace
        if self.namespace and not re.fullmatch(NAMESPACE_PATTERN, self.namespace):
            raise InvalidInputError(
                f"{self.namespace} cannot be a namespace's name", fix="See `kubectl get namespaces`."
            )
        self._tunnel = Tunnel(self._api, self.namespace)

    def require_install(self) -> None:
        """Raises UnavailableError on a cluster that lacks the chart. It takes no role."""
        _ = self._tunnel.guard_namespace

    def spelled(self, command: str) -> str:
        return f"kubectl agentguard {command} -n {self.namespace or 'NAMESPACE'}"

    def events(self, run_id: str, *, after: int = 0, follow: bool = False) -> Iterator[pb.StoredEvent]:
        """The gateway gives only so much at a time, and checks the caller's rights each time."""
        while True:
            read = partial(super().events, run_id, after=after)
            page = list(patiently(read) if follow else read())
            yield from page
            if page:
                after = page[-1].seq
            elif follow:
                time.sleep(POLL_SECONDS)
            else:
                return

    def give_verdict(self, hold: pb.Hold, *, approve: bool, reason: str = "") -> pb.Hold:
        approver = self._tunnel.user["username"]
        name = create_approval(self._api, hold, approver=approver, approve=approve, reason=reason)
        wait_until_accepted(self._api, name, hold.namespace)
        return patiently(partial(self.hold, hold.id))

    def add_policy(self, manifest: Document) -> str:
        name, namespace = manifest["metadata"]["name"], manifest["metadata"]["namespace"]
        self._api.create(path_of("agentpolicies", namespace), manifest)
        return f"kubectl delete agentpolicy {name} -n {namespace}"

    def push_set(self, request: sets.PushSetRequest) -> sets.PushResponse:
        return cast(sets.PushResponse, self._one("PushSet", request))

    def push_set_files(self, digest: str, files: Iterable[bytes]) -> None:
        self._one("PushSetFiles", sets.PushSetFilesRequest(digest=digest, files=files))

    def push_corpus(self, cases: Iterable[str]) -> str:
        return str(self._one("PushCorpus", sets.PushCorpusRequest(cases=cases)).digest)

    def evaluation_data(self) -> sets.EvaluationData:
        return cast(sets.EvaluationData, self._one("ListEvaluationData", sets.ListEvaluationDataRequest()))

    def read_sealed_run(self, reference: str, path: str = "", offset: int = 0) -> sets.ReadSealedRunResponse:
        request = sets.ReadSealedRunRequest(reference=reference, path=path, offset=offset)
        return cast(sets.ReadSealedRunResponse, self._one("ReadSealedRun", request))

    def remove_pushed(self, digest: str) -> int:
        """Gives how many sealed runs went with it."""
        return int(self._one("RemovePushed", sets.RemovePushedRequest(digest=digest)).sealed_runs)

    def _one(self, method: str, request: Message) -> Any:
        return next(self._many(method, request))

    def _many(self, method: str, request: Message) -> Iterator[Any]:
        kind = GetMessageClass(METHODS[method].output_type)
        messages: Iterable[Document] = self._tunnel.call(method, MessageToDict(request))
        return (ParseDict(each, kind(), ignore_unknown_fields=True) for each in messages)


def patiently(read: Callable[[], T]) -> T:
    """Sits out a restart of the gateway, or of its database."""
    deadline = None
    while True:
        try:
            return read()
        except UnavailableError as error:
            if deadline is None:
                deadline = time.monotonic() + _PATIENCE_SECONDS
                print(f"warning: {printable(str(error))} Trying again.", file=sys.stderr)
            if time.monotonic() > deadline:
                raise
        time.sleep(POLL_SECONDS)
