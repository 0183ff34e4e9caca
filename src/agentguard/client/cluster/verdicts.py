"""On a cluster a verdict is an Approval: the API server vouches for its author, the operator records it."""

import time

from pydantic import ValidationError

from agentguard.client.cluster.api_server import ApiServer, path_of
from agentguard.errors import ConflictError, InvalidInputError, NotPermittedError, UnavailableError
from agentguard.kube.people_calls import how_to_grant
from agentguard.resources.approval import Approval, ApprovalSpec, Subject
from agentguard.trace.chain import Document
from agentguard.trace.validation import invalid
from agentguard.v1.people_pb2 import Hold

_OPERATOR_SECONDS = 30


def create_approval(api: ApiServer, hold: Hold, *, approver: str, approve: bool, reason: str) -> str:
    """Returns its name."""
    try:
        spec = ApprovalSpec(
            subject=Subject.of(run=hold.run_name, plan=hold.plan_name, investigation=hold.investigation_id),
            request=hold.id,
            digest=hold.digest,
            decision="Approve" if approve else "Deny",
            approver=approver,
            reason=reason,
        )
    except ValidationError as error:
        raise invalid(error, place="Approval") from None
    metadata = {"generateName": f"{hold.id.replace('_', '-')}-"}
    manifest = Approval(spec=spec).as_manifest() | {"metadata": metadata}
    try:
        return str(api.create(path_of("approvals", hold.namespace), manifest)["metadata"]["name"])
    except (InvalidInputError, NotPermittedError) as error:
        _, by_policy, why = error.problem.partition("denied request: ")
        if by_policy:
            raise NotPermittedError(why) from None
        if "cannot create resource" not in error.problem:
            raise
        raise NotPermittedError(
            f"{approver} may not answer held {'plans' if hold.plan_name else 'calls'} in {hold.namespace}",
            fix=how_to_grant("approver", approver, hold.namespace),
        ) from None


def wait_until_accepted(api: ApiServer, name: str, namespace: str) -> None:
    deadline = time.monotonic() + _OPERATOR_SECONDS
    while not (accepted := _accepted(api.get(f"{path_of('approvals', namespace)}/{name}"))):
        if time.monotonic() > deadline:
            raise UnavailableError(
                f"Approval {name} is made, but the operator has not answered in {_OPERATOR_SECONDS} seconds",
                fix=f"It counts once the operator is back: see `kubectl get approval {name} -n {namespace}`.",
            )
        time.sleep(0.2)
    if accepted["status"] != "True":
        raise ConflictError(
            f"Approval {name} was refused ({accepted['reason']}): {accepted.get('message', '')}"
        )


def _accepted(approval: Document) -> Document | None:
    conditions = approval.get("status", {}).get("conditions", ())
    return next(
        (each for each in conditions if each["type"] == "Accepted" and each["status"] != "Unknown"), None
    )
