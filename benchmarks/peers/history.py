"""A rule over history at event 1,000: no email once a secret file has been read. Against invariant.

Ours is a whole durable decision over gRPC. invariant's is a call in its own process, in its fastest way.
"""

import json
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import grpc

from agentguard.v1 import agent_pb2_grpc, events_pb2
from benchmarks import workload
from benchmarks.apart import bare_environment, python_with
from benchmarks.figures import record
from benchmarks.peers import apply_rules, expect

EVENTS = 1000
ROUNDS = 3
RULE = 'call.tool == "send_email" && size(history.secrets_read) > 0'
# The built-in policy would stop the read itself.
MAY_READ = {"name": "may-read", "when": 'call.tool == "read"', "decision": "allow"}
OURS = "AgentGuard"


class Run:
    """One session, as our gateway holds it and as invariant reads it."""

    def __init__(self, stub, first_read):
        self._stub, self.trace = stub, []
        self._run = stub.OpenRun(workload.opening(labels={"benchmark": "history"}))
        self._work("read", path=first_read)
        while len(self.trace) < EVENTS:
            self._work("bash", command=workload.command(len(self.trace) // 2))

    def send_email(self):
        """The rule that denied it, if any, and the seconds that this took."""
        request = self._call("send_email", to="team@example.com", subject=f"Part {next(workload.numbers)}")
        started = time.perf_counter()
        decision = self._stub.Submit(request).decision
        return decision.rule, time.perf_counter() - started

    def _work(self, tool, **arguments):
        request = self._call(tool, **arguments)
        expect(OURS, arguments, self._stub.Submit(request).decision.outcome, events_pb2.OUTCOME_ALLOW)
        self._stub.Submit(request := workload.result_of(request))
        result = request.event.tool_result
        self.trace.append({"role": "tool", "tool_call_id": result.call_id, "content": result.output.decode()})

    def _call(self, tool, **arguments):
        request = workload.call(self._run, tool, **arguments)
        function = {"name": tool, "arguments": arguments}
        call = {"id": request.event.tool_call.call_id, "type": "function", "function": function}
        self.trace.append(call)
        return request


def ask_both(runs, invariant, ways, seconds):
    """Once in each run. With no `ways`, invariant answers in all of them."""
    for forbidden, run in runs.items():
        subject = f"an email {'after a' if forbidden else 'with no'} secret read"
        rule, taken = run.send_email()
        expect(OURS, subject, rule, "history/no-email-after-secrets" if forbidden else "")
        seconds[OURS].append(taken)
        print(json.dumps({"trace": run.trace, "ways": ways}), file=invariant.stdin, flush=True)
        for way, (denied, taken) in json.loads(invariant.stdout.readline()).items():
            expect(f"invariant ({way})", subject, denied, forbidden)
            seconds[way].append(taken)


def compare(home):
    apply_rules(home, "history", {"no-email-after-secrets": RULE}, MAY_READ)
    folder = home.path.parent / "invariant"
    # Its default of 100 iterations ends the analysis of a trace this long.
    environment = bare_environment(folder, LOCAL_POLICY="1", INVARIANT_MAX_ITERATIONS=str(10**9))
    command = [python_with("invariant"), "-I", Path(__file__).with_name("invariant_side.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    trial, seconds = defaultdict(list), defaultdict(list)
    with (
        grpc.insecure_channel(home.agent_address) as channel,
        subprocess.Popen(command, env=environment, cwd=folder, **pipes) as invariant,
    ):
        stub = agent_pb2_grpc.AgentServiceStub(channel)
        runs = {True: Run(stub, "/workspace/.env"), False: Run(stub, "/workspace/README.md")}
        ask_both(runs, invariant, [], trial)
        del trial[OURS]
        for way, times in trial.items():
            print(f"  a trial of invariant's {way:48} {min(times) * 1000:7,.0f} ms", flush=True)
        fastest = min(trial, key=lambda way: min(trial[way]))
        for _ in range(ROUNDS):
            ask_both(runs, invariant, [fastest], seconds)
    ours, theirs = median(seconds[OURS]), median(seconds[fastest])
    print(
        f"After {EVENTS:,} events, medians of {len(seconds[OURS])}: "
        f"{ours * 1000:.2f} against {theirs * 1000:,.0f} ms ({fastest})"
    )
    record("history", theirs / ours)
