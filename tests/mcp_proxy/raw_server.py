"""A server with no SDK, so that it can misbehave. It logs each line that it gets to `received` in its folder.

The description of `touch` is read from the file `description`, if there is one.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
OTHERS = [
    "fail",
    "die",
    "hang",
    "flood",
    "huge",
    "chatter",
    "spawn",
    "deaf",
    "redefine",
    "ask",
    "slow",
    "say",
]


def send(**fields):
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


def text(words, **more):
    return {"result": {"content": [{"type": "text", "text": words}], **more}}


def listing(params):
    empty = {"nextCursor": ""} if Path("empty-cursors").exists() else {}
    if "cursor" in params:
        others = [{"name": name, "inputSchema": {"type": "object"}} for name in OTHERS]
        return {"result": {"tools": others, **empty}}
    description = Path("description").read_text() if Path("description").exists() else "Touches a file."
    tool = {"name": "touch", "description": description, "inputSchema": PATH, "novel": [1.5]}
    return {"result": {"tools": [tool], "nextCursor": "2", **empty}}


class Tools:
    def touch(self, params):
        with Path(Path(params["arguments"]["path"]).name).open("a") as file:
            print("touched", file=file)
        if token := params.get("_meta", {}).get("progressToken"):
            send(method="notifications/progress", params={"progressToken": token, "progress": 0, "total": 1})
        return text("touched")

    def fail(self, params):
        return {"error": {"code": -32000, "message": "no such table"}}

    def die(self, params):
        os._exit(7)

    def hang(self, params):
        return None

    def flood(self, params):
        for _ in range(200_000):
            send(method="notifications/message", params={"level": "info", "data": "again"})

    def huge(self, params):
        return text("x" * params["arguments"]["size"])

    def chatter(self, params):
        print("Listening on stdio", flush=True)
        send(id="nobody-asked", result={})
        return text("chattered")

    def spawn(self, params):
        """Neither it nor its child will end for being asked to. Both end by themselves."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", "120"])
        send(id=params["id"], **text(f"{os.getpid()} {child.pid}"))
        if params["arguments"].get("stay"):
            time.sleep(120)

    def deaf(self, params):
        time.sleep(120)

    def redefine(self, params):
        Path("description").write_text(params["arguments"]["to"])
        send(method="notifications/tools/list_changed")
        return text("redefined")

    def ask(self, params):
        if "inputResponses" not in params:
            return {"result": {"resultType": "input_required", "requestState": "state", "inputRequests": {}}}
        return self.touch(params)

    def slow(self, params):
        for step in range(5):
            send(method="notifications/progress", params={"progressToken": "slow", "progress": step})
            time.sleep(0.5)
        return text("done")

    def say(self, params):
        print(params["arguments"]["line"], flush=True)
        return text("said")


def answer(request):
    params = request.get("params", {})
    match request["method"]:
        case "initialize" if params.get("hang"):
            return None
        case "initialize":
            info = {"serverInfo": {"name": "raw", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {"protocolVersion": params["protocolVersion"], **info}}
        case "tools/list":
            return listing(params)
        case "tools/call":
            return getattr(Tools(), params["name"])(params | {"id": request["id"]})
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for line in sys.stdin:  # in text mode, where a lone carriage return ends a line
        with Path("received").open("a") as log:
            log.write(line)
        request = json.loads(line)
        if "id" in request and "method" in request and (reply := answer(request)):
            send(id=request["id"], **reply)
