"""The sandbox namespace's pods, through the API server."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

from lightkube import AsyncClient
from lightkube.models.core_v1 import ContainerState
from lightkube.resources.core_v1 import Pod

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.kube.api import BusyError, connect, worded_failures
from agentguard.sandbox.pods.manifests import SELECTOR
from agentguard.sandbox.pods.settings import PodSettings
from agentguard.trace.chain import Document

_HOPELESS = {
    *("ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName"),
    *("CreateContainerConfigError", "CreateContainerError"),
}
_OUTAGE_SECONDS = 60


class NotStartedError(AgentGuardError):
    """The pod cannot be made, or its containers cannot start."""


class VanishedError(AgentGuardError):
    """The pod was deleted or evicted, so its containers' exit codes mean nothing."""


class Namespace:
    def __init__(self, api: AsyncClient, settings: PodSettings) -> None:
        self.api, self._name, self._patience = api, settings.namespace, settings.start_seconds

    async def find(self, name: str) -> Pod | None:
        with suppress(NotFoundError), worded_failures():
            return await self.api.get(Pod, name, namespace=self._name)
        return None

    async def names(self) -> list[str]:
        with worded_failures():
            pods = [
                pod.metadata async for pod in self.api.list(Pod, namespace=self._name, labels=dict(SELECTOR))
            ]
        return [pod.name for pod in pods if pod and pod.name]

    async def create(self, manifest: Document) -> None:
        """Waits for room in the quota. A pod that has the name already is the one that was meant."""
        deadline = time.monotonic() + self._patience
        while True:
            try:
                with suppress(ConflictError), worded_failures():
                    await self.api.create(cast(Pod, Pod.from_dict(manifest)))
                return
            except BusyError:
                if time.monotonic() > deadline:
                    raise
            except UnavailableError:
                raise
            except AgentGuardError as error:
                full = isinstance(error, NotPermittedError) and "quota" in error.problem
                if not full or time.monotonic() > deadline:
                    raise NotStartedError(f"The cluster refused the pod: {error}") from None
            await asyncio.sleep(1)

    async def delete(self, name: str) -> None:
        with suppress(AgentGuardError), worded_failures():  # then the sweep does it
            await self.api.delete(Pod, name, namespace=self._name)

    async def looks(self, name: str) -> AsyncIterator[Pod]:
        """Without end. A watch would need the same look after each break, and a timer beside it."""
        began = answered = time.monotonic()
        while True:
            try:
                pod = await self.find(name)
            except UnavailableError:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise
            else:
                answered = time.monotonic()
                yield _undisturbed(pod)
            await asyncio.sleep(0.2 if time.monotonic() - began < 20 else 1)

    async def started(self, name: str, container: str) -> Pod:
        deadline = time.monotonic() + self._patience
        async for pod in self.looks(name):
            state = state_of(pod, container)
            if state.running or (state.terminated and not _failure_to_start(state)):
                break
            if obstacle := _obstacle(pod):
                raise NotStartedError(obstacle)
            if time.monotonic() > deadline:
                raise NotStartedError(f"The pod did not start in {self._patience} seconds{_complaint(pod)}")
        return pod


@asynccontextmanager
async def sandbox_namespace(settings: PodSettings) -> AsyncIterator[Namespace]:
    async with connect() as api:
        yield Namespace(api, settings)


def state_of(pod: Pod, container: str) -> ContainerState:
    return _states(pod).get(container) or ContainerState()


def _states(pod: Pod) -> dict[str, ContainerState]:
    statuses = pod.status and [
        *(pod.status.initContainerStatuses or ()),
        *(pod.status.containerStatuses or ()),
    ]
    return {each.name: each.state for each in statuses or () if each.state}


def _undisturbed(pod: Pod | None) -> Pod:
    if pod is None or (pod.metadata and pod.metadata.deletionTimestamp):
        raise VanishedError("Its pod was deleted")
    if pod.status and pod.status.reason and pod.status.reason != "DeadlineExceeded":
        raise VanishedError(f"Its pod was stopped: {pod.status.message or pod.status.reason}")
    for condition in (pod.status and pod.status.conditions) or ():
        if (condition.type, condition.status) == ("DisruptionTarget", "True"):
            raise VanishedError(f"Its pod was stopped: {condition.message}")
    if any(
        each.terminated and each.terminated.reason == "ContainerStatusUnknown"
        for each in _states(pod).values()
    ):
        raise VanishedError("Its node lost track of its pod")
    return pod


def _failure_to_start(state: ContainerState) -> str:
    if state.waiting and state.waiting.reason in _HOPELESS:
        return f"{state.waiting.reason}: {state.waiting.message}"
    if state.terminated and state.terminated.reason in ("StartError", "ContainerCannotRun"):
        return f"{state.terminated.reason}: {state.terminated.message}"
    return ""


def _obstacle(pod: Pod) -> str:
    for name, state in _states(pod).items():
        if failure := _failure_to_start(state):
            return f"The container `{name}` cannot start. {failure}"
    for status in (pod.status and pod.status.initContainerStatuses) or ():
        if (ended := status.state and status.state.terminated) and ended.exitCode:
            return f"The tree could not be staged: {(ended.message or str(ended.reason)).strip()}"
    return f"The pod failed: {pod.status.message}" if pod.status and pod.status.phase == "Failed" else ""


def _complaint(pod: Pod) -> str:
    conditions = (pod.status and pod.status.conditions) or ()
    return next((f": {each.message}" for each in conditions if each.message), "")
