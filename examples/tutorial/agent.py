"""The tutorial's agent. It has no model: it runs the commands that you give it, if the guard allows them.

Usage: agent.py SESSION COMMAND...
"""

import subprocess
import sys

from agentguard.sdk import BlockedError, Guard

guard = Guard(wait=0)  # a real agent waits a while for the answer to a held call


@guard.tool
def bash(command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


session, *commands = sys.argv[1:]
with guard.session(id=session):
    for command in commands:
        try:
            print(f"exit {bash(command).returncode}: {command}")
        except BlockedError as blocked:
            print(f"blocked: {command}\n  {blocked}")
