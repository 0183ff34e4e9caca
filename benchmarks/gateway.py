"""What a durable decision costs: against a bare commit, and late in a run against early.

Both sides of each ratio are timed in turns, by one client, on one Postgres with fsync on.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median, quantiles

import grpc

from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.laptop.parts import private_postgres
from agentguard.v1 import agent_pb2, agent_pb2_grpc, events_pb2

SAMPLES = 1500
BURST = 50
LONG_RUN = 10_000
# Each gets a new number, so that no cache can answer for a whole command.
COMMANDS = (
    "ls -la src/part{n}",
    "git diff HEAD~1 -- src/part{n}.py",
    "cd /workspace && python -m pytest tests/test_part{n}.py -q",
    "grep -rn 'def handle{n}' src | head -20",
    "sed -i 's/old{n}/new/' src/part{n}.py",
    "cat docs/page{n}.md",
)
numbers = count()


class Run:
    """A raw stub on both sides, so that the Python client's own work is in neither."""

    def __init__(self, stub, bare=False):
        self.stub, self.ticket = stub, {}
        if not bare:
            request = agent_pb2.OpenRunRequest(
                session=f"session {next(numbers)}",
                cwd="/workspace",
                home="/home/user",
                adapter={"name": "benchmark", "observes": ["tool_calls", "tool_results", "exit_codes"]},
                terms={"anchors": {"check": "pytest"}},
            )
            opened = stub.OpenRun(request)
            self.ticket = {"run_id": opened.run_id, "run_token": opened.run_token}

    def step(self, turn):
        """A call and its result. Returns the seconds that the call's decision took."""
        n = next(numbers)
        arguments = json.dumps({"command": COMMANDS[turn % len(COMMANDS)].format(n=n)})
        call = {"id": f"c{n}", "tool_call": {"call_id": str(n), "tool": "bash", "arguments_json": arguments}}
        request = agent_pb2.SubmitRequest(**self.ticket, event=call)
        started = time.perf_counter()
        answer = self.stub.Submit(request, wait_for_ready=True, timeout=30)
        taken = time.perf_counter() - started
        assert not self.ticket or answer.decision.outcome == events_pb2.OUTCOME_ALLOW, answer
        result = {"call_id": str(n), "status": "ok", "exit_code": 0, "output": b"line %d\n" % n * 20}
        self.stub.Submit(agent_pb2.SubmitRequest(**self.ticket, event={"id": f"r{n}", "tool_result": result}))
        return taken

    def after(self, events):
        for turn in range(events // 2):
            self.step(turn)
        return self


def in_turns(first, second, samples, burst=1):
    """In a burst a server stays warm, which helps the smaller one more."""
    times = [], []
    for start in range(0, samples, burst):
        for side, step in zip(times, (first, second), strict=True):
            side += map(step, range(start, start + burst))
    return times


def report(name, ours, reference, target):
    ratio = median(ours) / median(reference)
    p99 = [quantiles(times, n=100)[-1] * 1000 for times in (ours, reference)]
    print(
        f"{name:42} {ratio:5.2f}x (target {target}x)   median {median(ours) * 1000:.2f} against "
        f"{median(reference) * 1000:.2f} ms, p99 {p99[0]:.2f} against {p99[1]:.2f} ms"
    )


def main():
    with ExitStack() as cleanup:
        home = Home(Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "home"))
        cleanup.callback(stack.stop, home)
        stack.start(home, database_url="")
        address, url = f"unix:{home.sockets}/bare.sock", private_postgres(home).create_database("bare")
        server = cleanup.enter_context(
            subprocess.Popen([sys.executable, "-m", "benchmarks.bare_server", address, url])
        )
        cleanup.callback(server.terminate)
        gateway, floor = (
            agent_pb2_grpc.AgentServiceStub(cleanup.enter_context(grpc.insecure_channel(each)))
            for each in (home.agent_address, address)
        )
        run, bare = Run(gateway).after(200), Run(floor, bare=True).after(200)
        report("durable decision / bare gRPC commit", *in_turns(run.step, bare.step, SAMPLES), 2)
        report(f"the same, in bursts of {BURST}", *in_turns(run.step, bare.step, SAMPLES, BURST), 2)

        long_run = Run(gateway).after(LONG_RUN)
        young = [Run(gateway).after(10) for _ in range(SAMPLES // 5)]
        times = in_turns(long_run.step, lambda turn: young[turn].step(turn), len(young))
        report(f"event {LONG_RUN:,} / event 10", *times, 1.2)


if __name__ == "__main__":
    main()
