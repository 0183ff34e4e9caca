"""Carries out an attempt in a pod, or adopts the pod that an earlier worker made for it."""

import asyncio
import socket
import time
from dataclasses import replace
from datetime import timedelta

from google.protobuf.json_format import Parse
from lightkube.models.core_v1 import ContainerStateTerminated

from agentguard.errors import InvalidInputError, NotFoundError, UnavailableError
from agentguard.kube.names import gateway_host
from agentguard.ledger.attempts import Attempts
from agentguard.ledger.database import Database
from agentguard.ledger.passes import Passes
from agentguard.ledger.snapshots import Snapshots
from agentguard.sandbox.contract import Ending, Isolation
from agentguard.sandbox.pods.manifests import COLLECT, COLLECT_SECONDS, COMMAND, attempt_pod, lifetime_seconds
from agentguard.sandbox.pods.namespace import (
    Namespace,
    NotStartedError,
    VanishedError,
    sandbox_namespace,
    state_of,
)
from agentguard.sandbox.pods.probe import isolation_of
from agentguard.sandbox.pods.settings import PodSettings
from agentguard.sandbox.recorded import Claim, End
from agentguard.sandbox.room import room_for
from agentguard.sandbox.staging.granting import access_with
from agentguard.snapshots.limits import Quota
from agentguard.snapshots.trees import listing
from agentguard.v1.staging_pb2 import Remains


class PodBackend:
    def __init__(
        self, database: Database, settings: PodSettings, gateway_ip: str, isolation: Isolation
    ) -> None:
        self._attempts, self._passes = Attempts(database), Passes(database)
        self._snapshots = Snapshots(database, Quota.from_environment())
        self._settings, self._gateway_ip, self.isolation = settings, gateway_ip, isolation

    async def carry_out(self, claim: Claim) -> End:
        async with sandbox_namespace(self._settings) as pods:
            try:
                if not claim.started and not await pods.find(claim.name):
                    await self._create(claim, pods)
                await pods.started(claim.name, COMMAND)
                return await self._await_end(claim, pods)
            except NotStartedError as error:
                return End(Ending.NOT_STARTED, reason=str(error))
            except VanishedError as error:
                return End(Ending.UNKNOWN, reason=str(error))
            except asyncio.CancelledError:
                await pods.delete(claim.name)
                raise

    async def clear(self, name: str) -> None:
        async with sandbox_namespace(self._settings) as pods:
            await pods.delete(name)

    async def _create(self, claim: Claim, pods: Namespace) -> None:
        attempt, settings = claim.attempt, self._settings
        if not attempt.image.strip():
            raise NotStartedError("The run names no image for its check", fix="Set `spec.anchors.image`.")
        try:
            tree_bytes = room_for(await listing(self._snapshots.store(claim.namespace), attempt.tree))
        except (InvalidInputError, NotFoundError) as error:
            raise NotStartedError(str(error)) from None
        lasting = timedelta(seconds=settings.start_seconds + lifetime_seconds(claim.limits, settings))
        token = await self._passes.issue(claim.namespace, [attempt.tree], lasting, attempt=claim.name)
        access = await access_with(token, pods.api, settings.guard_namespace)
        await pods.create(attempt_pod(claim, settings, access, self._gateway_ip, tree_bytes))

    async def _await_end(self, claim: Claim, pods: Namespace) -> End:
        """The kubelet tells of the exit code and of memory, and our own container of all the rest."""
        deadline = time.monotonic() + claim.limits.seconds + COLLECT_SECONDS
        async for pod in pods.looks(claim.name):
            record, ended = await self._attempts.get(claim.name), state_of(pod, COMMAND).terminated
            if ended and not record.exited:
                await self._attempts.note_exit(claim.name)
            if record.remains:
                remains = Parse(record.remains, Remains())
                if ended or remains.breach:
                    return _end(remains, ended)
            elif state_of(pod, COLLECT).terminated or time.monotonic() > deadline:
                break
        return End(Ending.UNKNOWN, reason="Its pod did not report how it ended")


async def open_pods(database: Database, settings_json: str) -> PodBackend:
    settings = PodSettings.model_validate_json(settings_json)
    host = gateway_host(settings.guard_namespace)
    try:  # a sandbox's pod has no name server
        [(*_, address), *_] = await asyncio.get_running_loop().getaddrinfo(
            host, None, type=socket.SOCK_STREAM
        )
    except OSError as error:
        raise UnavailableError(f"cannot be looked up ({error.strerror})", place=host) from None
    async with sandbox_namespace(settings) as pods:
        isolation = await isolation_of(pods, settings, str(address[0]))
    return PodBackend(database, settings, str(address[0]), isolation)


def _end(remains: Remains, ended: ContainerStateTerminated | None) -> End:
    end = End(Ending.EXITED, output=remains.output, seconds=remains.seconds)
    if ended and ended.reason == "OOMKilled":
        return replace(end, ending=Ending.OUT_OF_MEMORY)
    if remains.breach or not ended:
        return replace(end, ending=Ending(remains.breach))
    reason = remains.problem and f"What it left could not be kept. {remains.problem}"
    return replace(end, exit_code=ended.exitCode, tree=remains.tree or None, reason=reason)
