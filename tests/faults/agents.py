"""Agents and approvers. They retry, race each other and come late, and write down all that they hear.

Their commands are only text for the policy: none is run.
"""

import asyncio
import json
import sys
import time
import uuid
from contextlib import suppress
from operator import methodcaller
from pathlib import Path
from subprocess import PIPE, CompletedProcess

from agentguard.client import AsyncClient
from agentguard.client.asynchronous import BaseAsyncClient
from agentguard.errors import ConflictError, UnavailableError
from agentguard.trace.events import RequestState, RunEnd, ToolCall, ToolResult
from tests.faults.deployment import TIMEOUT_SECONDS
from tests.faults.history import Sent, answer_of
from tests.gateway.process import bash
from tests.hook.support import denial

VALID_SECONDS = 3
CALLERS = {"role": "caller"}
RULES = [
    {"name": "ask", "when": 'effect.program == "deploy"', "decision": "hold", "reason": "Ask first."},
    {"name": "never", "when": 'effect.program == "forbidden"', "decision": "deny", "reason": "Never."},
]
POLICIES = {
    "team": {"rules": RULES},
    "hasty": {"selector": {"matchLabels": CALLERS}, "approvals": {"validSeconds": VALID_SECONDS}},
}
_TEAM, _TURNS = 4, 50


class Replicas(BaseAsyncClient):
    """Sends a request until some gateway answers it, and now and then moves for no reason."""

    def __init__(self, site, history, chance):
        self._clients = [
            AsyncClient(f"unix:{each.front.path}", timeout=TIMEOUT_SECONDS) for each in site.gateways
        ]
        self._history, self._chance = history, chance

    async def _call(self, method, request, *, seconds=None):
        if self._chance.random() < 0.1:
            self._clients.reverse()
        while True:
            client = self._clients[0]
            try:
                return await client._call(method, request, seconds=seconds)
            except UnavailableError:
                self._history.counts["requests that failed and were sent again"] += 1
                self._clients.sort(key=lambda each: each is client)
                await asyncio.sleep(0.05)

    async def close(self):
        for client in self._clients:
            await client.close()


class Witnessed:
    """A run whose answers go into the history."""

    def __init__(self, run, history):
        self.run, self._history, self._sent = run, history, history.runs[run.id].sent

    async def submit(self, event):
        counts, is_call = self._history.counts, isinstance(event, ToolCall)
        sent = self._sent.setdefault(
            event.id, Sent(time.time(), event.arguments["command"] if is_call else None)
        )
        decision = await self.run.submit(event)
        if sent.answers:
            counts["answered events sent again"] += 1
        elif is_call:
            counts.update(["calls", f"calls told {decision.outcome.value}"])
            counts["calls released by an approval"] += bool(decision.allowed and decision.request)
        sent.answers.add(answer_of(decision) if is_call else None)
        if is_call and decision.allowed:
            self._history.allowed.add(event.call_id)
        return decision

    async def call(self, command):
        return await self.submit(new_call(command))

    async def verdict_on(self, decision):
        """None if it was not held."""
        state = decision.request.state if decision.outcome == "hold" and decision.request else None
        while state is RequestState.PENDING:
            state = await self.run._wait(decision.request.id, 1)
        return state


def new_call(command):
    return bash(command, call_id=uuid.uuid4().hex)


async def _open(client, history):
    return Witnessed(await client.open_run(cwd="/workspace", home="/home/user", labels=CALLERS), history)


async def team(site, history, chance):
    """Several agents in one run, and so on one chain."""
    async with Replicas(site, history, chance) as client:
        run = await _open(client, history)
        async with asyncio.TaskGroup() as group:
            for _ in range(_TEAM):
                group.create_task(_work(run, chance))
        await run.submit(RunEnd(reason="completed"))


async def _work(run, chance):
    made = []
    for _ in range(_TURNS):
        luck, number = chance.random(), chance.randrange(10**6)
        if luck < 0.02:
            await _ask(run, f"deploy web-{number % 8}", other=f"deploy db-{number}")
        elif luck < 0.07:
            await run.call(f"forbidden {number}")
        elif luck < 0.12 and made:
            await run.submit(chance.choice(made))
        else:
            made.append(call := new_call(f"ls folder-{number}"))
            decision, *_ = await asyncio.gather(*(run.submit(call) for _ in range(1 + (luck > 0.95))))
            if decision.allowed:
                await run.submit(
                    ToolResult(call_id=call.call_id, status="ok", exit_code=0, output=str(number))
                )


async def _ask(run, command, *, other):
    """With one approval in hand, it tries another call, then two at once, and then the first again."""
    held = new_call(command)
    if await run.verdict_on(await run.submit(held)) is RequestState.APPROVED:
        await run.call(other)
        await asyncio.gather(run.call(command), run.call(command))
        await run.submit(held)


async def latecomer(site, history, chance):
    """Makes its call once the approval has lapsed."""
    async with Replicas(site, history, chance) as client:
        run = await _open(client, history)
        decision = await run.call("deploy late")
        for _ in range(_TURNS):
            approved = await run.verdict_on(decision) is RequestState.APPROVED
            await asyncio.sleep(VALID_SECONDS + chance.uniform(0.6, 1.5))
            decision = await run.call("deploy late")
            history.counts["lapsed approvals tried"] += approved


async def hooked(site, history, chance):
    """A session of the real hook, through the sidecar."""
    command = [Path(sys.executable).with_name("agentguard-hook"), "claude-code", "--mode=enforce", "--wait=0"]
    (folder := site.folder / "hooked").mkdir(exist_ok=True)
    session = {"session_id": uuid.uuid4().hex, "cwd": str(folder), "hook_event_name": "PreToolUse"}
    for number in range(_TURNS):
        call_id, text = uuid.uuid4().hex, f"{chance.choice(['ls', 'ls', 'ls', 'forbidden'])} {number}"
        payload = session | {"tool_name": "Bash", "tool_input": {"command": text}, "tool_use_id": call_id}
        hook = await asyncio.create_subprocess_exec(
            *command, env=site.environment, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        output, errors = await hook.communicate(json.dumps(payload).encode())
        if denial(CompletedProcess(command, hook.returncode, output, errors.decode())) is None:
            history.allowed.add(call_id)
            history.counts["hook calls allowed"] += 1
        elif errors:
            history.counts["hook calls blocked by a failure"] += 1
        await asyncio.sleep(0.3)


async def as_a_person(site, chance, action):
    """Until some gateway answers."""
    while True:
        with suppress(UnavailableError):
            return await asyncio.to_thread(action, chance.choice(site.gateways).people)
        await asyncio.sleep(0.1)


async def approver(site, history, chance):
    """Answers all that waits, as the other approvers do at the same time."""
    for hold in await as_a_person(site, chance, lambda people: list(people.holds())):
        approve, reason = bool(hold.plan_id) or chance.random() < 0.8, f"note {time.monotonic_ns()}"
        try:
            await as_a_person(
                site, chance, methodcaller("give_verdict", hold, approve=approve, reason=reason)
            )
        except ConflictError:
            history.counts["later verdicts refused"] += 1
        else:
            history.runs[hold.run_id].verdicts.append((hold.id, approve, reason))
            history.counts["verdicts accepted"] += 1
    await asyncio.sleep(0.15)
