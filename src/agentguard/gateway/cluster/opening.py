"""On a cluster a session belongs to its pod, and takes its terms from the pod's AgentRun alone."""

import asyncio
import json

from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError, UnavailableError
from agentguard.gateway.applied import AppliedRun
from agentguard.gateway.cluster.pods import Caller, Pods
from agentguard.gateway.core import Core
from agentguard.gateway.failures import Context
from agentguard.gateway.opening import Opened, Opener, OpenRequest, create_run
from agentguard.gateway.shares import Sharer
from agentguard.kube.names import RUN_HEADER, WORKER
from agentguard.trace.events import Inquiry, RunStart, run_id_of
from agentguard.trace.terms import Mode

GUARD_HOME = "/agentguard"
_IMPORT_SECONDS = 5  # a pod can be quicker than the operator


class PodOpener(Opener):
    def __init__(self, core: Core, pods: Pods) -> None:
        super().__init__(core, GUARD_HOME)
        self._pods = pods

    async def open(self, request: OpenRequest, context: Context) -> Opened:
        if asked := request.investigation:
            if not self._is_worker(await self._pod(context)):
                raise NotPermittedError("Only AgentGuard's worker opens an investigator's run")
            inquiry = Inquiry(id=asked.id, namespace=asked.namespace)
            return await self._investigators(inquiry, request, holder=WORKER)
        caller, name = await self._caller(context)
        if request.terms or request.labels:
            raise InvalidInputError(
                "A pod cannot choose its own terms or labels", fix=f"Put them in AgentRun {name}."
            )
        holder = _holder(caller, name)
        run_id = run_id_of(f"pod {holder} session {request.session}")
        sharer = await self.sharer(run_id, context)
        try:
            async with self._openings.taken_by(sharer):
                return await self._opened(run_id, request, holder=holder)
        except NotFoundError:
            run = await self._imported(caller.namespace, name)
        _require_admitted(run, caller)
        start = self._start(request, run).model_copy(update={"pod": caller.pod})
        async with self._openings.taken_by(sharer):
            await create_run(self._core, run_id, start)
            return await self._opened(run_id, request, holder=holder)

    async def admit(self, run_id: str, token: str, context: Context) -> Mode:
        if self._is_worker(await self._pod(context)):  # any replica: a question outlives a pod
            return self._mode_of(run_id, token, holder=WORKER)
        caller, name = await self._caller(context)
        if run := self._core.applied.run_named(caller.namespace, name):  # `attach` may have been narrowed
            _require_admitted(run, caller)
        return self._mode_of(run_id, token, holder=_holder(caller, name))

    async def sender(self, request: OpenRequest, context: Context) -> tuple[str, RunStart]:
        caller, name = await self._caller(context)
        run = await self._imported(caller.namespace, name)
        _require_admitted(run, caller)
        return _holder(caller, name), self._start(request, run).model_copy(update={"pod": caller.pod})

    async def sharer(self, run_id: str, context: Context) -> Sharer:
        caller = await self._pod(context)
        return Sharer(caller.namespace, caller.pod.uid)

    async def carrier(self, key: str, context: Context) -> str:
        caller, _ = await self._caller(context)
        return caller.pod.uid

    def _is_worker(self, caller: Caller) -> bool:
        return (caller.namespace, caller.service_account) == (self._core.applied.baseline_namespace, WORKER)

    async def _pod(self, context: Context) -> Caller:
        return await self._pods.caller(_metadata(context, "authorization").removeprefix("Bearer "))

    async def _caller(self, context: Context) -> tuple[Caller, str]:
        caller, name = await self._pod(context), _metadata(context, RUN_HEADER)
        if not name:
            raise InvalidInputError(
                "is missing", place=RUN_HEADER, fix="Send the AgentRun's name as metadata."
            )
        return caller, name

    async def _imported(self, namespace: str, name: str) -> AppliedRun:
        for _ in range(_IMPORT_SECONDS * 10):
            if run := self._core.applied.run_named(namespace, name):
                return run
            await asyncio.sleep(0.1)
        raise UnavailableError(
            f"The gateway knows no AgentRun {name} in {namespace}",
            fix=f"See `kubectl describe agentrun {name} -n {namespace}`.",
        )


def _metadata(context: Context, wanted: str) -> str:
    return next((str(value) for key, value in context.invocation_metadata() or () if key == wanted), "")


def _holder(caller: Caller, name: str) -> str:
    """With the AgentRun's name, or a pod that `attach` no longer admits could go on under another."""
    return json.dumps([caller.pod.uid, name])


def _require_admitted(run: AppliedRun, caller: Caller) -> None:
    if refusal := run.resource.refusal_of(pod=caller.pod.name, service_account=caller.service_account):
        raise NotPermittedError(refusal)
