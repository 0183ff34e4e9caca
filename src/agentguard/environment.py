"""Settings that a process cannot start without."""

import os

from agentguard.errors import InvalidInputError


def required(name: str, *, fix: str = "The chart sets it.") -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise InvalidInputError("is not set", place=name, fix=fix)
