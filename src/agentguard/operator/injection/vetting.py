"""Picks out the agent's containers, and refuses a pod that could not be guarded."""

from pathlib import PurePosixPath

from agentguard.errors import InvalidInputError
from agentguard.kube.names import TOKEN_AUDIENCE
from agentguard.kube.pod import OTLP_GRPC_PORT, OTLP_HTTP_PORT, SIDECAR, SIDECAR_PORT
from agentguard.operator.injection.sidecar import HOOK_MOUNTS, OUR_VOLUMES
from agentguard.operator.injection.workspace import mount_path
from agentguard.resources.agent_run import AgentRun
from agentguard.trace.chain import Document

_POD_WIDE_REFUSALS = {
    "shareProcessNamespace": "would let the agent signal the sidecar and read its token",
    "hostPID": "would let the agent signal the sidecar and read its token",
    "hostNetwork": f"would put the sidecar's port {SIDECAR_PORT} on the node, where two pods clash",
}


def containers_of(spec: Document) -> list[Document]:
    return [*spec["containers"], *spec["initContainers"]]


def agents_in(spec: Document, run: AgentRun) -> list[Document]:
    if not spec["containers"]:
        raise InvalidInputError("is empty", place="spec.containers", fix="Add the agent's container.")
    if any(container.get("name") == SIDECAR for container in spec["containers"]):
        raise InvalidInputError(
            f"has a container `{SIDECAR}`, which is the sidecar's name",
            place="spec.containers",
            fix="Give it another.",
        )
    by_name = {container.get("name"): container for container in containers_of(spec)}
    for name in run.spec.containers:
        if name not in by_name:
            raise InvalidInputError(
                f"names the container {name}, which this pod lacks",
                place=f"AgentRun {run.name}: spec.containers",
                fix="Correct the name, or leave the list out to guard every container.",
            )
    return [by_name[name] for name in dict.fromkeys(run.spec.containers)] or containers_of(spec)


def refuse_what_defeats_the_guard(spec: Document, agents: list[Document]) -> None:
    for field, problem in _POD_WIDE_REFUSALS.items():
        if spec.get(field):
            raise InvalidInputError(problem, place=f"spec.{field}", fix="Remove it.")
    if spec.get("dnsPolicy") == "Default":
        raise InvalidInputError(
            "would keep the sidecar from finding the gateway", place="spec.dnsPolicy", fix="Use ClusterFirst."
        )
    for volume in spec["volumes"]:
        for source in (volume.get("projected") or {}).get("sources") or ():
            if (source.get("serviceAccountToken") or {}).get("audience") == TOKEN_AUDIENCE:
                raise InvalidInputError(
                    f"holds a token for the audience {TOKEN_AUDIENCE}, which is the sidecar's alone",
                    place=f"volume {volume.get('name')}",
                    fix="Remove it, and let the agent call the hook.",
                )
    for container in containers_of(spec):
        place = f"container {container.get('name')}"
        ports = {port.get("containerPort") for port in container.get("ports") or ()}
        if taken := ports & {SIDECAR_PORT, OTLP_GRPC_PORT, OTLP_HTTP_PORT}:
            raise InvalidInputError(
                f"uses port {min(taken)}, as the sidecar does", place=place, fix="Choose another."
            )
        for mount in container.get("volumeMounts") or ():
            if mount.get("name") in OUR_VOLUMES:
                raise InvalidInputError(
                    f"mounts the sidecar's volume {mount['name']}", place=place, fix="Remove that mount."
                )
            if container in agents:
                _refuse_covering(mount_path(mount), place)


def _refuse_covering(path: PurePosixPath, place: str) -> None:
    for ours in map(mount_path, HOOK_MOUNTS):
        if ours.is_relative_to(path) or path.is_relative_to(ours):
            raise InvalidInputError(
                f"mounts a volume at {path}, which clashes with AgentGuard's {ours}",
                place=place,
                fix="Mount it elsewhere, or mount single files beside ours with `subPath`.",
            )
