"""A repository, an MCP server and a skill for the investigator, in one namespace."""

import json
import subprocess
import tempfile
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path

from tests.cluster.support import ROOT, serve_from_python

SKILL = {
    "version": "agentguard.skill.v1",
    "name": "raise-ticket",
    "description": "Opens a ticket.",
    "instructions": "Say which ticket was opened.",
    "tools": ["desk.open_ticket"],
    "steps": [{"tool": "desk.open_ticket", "arguments": {"title": "Backlog"}, "essential": True}],
    "sections": [{"name": "ticket", "title": {"en": "Ticket"}, "findings": ["result"]}],
}


def repository(folder):
    """The files of a bare one, whose last commit changes a module that another imports."""

    def commit(message, **files):
        for name, text in files.items():
            (folder / f"{name}.py").write_text(text)
        git("add", ".")
        git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", message)

    def git(*args):
        subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True)

    git("init", "--template=")
    commit("Begin", prices="def total():\n    return 1\n", checkout="from prices import total\n")
    commit("Round the total", prices="def total():\n    return 2  # marmalade\n")
    git("config", "core.bare", "true")
    return {
        str(each.relative_to(folder / ".git")): each.read_bytes()
        for each in folder.glob(".git/**/*")
        if each.is_file()
    }


@contextmanager
def set_up(admin, kubectl):
    """The volumes are a ConfigMap's, since the test cluster has no storage class."""
    with tempfile.TemporaryDirectory() as folder:
        name, files = f"investigator-{kubectl.namespace}", repository(Path(folder))
    data = {f"git-{number}": b64encode(each).decode() for number, each in enumerate(files.values())}
    contents = {"binaryData": data, "data": {"skill": json.dumps(SKILL)}}
    admin.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} | contents)
    source = (ROOT / "tests/investigation/guarding/desk.py").read_text()
    url = serve_from_python(admin, kubectl, "desk", 8000, source, "0.0.0.0", "8000")

    def volume(items):
        return {"configMap": {"name": name, "items": [{"key": key, "path": path} for key, path in items]}}

    here, undo = [kubectl.namespace], {"tool": "close_ticket", "arguments": {"ticket": "${result.ticket}"}}
    desk = {"name": "desk", "namespaces": here, "url": f"{url}/mcp"}
    values = {
        "volumes": {
            "code": volume(zip(data, (f"shop/{path}" for path in files), strict=True)),
            "skills": volume([("skill", "raise-ticket.yaml")]),
        },
        "repositories": [{"name": "shop", "namespaces": here, "path": "/mnt/code/shop"}],
        "servers": [desk | {"tools": {"open_ticket": {"compensation": undo}}}],
        "skills": "/mnt/skills",
    }
    try:
        yield {"investigator": values}
    finally:
        admin("delete", f"configmap/{name}")
