"""What a person may do with the ledger: the API server is asked, on every call."""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple

from lightkube import AsyncClient
from lightkube.models.authorization_v1 import ResourceAttributes, SubjectAccessReviewSpec
from lightkube.resources.authorization_v1 import SubjectAccessReview

from agentguard.errors import NotPermittedError
from agentguard.gateway.callers import Verb
from agentguard.kube.api import worded_failures
from agentguard.kube.names import GROUP
from agentguard.kube.people_calls import how_to_grant
from agentguard.ledger.runs import Runs
from agentguard.ledger.scope import Scope
from agentguard.resources.ledger_ticket import LedgerTicketSpec

# A person's alone. An agent that could confirm or teach would write what others are told.
_ACTS = ("approve", "confirm", "teach")
# As in the admission policy agentguard-approvals.
_MACHINES = re.compile(r"system:(serviceaccount:|node:|bootstrap:|kube-|apiserver$|anonymous$)")
_MACHINE_GROUPS = {"system:serviceaccounts", "system:nodes", "system:unauthenticated"}


class Right(NamedTuple):
    """As RBAC has it, with the role of ours that grants it."""

    verb: str
    resource: str
    role: str


PUSH = Right("create", "frozenevaluations/sets", "author")
REMOVE_SETS = Right("delete", "frozenevaluations/sets", "author")
LIST_SETS = Right("list", "frozenevaluations/sets", "viewer")
LIST_POLICIES = Right("list", "agentpolicies", "viewer")
FETCH = Right("get", "frozenevaluations/results", "viewer")
_RIGHTS: dict[Verb, Right] = {
    "get": Right("get", "agentruns/ledger", "viewer"),
    "list": Right("list", "agentruns/ledger", "viewer"),
    "approve": Right("approve", "agentruns", "approver"),
    "confirm": Right("confirm", "agentruns", "approver"),
    "snapshots": Right("get", "agentruns/snapshots", "snapshot-reader"),
    "policies": LIST_POLICIES,
    "ask": Right("ask", "investigations", "asker"),
    "teach": Right("teach", "knowledge", "teacher"),
}


def teaching_accounts() -> frozenset[str]:
    """Those that may teach, given the role too. RBAC alone would let in any account with a wildcard."""
    named = os.environ.get("AGENTGUARD_TEACHING_ACCOUNTS", "").split()
    return frozenset(f"system:serviceaccount:{each.replace('/', ':')}" for each in named)


@dataclass(frozen=True)
class ClusterPerson:
    api: AsyncClient
    runs: Runs
    user: LedgerTicketSpec
    namespace: str
    """The one that they asked about. Empty for all."""
    teaching_accounts: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.user.username

    async def scope(self, verb: Verb, about: str = "") -> Scope:
        if verb in _ACTS:
            self._refuse_a_machine(verb)
        whole, right = Scope(self.namespace), _RIGHTS[verb]
        if await self._allowed(right, whole):
            return whole
        if not right.resource.startswith("agentruns"):
            raise self._refusal(right)
        # A role may name single AgentRuns. The refusal is the same whether or not the id exists.
        name = await self.runs.name_behind(about, whole) if "_" in about else about
        if name and await self._allowed(right, one := Scope(self.namespace, name)):
            return one
        raise self._refusal(right)

    async def may_list_policies(self, namespace: str) -> bool:
        return await self._allowed(LIST_POLICIES, Scope(namespace))

    async def require(self, right: Right) -> None:
        if not await self._allowed(right, Scope(self.namespace)):
            raise self._refusal(right)

    def _refuse_a_machine(self, verb: Verb) -> None:
        if not (_MACHINES.match(self.name) or _MACHINE_GROUPS & set(self.user.groups)):
            return
        if verb == "teach" and self.name in self.teaching_accounts:
            return
        exception = "An administrator can name a pipeline's account in `investigator.teachingAccounts`."
        raise NotPermittedError(
            f"Only a person may do that, and {self.name} is a service account or a part of the cluster",
            fix=exception if verb == "teach" else "",
        )

    def _refusal(self, right: Right) -> NotPermittedError:
        return NotPermittedError(
            f"{self.name} may not {right.verb} {right.resource} in {self.namespace or 'all namespaces'}",
            fix=how_to_grant(right.role, self.name, self.namespace),
        )

    async def _allowed(self, right: Right, scope: Scope) -> bool:
        resource, _, part = right.resource.partition("/")
        spec = SubjectAccessReviewSpec(
            user=self.user.username,
            uid=self.user.uid,
            groups=list(self.user.groups),
            extra={key: list(values) for key, values in self.user.extra.items()},
            resourceAttributes=ResourceAttributes(
                verb=right.verb,
                group=GROUP,
                resource=resource,
                subresource=part,
                namespace=scope.namespace,
                name=scope.name,
            ),
        )
        with worded_failures():
            review = await self.api.create(SubjectAccessReview(spec=spec))
        return bool(review.status and review.status.allowed)
