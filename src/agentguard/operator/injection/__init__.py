"""Adds the sidecar, the hook and its settings to a pod. Pure."""

from agentguard.operator.injection.pod import inject
from agentguard.operator.injection.sidecar import SidecarSettings, carrier
from agentguard.operator.injection.workspace import dies_with_its_pod, workspace_mount, workspace_volume

__all__ = ["SidecarSettings", "carrier", "dies_with_its_pod", "inject", "workspace_mount", "workspace_volume"]
