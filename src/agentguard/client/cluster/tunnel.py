"""Calls the gateway through the API server's Service proxy, with a LedgerTicket to say who is calling."""

import re
import secrets
import threading
from contextlib import nullcontext
from functools import cached_property

from pydantic import ValidationError

from agentguard.client.cluster.api_server import ApiServer, NoClusterError, path_of
from agentguard.errors import AgentGuardError, NotFoundError, NotPermittedError, UnavailableError
from agentguard.kube.names import GATEWAY, GROUP, VERSION
from agentguard.kube.people_calls import (
    OFFERED,
    BadTicketError,
    Call,
    Offer,
    Reply,
    Ticket,
    how_to_grant,
)
from agentguard.resources.ledger_ticket import ticket_name
from agentguard.trace.chain import Document

_WEBHOOK = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/agentguard"
_CREDENTIAL_ID = "authentication.kubernetes.io/credential-id"  # may be new with each run of kubectl
_TICKETS_A_CALL = 4  # each replica that has just started refuses one
_CALLS_AT_ONCE = 4  # a page asks for more at once than the gateway allows a person, so the rest wait here


class Tunnel:
    def __init__(self, api: ApiServer, namespace: str) -> None:
        """An empty namespace means all of them."""
        self._api, self._namespace = api, namespace
        self._ticket: Ticket | None = None
        self._renewing = threading.Lock()  # a console's threads share one ticket
        self._turns = threading.Semaphore(_CALLS_AT_ONCE)

    @cached_property
    def user(self) -> Document:
        return self._api.whoami()

    @cached_property
    def guard_namespace(self) -> str:
        """Never guessed: whoever owned the guessed namespace would be sent the ticket's secret."""
        try:
            return str(self._api.get(_WEBHOOK)["webhooks"][0]["clientConfig"]["service"]["namespace"])
        except (NotFoundError, NotPermittedError):  # the right to read it comes with the chart
            raise UnavailableError(
                "AgentGuard is not installed on this cluster",
                fix="Check `kubectl config current-context`, or install the chart.",
            ) from None

    def call(self, method: str, request: Document) -> list[Document]:
        ticket = self._ticket_other_than(None)
        for _ in range(_TICKETS_A_CALL - 1):
            try:
                return self._call(ticket, method, request)
            except BadTicketError:
                ticket = self._ticket_other_than(ticket)
        return self._call(ticket, method, request)

    def _ticket_other_than(self, refused: Ticket | None) -> Ticket:
        with self._renewing:
            if self._ticket is None or self._ticket is refused:
                if refused:
                    self.user = self._api.whoami()  # a new login since the last ticket may have other groups
                self._ticket = self._new_ticket()
            return self._ticket

    def _call(self, ticket: Ticket, method: str, request: Document) -> list[Document]:
        call = Call(ticket=ticket, namespace=self._namespace or None, method=method, request=request)
        service = f"/api/v1/namespaces/{self.guard_namespace}/services/https:{GATEWAY}:people"
        path, waits_for = OFFERED.get(method, Offer())  # the gateway words the refusal of any other
        try:
            with nullcontext() if waits_for == "news" else self._turns:
                answer = self._api.post(f"{service}/proxy{path}", call.model_dump_json())
            replies = [Reply.model_validate_json(line) for line in answer.split("\n") if line]
        except NoClusterError:
            raise
        except (UnavailableError, NotFoundError) as error:
            raise self._unanswered(error.problem) from None
        except ValidationError:
            replies = []
        if not replies or replies[-1].message is not None:
            raise self._unanswered("its answer was cut off")
        if failure := replies[-1].failure:
            where = f"-n {self._namespace}" if self._namespace else "-A"
            failure.message = re.sub(r"`(agentguard [^`]+)`", rf"`kubectl \1 {where}`", failure.message)
            raise failure.as_error()
        return [reply.message for reply in replies if reply.message is not None]

    def _new_ticket(self) -> Ticket:
        user, secret = self.user, secrets.token_hex(32)
        extra = {key: values for key, values in user.get("extra", {}).items() if key != _CREDENTIAL_ID}
        manifest = {
            "apiVersion": f"{GROUP}/{VERSION}",
            "kind": "LedgerTicket",
            "metadata": {"name": ticket_name(secret)},
            "spec": user | {"extra": extra},
        }
        # The ledger outlives a namespace. Then only a cluster-wide role reads it, which holds in ours too.
        refusals: list[AgentGuardError] = []
        for namespace in filter(None, [self._namespace, self.guard_namespace]):
            try:
                self._api.create(path_of("ledgertickets", namespace), manifest)
                return Ticket(namespace=namespace, secret=secret)
            except (NotFoundError, NotPermittedError) as error:
                refusals.append(error)
        if "cannot create resource" not in refusals[0].problem:  # not RBAC: a quota, say
            raise refusals[0]
        raise NotPermittedError(
            f"{user['username']} may not use the ledger in {self._namespace or 'all namespaces'}",
            fix=how_to_grant("viewer", user["username"], self._namespace),
        )

    def _unanswered(self, why: str) -> UnavailableError:
        return UnavailableError(
            f"The AgentGuard gateway does not answer ({why})",
            fix=f"See `kubectl get pods -n {self.guard_namespace}`. "
            "`kubectl describe agentrun` shows what was last known.",
        )
