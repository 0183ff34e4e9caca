"""Checkpoints are a chore, and a chore that dies takes the gateway with it."""

import asyncio
from dataclasses import replace

from agentguard.gateway import states
from agentguard.gateway.core import Core
from agentguard.gateway.opening import create_run
from agentguard.trace.chain import Head
from agentguard.trace.events import RunStart


async def test_a_state_that_cannot_be_written_costs_only_its_own_checkpoint(database, monkeypatch):
    monkeypatch.setattr(states, "_CHECKPOINT_REST_SECONDS", 0.01)
    core = Core(database, b"k" * 32)
    async with core.running(None), asyncio.timeout(60):
        for run_id, prompt in (("run_odd", "half an emoji: \ud83d"), ("run_plain", "Fix it.")):
            await create_run(core, run_id, RunStart(seq=1, adapter={"name": "test"}))
            position = await core.states.get(run_id)
            core.states.keep(replace(position, state=replace(position.state, first_prompt=prompt)))
            core.states.note_growth(run_id, position.head, Head(states.CHECKPOINT_EVERY, ""))
        while not await core.ledger.runs.checkpoint("run_plain"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.05)  # the two come in either order
        assert await core.ledger.runs.checkpoint("run_odd") is None
