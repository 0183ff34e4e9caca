"""Puts a deployment under load and faults, lets it settle, and checks what it did."""

import asyncio
import json
import random
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from agentguard.client.people import People
from tests.apply.support import picture
from tests.faults import agents, recoveries
from tests.faults.checker import Promise, check, shortfalls
from tests.faults.deployment import Deployment, until
from tests.faults.history import History
from tests.faults.patches import GUARDS
from tests.faults.schedule import KINDS, schedule

AT_ONCE = 2  # faults
ROUNDS, CALLS_A_ROUND = 20, 150  # in which to catch a guard's removal
_REPORT_SECONDS = 10
_STALLED = "no call was answered any more"


class Campaign:
    def __init__(self, folder, seed, patience, without=None):
        self.guard = GUARDS[without] if without else None
        self.site, self.history = Deployment(folder, self.guard), History()
        self._seed, self._chance, self._patience = seed, random.Random(seed), patience
        self._began, self._struck = time.monotonic(), defaultdict(asyncio.Lock)
        self._cast = _cast_for(self.guard)

    async def run(self, calls, faults):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
        site, recovers = self.site, recoveries.recovery in self._cast
        try:
            await site.start(workers=2 * recovers, sidecar=recovers or agents.hooked in self._cast)
            manifests = [
                json.dumps({"kind": "AgentPolicy", "metadata": {"name": name}, "spec": spec})
                for name, spec in agents.POLICIES.items()
            ]
            for gateway in site.gateways:  # through each, so that neither decides before it has them
                with People(gateway.home) as people:
                    await asyncio.to_thread(people.apply, manifests)
            async with _running(site.supervise(), self._report()):
                return await (self._until_caught() if self.guard else self._whole(calls, faults))
        finally:
            await asyncio.to_thread(site.stop)

    async def _whole(self, calls, faults):
        def lacking():
            return shortfalls(self.history, calls, faults, KINDS)

        async with self._load():
            await self._disturb(schedule(self._seed, faults, list(KINDS)), calls)
            await until(lambda: not lacking(), self._patience)
        return await self._checked() | {"shortfalls": lacking()}

    async def _until_caught(self):
        calls, kinds = CALLS_A_ROUND if agents.team in self._cast else 0, self.guard.faults
        for number in range(ROUNDS):
            async with self._load():
                await self._disturb(schedule(self._seed + number, len(kinds), kinds), calls)
            if (result := await self._checked())["breaches"][self.guard.keeps]:
                break
        return result | {"shortfalls": []}

    @asynccontextmanager
    async def _load(self):
        """At its end, each plan is seen through. Calls under way are dropped, as by a dying agent."""
        async with _running(*(self._play(agents.approver) for _ in range(3))):
            async with _running(
                *(self._play(role) for role, count in self._cast.items() for _ in range(count))
            ):
                yield
            with suppress(TimeoutError):
                async with asyncio.timeout(self._patience):
                    for each in self.history.recoveries:
                        if not each.phase:
                            await recoveries.follow(self.site, self.history, self._chance, each)

    async def _play(self, role):
        chance = random.Random(self._chance.random())
        while True:
            try:
                await role(self.site, self.history, chance)
            except Exception as error:
                self.history.surprises.append(f"{role.__name__}: {error!r}")
                await asyncio.sleep(0.5)

    async def _disturb(self, faults, calls):
        """The faults are spread evenly over that many more calls."""
        first, waiting = self.history.counts["calls"], iter(enumerate(faults, 1))

        async def lane():
            for number, fault in waiting:
                await self._reach(first + calls * number // (len(faults) + 1))
                kind = KINDS[fault.kind]
                target = kind.target(self.site, fault.which)
                async with self._struck[target]:
                    self._say(f"fault {number}: {fault.kind} ({fault.which + 1}, {fault.seconds} s)")
                    if await kind.strike(self.site, target, fault.seconds):
                        self.history.faults[fault.kind] += 1
                await self._reach(self.history.counts["calls"] + min(calls, 20))

        await asyncio.gather(*(lane() for _ in range(AT_ONCE)))
        await self._reach(first + calls)

    async def _reach(self, calls):
        counts, stall = self.history.counts, max(self._patience, 60)
        while (seen := counts["calls"]) < calls and _STALLED not in self.history.surprises:
            if not await until(lambda seen=seen: counts["calls"] > seen, stall):
                self.history.surprises.append(_STALLED)

    async def _checked(self):
        for each in self.history.recoveries:
            if each.phase:
                each.seen.append(picture(each.workspace))
        self._say("checking")
        with self.site.connect() as connection:
            connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")  # the workers are still at work
            breaches, checked = check(self.history, connection, self.site.witnessed())
        breaches[Promise.ALIVE] += self.site.crashes
        return {
            "seed": self._seed,
            "seconds": round(time.monotonic() - self._began),
            "counts": dict(sorted((self.history.counts + checked).items())),
            "faults": {kind: self.history.faults[kind] for kind in KINDS if self.history.faults[kind]},
            "breaches": breaches,
        }

    async def _report(self):
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            history, calls = self.history, self.history.counts["calls"]
            self._say(
                f"{calls:,} calls, {history.faults.total()} faults, {len(history.recoveries)} recoveries"
            )

    def _say(self, text):
        print(f"{time.monotonic() - self._began:6.0f} s  {text}", file=sys.stderr, flush=True)


def _cast_for(guard):
    """How many play each role. Without a guard, only those who could miss it."""
    if guard is None:
        return {agents.team: 4, agents.latecomer: 8, agents.hooked: 1, recoveries.recovery: 3}
    if guard.keeps in (Promise.ONCE, Promise.WHOLE):
        return {recoveries.recovery: 1}
    if "kill the sidecar" in guard.faults:
        return {agents.hooked: 4}
    return {agents.latecomer: 16} if "set a gateway's clock back" in guard.faults else {agents.team: 4}


@asynccontextmanager
async def _running(*coroutines):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(each) for each in coroutines]
        yield
        while tasks:  # a library may swallow a cancellation
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=0.5)
