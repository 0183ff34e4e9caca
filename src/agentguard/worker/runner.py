"""Runs handlers in a child process, which starts at the first job.

A thread would be simpler, but it cannot be stopped, takes the worker with it when it crashes, keeps its
memory for ever, and can starve the renewal of its own lease.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from signal import Signals

from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields, Lane, load_error
from agentguard.telemetry.export import Telemetry
from agentguard.telemetry.records import RECORD

_LONGEST_OUTCOME = 256 * 2**20
_NICENESS = {Lane.QUICK: 0, Lane.QUESTIONS: 0, Lane.SLOW: 5}  # on a laptop, the gateway needs the processors


class CrashError(Exception):
    """The handler gave neither an answer nor a worded error."""


class Runner:
    def __init__(self, database_url: str, lane: Lane, telemetry: Telemetry) -> None:
        self._niceness, self._telemetry = _NICENESS[lane], telemetry
        self._environment = os.environ | {"AGENTGUARD_DATABASE_URL": database_url}
        self._child: Process | None = None

    async def run(self, handler: str, job: Job) -> Fields:
        try:
            outcome = await self._exchange({"handler": handler, "job": vars(job)})
        except BaseException:
            await self.stop()
            raise
        if "crash" in outcome:
            raise CrashError(outcome["crash"])
        if "error" in outcome:
            raise load_error(outcome["error"])
        self._telemetry.publish(map(RECORD.validate_json, outcome["export"]))
        return dict(outcome["answer"])

    async def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()

    async def _exchange(self, order: Fields) -> Fields:
        if self._child is None or self._child.returncode is not None:
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "agentguard.worker.errand", str(self._niceness)),
                stdin=PIPE,
                stdout=PIPE,
                env=self._environment,
                limit=_LONGEST_OUTCOME,
            )
        child = self._child
        assert child.stdin
        assert child.stdout
        child.stdin.write(json.dumps(order).encode() + b"\n")
        line = await child.stdout.readline()
        if not line.endswith(b"\n"):
            raise CrashError(_cause_of_death(await child.wait()))
        return dict(json.loads(line))


def _cause_of_death(code: int) -> str:
    if code == -Signals.SIGKILL:
        return "its process was killed, as one that runs out of memory is"
    return f"its process ended with signal {-code}" if code < 0 else f"its process exited with {code}"
