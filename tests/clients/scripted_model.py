"""Stands in for the Messages API: each request gets the script's next step."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def use(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def bash(command, **more):
    return use("Bash", command=command, **more)


def say(text):
    return {"type": "text", "text": text}


def refuse(message):
    return {"type": "invalid_request_error", "message": message}


class ScriptedModel(ThreadingHTTPServer):
    """A step is an answer, or a function that is given this model and returns one. The last step repeats."""

    def __init__(self, listener, steps):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.steps, self.requests = listener, list(steps), []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def next_step(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        return step(self) if callable(step) else step

    @property
    def heard(self):
        """The whole conversation, as the model last saw it."""
        return json.dumps(self.requests[-1]["messages"])

    @property
    def results(self):
        """What the model was told of each tool call."""
        messages = [each["content"] for each in self.requests[-1]["messages"]]
        blocks = [block for content in messages if isinstance(content, list) for block in content]
        return [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        step = self.server.next_step(request)
        if step["type"].endswith("_error"):
            return self._send(400, "application/json", json.dumps({"type": "error", "error": step}))
        events = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in _stream(step, request))
        return self._send(200, "text/event-stream", "".join(events))

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _stream(step, request):
    unique = uuid.uuid4().hex
    if step["type"] == "text":
        block, delta, stop = say(""), {"type": "text_delta", "text": step["text"]}, "end_turn"
    else:
        block = step | {"id": f"toolu_{unique}", "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}, "tool_use"
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": request["model"]}
    usage = {"input_tokens": 100, "output_tokens": 1}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}
