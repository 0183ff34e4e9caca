"""A stack with runbooks, and a skill that opens a ticket on a real MCP server."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.eventually import eventually
from tests.investigation.graph.scene import BACKLOG, RUNBOOKS, furnish

ENDED = ("answered", "declined", "cancelled", "failed")


@contextmanager
def furnished(stack, console, log):
    script = Path(__file__).parents[1] / "investigation/guarding/desk.py"
    with (
        log.open("w") as output,
        subprocess.Popen([sys.executable, script, "127.0.0.1", "0"], stdout=output) as desk,
    ):
        try:
            furnish(stack.home.path, f"http://127.0.0.1:{eventually(log.read_text).strip()}/mcp")
            upload(console, RUNBOOKS, source="runbooks")
            yield log
        finally:
            desk.kill()


def upload(console, texts, **options):
    files = [{"path": path, "text": text} for path, text in texts.items()]
    return console.post("/documents", {"files": files, **options})["items"]


def ask(console, text=BACKLOG, *breakpoints, **fields):
    return console.post(
        "/investigations", {"question": {"text": text, **fields}, "breakpoints": breakpoints}
    )["id"]


def once(console, id_, *phases):
    def reached():
        found = console.get(f"/investigations/{id_}")
        return found["phase"] in (phases or ENDED) and found

    return eventually(reached)
