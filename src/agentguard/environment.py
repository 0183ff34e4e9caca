"""What a process takes from its environment."""

import getpass
import os

from agentguard.errors import InvalidInputError


def required(name: str, *, fix: str = "The chart sets it.") -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise InvalidInputError("is not set", place=name, fix=fix)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
