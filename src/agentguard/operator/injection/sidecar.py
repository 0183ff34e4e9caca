"""What a pod gains: the sidecar's container, its volumes, and the hook's mounts."""

import os
from copy import deepcopy
from typing import Literal, Self

from pydantic import Field, TypeAdapter, ValidationError

from agentguard.adapters.claude_code.settings import CLAUDE_CODE_SETTINGS
from agentguard.kube.api import SERVICE_ACCOUNT
from agentguard.kube.names import HALT_LABEL, TOKEN_AUDIENCE
from agentguard.kube.pod import CARRIER, SETTINGS_VARIABLE, SIDECAR, SIDECAR_PORT, Layout, PodSettings
from agentguard.resources.base import Part
from agentguard.trace.chain import Document
from agentguard.trace.validation import invalid

CLAUDE_CODE_DROP_IN = str(CLAUDE_CODE_SETTINGS.managed_file("linux"))

_LAYOUT = Layout()
_IMAGE_USER = 10001
_PUBLIC, _PRIVATE = "agentguard", "agentguard-private"
_GATEWAY_TOKEN, _API_TOKEN = "agentguard-token", "agentguard-api"
_HALT_FIELD = f"metadata.labels['{HALT_LABEL}']"
HOOK_MOUNTS: list[Document] = [
    {"name": _PUBLIC, "mountPath": str(_LAYOUT.public), "readOnly": True},
    {
        "name": _PUBLIC,
        "mountPath": CLAUDE_CODE_DROP_IN,
        "subPath": _LAYOUT.claude_code_settings.name,
        "readOnly": True,
    },
]
_SIDECAR_MOUNTS: list[Document] = [
    {"name": _PUBLIC, "mountPath": str(_LAYOUT.public)},
    {"name": _PRIVATE, "mountPath": str(_LAYOUT.private)},
    {"name": _GATEWAY_TOKEN, "mountPath": str(_LAYOUT.gateway_token.parent), "readOnly": True},
    # At the usual path, so that the ServiceAccount admission plugin adds no second one.
    {"name": _API_TOKEN, "mountPath": SERVICE_ACCOUNT, "readOnly": True},
]
_GATEWAY_ACCESS = [
    {
        "serviceAccountToken": {
            "audience": TOKEN_AUDIENCE,
            "expirationSeconds": 3600,
            "path": _LAYOUT.gateway_token.name,
        }
    },
    {"downwardAPI": {"items": [{"path": _LAYOUT.halt.name, "fieldRef": {"fieldPath": _HALT_FIELD}}]}},
]
_API_ACCESS = [
    {"serviceAccountToken": {"expirationSeconds": 3600, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}},
]
VOLUMES: list[Document] = [
    # In memory, so that a full disk cannot stop the sidecar, nor local storage a node's drain.
    {"name": _PUBLIC, "emptyDir": {"medium": "Memory", "sizeLimit": "8Mi"}},
    {"name": _PRIVATE, "emptyDir": {"medium": "Memory", "sizeLimit": "16Mi"}},
    {"name": _GATEWAY_TOKEN, "projected": {"sources": _GATEWAY_ACCESS}},
    {"name": _API_TOKEN, "projected": {"sources": _API_ACCESS}},
]
OUR_VOLUMES = {volume["name"] for volume in VOLUMES}


class SidecarSettings(Part):
    """The install's choices, which the chart hands to the operator."""

    namespace: str
    """The guard's own."""
    image: str = Field(min_length=1)
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] = "IfNotPresent"
    image_pull_secrets: tuple[dict[Literal["name"], str], ...] = ()
    resources: Document = {}

    @classmethod
    def from_environment(cls) -> Self:
        try:
            fields = TypeAdapter(Document).validate_json(os.environ.get("AGENTGUARD_SIDECAR", "{}"))
            return cls.model_validate(fields | {"namespace": os.environ.get("AGENTGUARD_NAMESPACE")})
        except ValidationError as error:
            raise invalid(error, place="AGENTGUARD_SIDECAR") from None


def sidecar_container(
    sidecar: SidecarSettings, settings: PodSettings, workspace: Document | None, user: int | None
) -> Document:
    mounts = deepcopy(_SIDECAR_MOUNTS)
    if workspace:
        source = {field: workspace[field] for field in ("name", "subPath", "readOnly") if field in workspace}
        mounts.append(source | {"mountPath": str(_LAYOUT.workspace)})
    return {
        "name": SIDECAR,
        "image": sidecar.image,
        "imagePullPolicy": sidecar.image_pull_policy,
        "command": ["python", "-m", "agentguard.sidecar.pod"],
        "restartPolicy": "Always",  # a native sidecar: up before the agent, and no bar to a Job's end
        # The kubelet would expand $(NAME).
        "env": [{"name": SETTINGS_VARIABLE, "value": settings.model_dump_json().replace("$", "$$")}],
        "ports": [{"name": SIDECAR, "containerPort": SIDECAR_PORT}],
        "startupProbe": {
            "httpGet": {"path": "/metrics", "port": SIDECAR_PORT},
            "periodSeconds": 1,
            "timeoutSeconds": 5,
            "failureThreshold": 180,
        },
        "resources": deepcopy(sidecar.resources),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            **({} if user is None else {"runAsUser": user}),
            "runAsNonRoot": True,
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumeMounts": mounts,
    }


def carrier(spec: Document) -> Document:
    """A container with the user and mounts of that pod's sidecar, which carries out one order and ends."""
    sidecar = deepcopy(spec["initContainers"][0])
    kept = {name: sidecar[name] for name in sidecar if name not in ("restartPolicy", "ports", "startupProbe")}
    return kept | {"name": CARRIER, "command": ["python", "-m", "agentguard.sidecar.pod.carrier"]}


def user_for(spec: Document, agent: Document) -> int | None:
    """The agent's own, so that the sidecar can read what it writes, but never root."""
    pod_wide = (spec.get("securityContext") or {}).get("runAsUser")
    user: int | None = (agent.get("securityContext") or {}).get("runAsUser", pod_wide)
    return (pod_wide or _IMAGE_USER) if user == 0 else user
