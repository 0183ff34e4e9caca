"""Decisions per CPU-second of the server: our gateway, and agent-governance-toolkit's policy server.

The rules are of the kind that both can state: a tool, and one of its arguments.
"""

import asyncio
import json
import socket
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from statistics import median

import aiohttp
import grpc
import psutil
import uvloop

from agentguard.laptop.daemon import wait_until
from agentguard.v1 import agent_pb2_grpc, events_pb2
from benchmarks import workload
from benchmarks.apart import bare_environment, python_with
from benchmarks.figures import record
from benchmarks.peers import apply_rules, expect
from benchmarks.stacks import process_of

IN_FLIGHT = 64
CALLS = 100  # of each client in a round
ROUNDS = 5
TOOLKIT, STREAMS, UNARY = "the toolkit, HTTP", "AgentGuard, streams", "AgentGuard, unary"

# tool: argument, operator, operand, a value that is denied, and one that is allowed
RULES = {
    "deploy": ("environment", "==", "production", "production", "staging"),
    "run_query": ("database", "in", ["billing", "payroll"], "payroll", "analytics"),
    "refund": ("amount", ">", 500, 900, 20),
    "send_email": ("domain", "!=", "example.com", "example.net", "example.com"),
    "scale_service": ("replicas", ">", 20, 50, 3),
    "merge_pull_request": ("branch", "in", ["main", "release"], "main", "topic"),
    "grant_role": ("role", "==", "admin", "admin", "viewer"),
    "delete_bucket": ("tier", "!=", "scratch", "archive", "scratch"),
    "post_message": ("channel", "in", ["everyone", "customers"], "everyone", "team"),
    "export_records": ("rows", ">", 10000, 50000, 100),
}


def conditions(tool_field, arguments_field, both):
    return {
        tool.replace("_", "-"): f"{tool_field} == {tool!r} {both} {arguments_field}.{name} {sign} {operand!r}"
        for tool, (name, sign, operand, _, _) in RULES.items()
    }


def call_for(turn):
    """The tool, its arguments, and the rule that must deny it, if any. Every second is a shell command."""
    if turn % 2:
        return "bash", {"command": workload.command(turn // 2)}, ""
    lap, place = divmod(turn // 2, len(RULES))
    tool, denied = list(RULES)[place], (lap + place) % 5 == 0  # so each rule denies once in 100 turns
    name, _, _, bad, good = RULES[tool]
    arguments = {name: bad if denied else good, "ticket": f"OPS-{next(workload.numbers)}"}
    return tool, arguments, tool.replace("_", "-") if denied else ""


@contextmanager
def policy_server(folder):
    """As its `server` extra installs it, with uvloop and httptools, and with its access log off."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"HOST": "127.0.0.1", "PORT": str(port), "LOG_LEVEL": "warning"}  # by default, every interface
    environment = bare_environment(folder, AGENTMESH_POLICY_DIR=str(folder), **settings)
    rules = [
        {"name": name, "condition": condition, "action": "deny"}
        for name, condition in conditions("action", "arguments", "and").items()
    ]
    policy = {"apiVersion": "governance.toolkit/v1", "name": "team", "agents": ["*"], "rules": rules}
    (folder / "team.json").write_text(json.dumps(policy | {"default_action": "allow"}))

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [python_with("toolkit"), "-W", "ignore", "-m", "agentmesh.server.policy_server"]
    with subprocess.Popen(command, env=environment, cwd=folder) as server:
        try:
            wait_until(lambda: listens() or server.poll() is not None, 120)
            yield psutil.Process(server.pid), f"http://127.0.0.1:{port}/api/v1/policy/evaluate"
        finally:
            server.terminate()


async def over_http(session, url, client, calls):
    for tool, arguments, rule in calls:
        body = {"agent_did": f"did:mesh:{client}", "action": tool, "context": {"arguments": arguments}}
        async with session.post(url, json=body) as response:
            answer = await response.json()
        given = answer["decision"], answer["matched_rule"] or ""
        expect("The toolkit", arguments, given, ("deny" if rule else "allow", rule))


async def over_a_stream(stub, runs, client, calls):
    stream = stub.SubmitStream()
    for tool, arguments, rule in calls:
        await stream.write(workload.call(runs[client], tool, **arguments))
        check((await stream.read()).decision, arguments, rule)
    await stream.done_writing()
    await stream.code()


async def one_by_one(stub, runs, client, calls):
    for tool, arguments, rule in calls:
        check((await stub.Submit(workload.call(runs[client], tool, **arguments))).decision, arguments, rule)


def check(decision, arguments, rule):
    expected = (events_pb2.OUTCOME_DENY, f"throughput/{rule}") if rule else (events_pb2.OUTCOME_ALLOW, "")
    expect("AgentGuard", arguments, (decision.outcome, decision.rule), expected)


def cpu_seconds(process):
    """With those of its children, living or not, which is where Postgres works."""
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))


async def measure(home, toolkit, url):
    """For each side and round: the seconds of its server's CPU, of Postgres's, and of the clock."""
    gateway, postgres = process_of(home, "gateway"), process_of(home, "database")
    async with grpc.aio.insecure_channel(home.agent_address) as channel, aiohttp.ClientSession() as session:
        stub, labels = agent_pb2_grpc.AgentServiceStub(channel), {"benchmark": "throughput"}
        runs = [await stub.OpenRun(workload.opening(labels=labels)) for _ in range(IN_FLIGHT)]
        sides = {
            TOOLKIT: (toolkit, partial(over_http, session, url)),
            STREAMS: (gateway, partial(over_a_stream, stub, runs)),
            UNARY: (gateway, partial(one_by_one, stub, runs)),
        }
        for _, send in sides.values():  # each rule allows and denies before anything is timed
            await send(0, [call_for(turn) for turn in range(CALLS)])
        spent = defaultdict(list)
        for _ in range(ROUNDS):
            for name, (server, send) in sides.items():
                calls = [[call_for(client + turn) for turn in range(CALLS)] for client in range(IN_FLIGHT)]
                before = cpu_seconds(server), cpu_seconds(postgres), time.perf_counter()
                await asyncio.gather(*map(send, range(IN_FLIGHT), calls))
                after = cpu_seconds(server), cpu_seconds(postgres), time.perf_counter()
                spent[name].append([end - start for start, end in zip(before, after, strict=True)])
    return spent


def compare(home):
    apply_rules(home, "throughput", conditions("call.tool", "call.arguments", "&&"))
    with policy_server(home.path.parent / "toolkit") as (toolkit, url):
        spent = uvloop.run(measure(home, toolkit, url))
    decisions = IN_FLIGHT * CALLS
    medians = {name: [median(each) for each in zip(*rounds, strict=True)] for name, rounds in spent.items()}
    theirs = medians[TOOLKIT][0]
    print(f"{IN_FLIGHT} in flight, medians of {ROUNDS} rounds of {decisions:,} decisions")
    for name, (server, postgres, wall) in medians.items():
        print(
            f"  {name:20} {decisions / server:6,.0f} a CPU-second, {decisions / wall:6,.0f} a second", end=""
        )
        print(
            f", {theirs / server:.2f}x. Postgres adds {postgres / decisions * 1e6:.0f} µs each, "
            f"{postgres / (server + postgres):.0%} of both: {theirs / (server + postgres):.2f}x"
            if name != TOOLKIT
            else ""
        )
    record("throughput", theirs / medians[STREAMS][0])
