"""Finds the volume that holds the agent's workspace, which the sidecar mounts too."""

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath

from agentguard.kube.pod import SIDECAR, Layout
from agentguard.resources.agent_run import AgentRun
from agentguard.trace.chain import Document

TEMPLATE_WORKSPACE = "/workspace"

_LAYOUT = Layout()
_WORKSPACE = "agentguard-workspace"


def share_workspace(spec: Document, agents: list[Document], run: AgentRun) -> Document | None:
    """The agent's mount that holds its workspace. A template's /workspace gets a volume if it has none."""
    templated = run.spec.template is not None
    folders = [_workspace_of(agent, run, TEMPLATE_WORKSPACE if templated else "") for agent in agents]
    found = (_mount_around(folder, agent) for folder, agent in zip(folders, agents, strict=True) if folder)
    if mount := next(filter(None, found), None):
        return None if mount.get("subPathExpr") else mount  # that needs the agent's own environment
    if not templated or folders[0] != TEMPLATE_WORKSPACE:
        return None
    mount = {"name": _WORKSPACE, "mountPath": TEMPLATE_WORKSPACE}
    spec["volumes"] = [each for each in spec["volumes"] if each.get("name") != _WORKSPACE]
    spec["volumes"].append({"name": _WORKSPACE, "emptyDir": {}})
    for agent in agents:
        if not _mount_around(TEMPLATE_WORKSPACE, agent):
            agent.setdefault("volumeMounts", []).append(dict(mount))
    return mount


def workspace_mount(spec: Document) -> Document:
    """The sidecar's, in a pod that has one. Empty if it cannot see the workspace."""
    sidecar: Document = next((each for each in spec.get("initContainers", ()) if each["name"] == SIDECAR), {})
    mounts: Iterable[Document] = sidecar.get("volumeMounts", ())
    return next((each for each in mounts if each["mountPath"] == str(_LAYOUT.workspace)), {})


def workspace_volume(spec: Document) -> Document:
    name = workspace_mount(spec).get("name")
    return next((each for each in spec.get("volumes", ()) if each.get("name") == name), {})


def dies_with_its_pod(volume: Document) -> bool:
    return "emptyDir" in volume or "ephemeral" in volume


def mount_path(mount: Document) -> PurePosixPath:
    return PurePosixPath(posixpath.normpath("/" + mount.get("mountPath", "").lstrip("/")))


def _workspace_of(container: Document, run: AgentRun, default: str) -> str:
    """Empty where only the image knows."""
    folder = posixpath.join(container.get("workingDir", ""), run.spec.anchors.workspace) or default
    return posixpath.normpath(folder) if folder.startswith("/") else ""


def _mount_around(folder: str, container: Document) -> Document | None:
    mounts: Iterable[Document] = container.get("volumeMounts") or ()
    around = [mount for mount in mounts if PurePosixPath(folder).is_relative_to(mount_path(mount))]
    return max(around, key=mount_path, default=None)
