"""The calls of an ordinary coding session. They are only judged, never run."""

import json
from itertools import count
from secrets import token_hex

from agentguard.v1 import agent_pb2

# Each gets a new number, so that no cache can answer for a whole command.
COMMANDS = (
    "ls -la src/part{n}",
    "git diff HEAD~1 -- src/part{n}.py",
    "cd {workspace} && python -m pytest tests/test_part{n}.py -q",
    "grep -rn 'def handle{n}' src | head -20",
    "sed -i 's/old{n}/new/' src/part{n}.py",
    "cat docs/page{n}.md",
)
OBSERVES = ["tool_calls", "tool_results", "exit_codes"]
numbers = count()


def command(turn, workspace="/workspace"):
    return COMMANDS[turn % len(COMMANDS)].format(n=next(numbers), workspace=workspace)


def output(lines=20):
    return "".join(f"{next(numbers)}: def handle(request, context):\n" for _ in range(lines))


def opening(**fields):
    defaults = {
        "session": f"session {next(numbers)}",
        "cwd": "/workspace",
        "home": "/home/user",
        "adapter": {"name": "benchmark", "observes": OBSERVES},
    }
    return agent_pb2.OpenRunRequest(**defaults | fields)


def call(run, tool, **arguments):
    call_id = token_hex(12)  # random, as a sidecar's ids are, so that an index is written all over
    fields = {"call_id": call_id, "tool": tool, "arguments_json": json.dumps(arguments)}
    event = {"id": token_hex(12), "tool_call": fields}
    return agent_pb2.SubmitRequest(run_id=run.run_id, run_token=run.run_token, event=event)


def result_of(request):
    call_id = request.event.tool_call.call_id
    fields = {"call_id": call_id, "status": "ok", "exit_code": 0, "output": output().encode()}
    event = {"id": token_hex(12), "tool_result": fields}
    return agent_pb2.SubmitRequest(run_id=request.run_id, run_token=request.run_token, event=event)
