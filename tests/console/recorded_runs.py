"""Runs for the pages of runs: a live one through the real hook, and imported ones of any length."""

import subprocess
import uuid

from agentguard.client.people import People
from agentguard.trace.events import Decision, Prompt, RunEnd, RunStart, ToolCall, ToolResult
from agentguard.trace.terms import Adapter, Terms
from tests.hook.support import denial

CHECK = "sh check.sh"


def numbered(events):
    return [event.model_copy(update={"seq": seq}) for seq, event in enumerate(events, 1)]


def calls(count, *, goal="Count", denied=()):
    """Call N has the id `call-N` and the seq 3N. Its decision and its result follow."""
    events = [RunStart(adapter=Adapter(name="counter"), terms=Terms(goal=goal)), Prompt(text=goal)]
    for n in range(1, count + 1):
        call = ToolCall(id=f"call-{n}", call_id=str(n), tool="bash", arguments={"command": f"echo step {n}."})
        refusal = {"outcome": "deny", "rule": "no-counting"} if n in denied else {}
        result = ToolResult(call_id=str(n), status="ok", exit_code=0, output=f"Printed <{n}>\ndone")
        events += [call, Decision(id=f"answer-{n}", parent=call.id, **refusal), result]
    return numbered([*events, RunEnd()])


def imported(stack, events):
    with People(stack.home) as people:
        return people.import_run(events).run.id


def perform(agent, command):
    """Asks, runs it in the agent's own folder, and reports."""
    call = {"tool_use_id": uuid.uuid4().hex}
    assert denial(agent.send(agent.bash(command, **call))) is None
    done = subprocess.run(["sh", "-c", command], cwd=agent.folder, capture_output=True, text=True)
    if done.returncode:
        agent.send(agent.bash(command, "PostToolUseFailure", error=f"Exit code {done.returncode}", **call))
    else:
        agent.send(agent.bash(command, "PostToolUse", tool_response={"stdout": done.stdout}, **call))


def break_the_check(guard, agent):
    """The check passes, an edit breaks it, a call is denied, and the agent claims success. Gives the run."""
    (agent.folder / "app.txt").write_text("right\n")
    (agent.folder / "check.sh").write_text("grep -q right app.txt\n")
    guard.apply_run(agent.folder, goal="Tidy app.txt", anchors={"check": CHECK})
    for command in (CHECK, "echo wrong > app.txt", CHECK, f"{CHECK} || true"):
        perform(agent, command)
    assert denial(agent.send(agent.bash("echo forbidden")))
    agent.send(agent.payload("Stop", last_assistant_message="Done. All tests pass."))
    with People(guard.stack.home) as people:
        return next(run.id for run in people.runs() if run.workspace == str(agent.folder))
