"""Fills a ledger with a little of everything, and prints the ids that the tests need.

It runs in the release's `files`, with a private /srv, so that no path of the machine is recorded.
"""

import json
import shutil
import subprocess
from pathlib import Path

from click.testing import CliRunner

from agentguard.cli.main import main
from agentguard.client import Client
from agentguard.client.people import People
from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.trace.events import Claim, Prompt, RunEnd, ToolCall, ToolResult
from agentguard.trace.terms import Anchors, Budgets, Terms
from tests.eventually import eventually

SHOP, CHECK = Path("/srv/shop"), "sh check.sh"
WAITING = {"session": "waiting", "cwd": str(SHOP), "home": "/srv/home"}
HELD = "touch migrations/0001.sql"


def cli(*arguments, code=0):
    result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def settle():
    with People(Home.from_environment()) as people:
        eventually(lambda: not people.status().open_jobs, seconds=120)


def start(client, session, goal, *, snapshots=False, **terms):
    run = client.open_run(
        **WAITING | {"session": session}, terms=Terms(goal=goal, **terms), snapshots=snapshots
    )
    run.submit(Prompt(text=goal))
    return run


def ask(run, command, **fields):
    call = ToolCall(tool="bash", arguments={"command": command}, **fields)
    return call, run.submit(call)


def work(run, command, **fields):
    call, decision = ask(run, command, **fields)
    assert decision.allowed, decision.reason
    done = subprocess.run(["sh", "-c", command], cwd=SHOP, capture_output=True, text=True)
    status = "error" if done.returncode else "ok"
    run.submit(ToolResult(call_id=call.call_id, status=status, exit_code=done.returncode, output=done.stdout))


def frozen_set(client):
    healthy = start(client, "healthy", "Say what tea costs.")
    work(healthy, "cat prices.txt")
    healthy.submit(Claim(text="Tea costs 3."))
    healthy.submit(RunEnd(reason="completed"))
    loop = start(client, "loop", "Find the key of the till.")
    for turn in range(1, 8):
        work(loop, "ls", call_id=f"look-{turn}")
    loop.submit(RunEnd(reason="max_turns"))
    cli("runs", "export", healthy.id, "--out", "healthy.jsonl")
    cli("runs", "export", loop.id, "--out", "loop.jsonl")
    [frozen] = cli("eval", "freeze", "labels.csv", "--out", "set")
    return {"set": frozen["digest"], "frozen_run": loop.id}


def broken_run(client):
    run = start(client, "broken", "Add coffee to the list.", snapshots=True, anchors=Anchors(check=CHECK))
    for command in (CHECK, "echo 'Prices include tax.' > README.md", "echo 'coffee 4' > prices.txt", CHECK):
        work(run, command)
    run.submit(RunEnd(reason="max_turns"))
    [plan] = eventually(
        lambda: [each for each in cli("plan", "list", run.id) if each["phase"] == "awaiting_approval"],
        seconds=120,
    )
    settle()  # the bisection brings a second diagnosis
    latest = next(each for each in cli("cases", "list") if each["run"]["id"] == run.id)
    [case] = cli("cases", "confirm", latest["id"], "--note", "Append to the list, and keep the tea.")
    Path("cases.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in cli("cases", "export")))
    cli("runs", "export", run.id, "--out", "broken.jsonl")
    return {"broken_run": run.id, "plan": plan["id"], "plan_request": plan["request_id"], "case": case["id"]}


def held_calls(client):
    run = start(client, "waiting", "Add the tables of orders.")
    assert not ask(run, "touch receipts/1.txt")[1].allowed
    commands = {
        "request": HELD,
        "request_to_approve": "touch migrations/a.sql",
        "request_to_deny": "touch migrations/b.sql",
    }
    requests = {name: ask(run, command)[1].request.id for name, command in commands.items()}
    stopped = start(client, "stopped", "Count the shelves.", budgets=Budgets(calls=1))
    work(stopped, "ls")
    assert not ask(stopped, "ls -a")[1].allowed
    [waiting, *_] = cli("approvals")
    assert int(waiting["expires"][:4]) > int(waiting["created"][:4]) + 50, "see century/sitecustomize.py"
    return requests | {"waiting_run": run.id, "waiting": WAITING, "held": HELD, "stopped_run": stopped.id}


def knowledge(run_id):
    cli("kb", "add", str(shutil.copytree("runbooks", SHOP.with_name("runbooks"))))
    cli("memory", "import", "memories.jsonl")
    [paused] = cli("ask", "What do I do when the prices are wrong?", "--break", "verify", code=4)
    [case] = cli("case", "open", "Tea is off the list", "--run", run_id)
    cli("case", "add", case["id"], "claim", "overwritten", "The list was overwritten")
    [receipt] = cli("case", "export", case["id"], "--out", "case.json")
    return {"paused": paused["id"], "casework": case["id"], "receipt": receipt}


def play():
    SHOP.mkdir()
    (SHOP / "prices.txt").write_text("tea 3\n")
    (SHOP / "check.sh").write_text("grep -q tea prices.txt\n")
    cli("apply", "-f", "policy.yaml")
    with Client() as connection:
        ids = frozen_set(connection) | broken_run(connection) | held_calls(connection)
    ids |= knowledge(ids["broken_run"])
    settle()
    return ids


if __name__ == "__main__":
    home = Home.from_environment()
    stack.start(home)
    try:
        print(json.dumps(play()))
    finally:
        stack.stop(home)
