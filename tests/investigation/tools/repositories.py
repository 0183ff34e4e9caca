"""Real repositories, made by the git program, and the tools aimed at them."""

import os
import subprocess
from textwrap import dedent

from agentguard.investigation.calls import Step
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.tools.settings import Repository, Settings

ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "PATH": os.environ["PATH"]}


class Repo:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def make(cls, folder):
        folder.mkdir()
        (repo := cls(folder)).git("init", "--initial-branch=main")
        return repo

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=ISOLATED, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip().encode())

    def commit(self, message, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")[:10]

    async def call(self, tool, **arguments):
        offer = Repository(name="shop", namespaces=("team",), path=str(self.folder))
        settings = Settings(version="agentguard.tools.v1", repositories=(offer,))
        return await call(Context(None, "team", settings=settings), tool, **arguments)


async def call(context, tool, /, **arguments):
    async with Registry.open(context) as registry:
        return await registry.run(Step(tool=tool, arguments=arguments))


def said(observation, topic):
    return [each.says for each in observation.findings if each.topic == topic]


def excerpts(observation, topic):
    return [each.excerpt for each in observation.findings if each.topic == topic]
