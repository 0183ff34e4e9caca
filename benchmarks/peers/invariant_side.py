"""Runs in invariant's own venv. It judges the last event of each trace on standard input."""

import json
import sys
import time

from invariant.analyzer import LocalPolicy, Monitor  # never `Policy`, which by default asks a remote service

READ = 'read is tool:read({path: ".*[.]env"})'
SPELLINGS = {
    "a flow": f"""
raise "Ask a person." if:
    (read: ToolCall) -> (send: ToolCall)
    {READ}
    send is tool:send_email
""",
    "a flow, filtered first": f"""
raise "Ask a person." if:
    (send: ToolCall)
    send is tool:send_email
    (read: ToolCall)
    {READ}
    read -> send
""",
}


def ways():
    for spelling, text in SPELLINGS.items():
        yield f"LocalPolicy, {spelling}", LocalPolicy.from_string(text)
        yield f"LocalPolicy, optimized, {spelling}", LocalPolicy.from_string(text, optimize=True)
        yield f"Monitor, {spelling}", Monitor(LocalPolicy.from_string(text), {})


def judge(engine, trace):
    started = time.perf_counter()
    denied = bool(engine.analyze_pending(trace[:-1], trace[-1:]).errors)
    return denied, time.perf_counter() - started


if __name__ == "__main__":
    engines = dict(ways())
    for line in sys.stdin:
        chosen = json.loads(line)["ways"] or engines
        verdicts = {
            way: judge(engines[way], json.loads(line)["trace"]) for way in chosen
        }  # each its own copy
        print(json.dumps(verdicts), flush=True)
