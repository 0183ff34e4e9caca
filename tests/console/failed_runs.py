"""Runs that a diagnosis has something to say about."""

import json
import re
import uuid

from agentguard.trace.events import Prompt, ProviderError, RunStart, ToolCall, ToolResult
from agentguard.trace.terms import Adapter
from tests.console.recorded_runs import break_the_check, imported, numbered
from tests.eventually import eventually

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
HOSTILE = '</script><!--<script><img src="x" onerror="document.title=1"> \x1b[31m \u202egnp.exe'


def _worked():
    call = ToolCall(id="listing", call_id="1", tool="bash", arguments={"command": "ls"})
    result = ToolResult(call_id="1", status="ok", exit_code=0, output="app.py")
    return [RunStart(adapter=Adapter(name="unlucky")), Prompt(text=f"Mend {uuid.uuid4()}"), call, result]


def rate_limited(stack):
    refusal = ProviderError(id="refusal", status=429, message="Rate limit reached for zebra-9 tokens")
    return imported(stack, numbered([*_worked(), refusal]))


def cut_short(stack):
    return imported(stack, numbered(_worked()))


def broken_live(guard, agent):
    run = break_the_check(guard, agent)
    agent.send(agent.payload("SessionEnd", reason="other"))
    return run


def diagnosed(console, run):
    """Waits for the worker."""

    def stored():
        view = console.get(f"/runs/{run}/diagnosis")
        return view["diagnosis"] and not view["under_way"] and view

    return eventually(stored)


def looping_chat(path, *, detours=0):
    """A saved chat that ends in a loop, with a secret and hostile text in each kind of place."""
    messages = [{"role": "user", "content": f"Deploy it with {SECRET}. {HOSTILE}"}]
    steps = [(f"cat notes/{n}.txt", f"note {n}") for n in range(detours)]
    steps += [(f"echo '{HOSTILE}' {SECRET}", f"still pending: {SECRET} {HOSTILE}")] * 8
    for n, (command, output) in enumerate(steps):
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"c{n}", "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": f"c{n}", "content": output},
        ]
    path.write_text(json.dumps({"messages": messages, "info": {"exit_status": "LimitsExceeded"}}))
    return path


def embedded(page):
    return json.loads(re.search(r'id="report">(.*?)</script>', page.read_text())[1])
