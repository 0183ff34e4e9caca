"""Puts the parts together, in a copy of the pod."""

import posixpath
from copy import deepcopy

from agentguard.kube.names import AGENT_PORT, FOLLOWS_LABEL, GATEWAY, HALT_LABEL
from agentguard.kube.pod import CARRIER, DEFAULT_WAIT_SECONDS, SIDECAR, PodSettings
from agentguard.operator.injection.sidecar import (
    HOOK_MOUNTS,
    OUR_VOLUMES,
    VOLUMES,
    SidecarSettings,
    carrier,
    sidecar_container,
    user_for,
)
from agentguard.operator.injection.vetting import agents_in, containers_of, refuse_what_defeats_the_guard
from agentguard.operator.injection.workspace import dies_with_its_pod, share_workspace, workspace_volume
from agentguard.resources.agent_run import AgentRun
from agentguard.trace.chain import Document
from agentguard.trace.terms import Mode


def inject(pod: Document, run: AgentRun, mode: Mode, sidecar: SidecarSettings) -> Document:
    """Whatever the pod holds under our names is replaced, so a second call changes nothing."""
    pod = deepcopy(pod)
    spec = pod.setdefault("spec", {})
    _remove_ours(spec)
    agents = agents_in(spec, run)
    refuse_what_defeats_the_guard(spec, agents)
    workspace = share_workspace(spec, agents, run)
    settings = PodSettings(
        run=run.name,
        guard_namespace=sidecar.namespace,
        gateway=f"{GATEWAY}.{sidecar.namespace}.svc:{AGENT_PORT}",
        mode=mode,
        wait_seconds=DEFAULT_WAIT_SECONDS if run.spec.wait_seconds is None else run.spec.wait_seconds,
        workspace=run.spec.anchors.workspace,
        shared_folder=posixpath.normpath(workspace["mountPath"]) if workspace else "",
    )
    for container in agents:
        container.setdefault("volumeMounts", []).extend(deepcopy(HOOK_MOUNTS))
    user = user_for(spec, agents[0])
    spec["initContainers"].insert(0, sidecar_container(sidecar, settings, workspace, user))
    if FOLLOWS_LABEL in run.metadata.labels and dies_with_its_pod(workspace_volume(spec)):
        spec["initContainers"].append(carrier(spec))  # last, since an earlier one may fill the workspace
    spec["volumes"] += deepcopy(VOLUMES)
    for secret in sidecar.image_pull_secrets:
        if secret not in spec.setdefault("imagePullSecrets", []):
            spec["imagePullSecrets"].append(dict(secret))
    labels = pod.setdefault("metadata", {}).setdefault("labels", {})
    labels.pop(HALT_LABEL, None)
    if run.spec.halt:
        labels[HALT_LABEL] = run.spec.halt.value
    return pod


def _remove_ours(spec: Document) -> None:
    spec.setdefault("containers", [])
    spec["initContainers"] = [
        each for each in spec.get("initContainers") or () if each.get("name") not in (SIDECAR, CARRIER)
    ]
    spec["volumes"] = [each for each in spec.get("volumes") or () if each.get("name") not in OUR_VOLUMES]
    ours = [(mount["name"], mount["mountPath"]) for mount in HOOK_MOUNTS]
    for container in containers_of(spec):
        if mounts := container.get("volumeMounts"):
            mounts[:] = [each for each in mounts if (each.get("name"), each.get("mountPath")) not in ours]
