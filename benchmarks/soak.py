"""The memory of one sidecar and one gateway, while 1,000 runs keep making calls through both.

Each run has its own workspace, snapshots and transcript. Its payloads are Claude Code's, sent to the
sidecar's socket as the hook sends them: starting 80,000 hooks would only measure Python.
"""

import argparse
import asyncio
import json
import sys
import time
from statistics import median
from uuid import uuid4

import grpc
import uvloop

from agentguard.adapters.sessions import session_key
from agentguard.client.people import People
from agentguard.sidecar import framing
from agentguard.v1 import agent_pb2_grpc
from benchmarks import workload
from benchmarks.figures import record
from benchmarks.stacks import process_of, temporary_stack

RUNS = 1000
MINUTES = 20
PAUSE_SECONDS = 30  # between the calls of one run
EARLIER_CALLS = 64  # as far back as a run's state reaches
SAMPLES = 120
AT_ONCE = 16
FILES = 4
FLAT = 0.02  # the most that the last quarter's median may lie above the second's
CLIENT = "claude-code"
PARTS = ("gateway", "sidecar")


class Agent:
    def __init__(self, home, number):
        self._socket, self._folder = home.sidecar_socket, home.path.parent / f"project{number}"
        self._transcript = self._folder.with_suffix(".jsonl")
        self._session, self._turn = str(uuid4()), number
        self.calls = 0
        (self._folder / "src").mkdir(parents=True)
        for each in range(FILES):
            (self._folder / "src" / f"part{each}.py").write_text(workload.output())

    async def begin(self):
        self._transcript.touch()
        await self._hook("UserPromptSubmit", prompt="Make the handlers retry a request that times out.")

    async def age(self, gateway):
        """Straight at the gateway, which is quicker. A young run's state grows, and that is no leak."""
        run = await gateway.OpenRun(workload.opening(session=session_key(CLIENT, self._session)))
        requests = []
        for turn in range(EARLIER_CALLS):
            call = workload.call(run, "bash", command=workload.command(turn, self._folder))
            requests += call, workload.result_of(call)
        async for _ in gateway.SubmitStream(iter(requests)):
            pass

    async def step(self):
        self._turn += 1
        command = workload.command(self._turn, self._folder)
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "tool_use_id": f"toolu_{uuid4().hex}",
        }
        answer = {"id": f"msg_{uuid4().hex}", "usage": {"input_tokens": 100, "output_tokens": 20}}
        with self._transcript.open("a") as transcript:
            print(json.dumps({"message": answer}), file=transcript)
        await self._hook("PreToolUse", **call)
        if command.startswith("sed"):
            (self._folder / "src" / f"part{self._turn % FILES}.py").write_text(workload.output())
        await self._hook("PostToolUse", **call, tool_response={"stdout": workload.output(), "stderr": ""})
        self.calls += 1

    async def _hook(self, event, **fields):
        fields |= {"hook_event_name": event, "session_id": self._session, "cwd": str(self._folder)}
        fields["transcript_path"] = str(self._transcript)
        header = f"client={CLIENT}\0mode=enforce\0home={self._folder.parent}\0"
        reader, writer = await asyncio.open_unix_connection(self._socket)
        writer.write(framing.request(header.encode(), json.dumps(fields).encode()))
        while (answer := await framing.read_reply(reader)) is None:
            pass
        writer.close()
        if answer != b"{}":
            raise RuntimeError(f"An ordinary {event} was not simply let through: {answer.decode()}")


async def prepare(home, agents):
    async with grpc.aio.insecure_channel(home.agent_address) as channel:
        gateway = agent_pb2_grpc.AgentServiceStub(channel)
        for start in range(0, len(agents), AT_ONCE):
            await asyncio.gather(*(agent.begin() for agent in agents[start : start + AT_ONCE]))
        for start in range(0, len(agents), 4 * AT_ONCE):
            await asyncio.gather(*(agent.age(gateway) for agent in agents[start : start + 4 * AT_ONCE]))


async def soak(agents, processes, seconds):
    """Each part's resident megabytes, at even intervals."""
    began, at_once = time.monotonic(), asyncio.Semaphore(AT_ONCE)

    async def work(agent, due):
        while time.monotonic() < began + seconds > due:
            await asyncio.sleep(due - time.monotonic())
            async with at_once:
                if time.monotonic() < began + seconds:
                    await agent.step()
            due += PAUSE_SECONDS

    samples = {name: [] for name in processes}
    async with asyncio.TaskGroup() as group:
        for place, agent in enumerate(agents):
            group.create_task(work(agent, began + PAUSE_SECONDS * place / len(agents)))
        for number in range(1, SAMPLES + 1):
            await asyncio.sleep(began + seconds * number / SAMPLES - time.monotonic())
            for name, process in processes.items():  # raises if the part was restarted
                samples[name].append(process.memory_info().rss / 1e6)
            if number % (SAMPLES // 10) == 0:
                sizes = ", ".join(f"{name} {each[-1]:.1f} MB" for name, each in samples.items())
                print(f"{sum(agent.calls for agent in agents):,} calls: {sizes}", file=sys.stderr)
    return samples


def report(name, idle, samples):
    size = len(samples) // 4
    quarters = [median(samples[start : start + size]) for start in range(0, len(samples), size)]
    growth = quarters[3] / quarters[1] - 1
    print(
        f"{name}: {idle:.1f} MB idle, {', '.join(f'{each:.1f}' for each in quarters)} by quarter, "
        f"{max(samples):.1f} at most. Second quarter to last: {growth:+.1%}, "
        f"{'flat' if growth <= FLAT else 'NOT FLAT'} (at most {FLAT:.0%})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=MINUTES, help="a shorter soak is not recorded")
    minutes = parser.parse_args().minutes
    with temporary_stack() as home:
        processes = {name: process_of(home, name) for name in PARTS}
        idle = {name: process.memory_info().rss / 1e6 for name, process in processes.items()}
        agents = [Agent(home, number) for number in range(RUNS)]
        uvloop.run(prepare(home, agents))
        samples = uvloop.run(soak(agents, processes, minutes * 60))
        with People(home) as people:
            runs = list(people.runs())
    calls = sum(agent.calls for agent in agents)
    if (len(runs), sum(run.allowed for run in runs)) != (RUNS, RUNS * EARLIER_CALLS + calls):
        sys.exit("The ledger does not hold each run and each call.")
    print(f"{RUNS:,} runs made {calls:,} calls in {minutes:g} minutes")
    for name in PARTS:
        report(name, idle[name], samples[name])
        if minutes >= MINUTES:
            record(f"{name}_memory", max(samples[name]))


if __name__ == "__main__":
    main()
