"""What a durable decision costs: against a bare commit, and late in a run against early.

Both sides of each ratio are timed in turns, by one client, on one Postgres with fsync on.
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from statistics import median, quantiles

import grpc

from agentguard.laptop.parts import private_postgres
from agentguard.v1 import agent_pb2, agent_pb2_grpc, events_pb2
from benchmarks import workload
from benchmarks.figures import record
from benchmarks.stacks import temporary_stack

SAMPLES = 3000
BURST = 50
LONG_RUN = 10_000
YOUNG_RUNS = 300


class Run:
    """A raw stub on both sides, so that the Python client's own work is in neither."""

    def __init__(self, stub, bare=False):
        self.stub, self.bare = stub, bare
        opening = workload.opening(terms={"anchors": {"check": "pytest"}})
        self.opened = agent_pb2.OpenRunResponse() if bare else stub.OpenRun(opening)

    def step(self, turn):
        """A call and its result. Returns the seconds that the call's decision took."""
        request = workload.call(self.opened, "bash", command=workload.command(turn))
        started = time.perf_counter()
        answer = self.stub.Submit(request, wait_for_ready=True, timeout=30)
        taken = time.perf_counter() - started
        assert self.bare or answer.decision.outcome == events_pb2.OUTCOME_ALLOW, answer
        self.stub.Submit(workload.result_of(request))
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


def p99(times):
    return quantiles(times, n=100)[-1]


def report(name, ours, reference):
    """Returns the ratios of the medians and of the p99s."""
    print(name)
    ratios = []
    for figure in (median, p99):
        ratios.append(figure(ours) / figure(reference))
        print(
            f"  {figure.__name__:6} {ratios[-1]:5.2f}x"
            f"   {figure(ours) * 1000:.2f} against {figure(reference) * 1000:.2f} ms"
        )
    return ratios


def main():
    with temporary_stack() as home, ExitStack() as cleanup:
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
        middle, tail = report("durable decision / bare gRPC commit", *in_turns(run.step, bare.step, SAMPLES))
        report(f"the same, in bursts of {BURST}", *in_turns(run.step, bare.step, SAMPLES, BURST))

        long_run = Run(gateway).after(LONG_RUN)
        young = [Run(gateway).after(10) for _ in range(YOUNG_RUNS)]
        times = in_turns(long_run.step, lambda turn: young[turn].step(turn), len(young))
        report(f"event {LONG_RUN:,} / event 10", *times)
    record("decision_median", middle)
    record("decision_p99", tail)


if __name__ == "__main__":
    main()
