"""A run's state as text. It is only a cache: one that cannot be read is folded again from the events."""

import json
from hashlib import sha256

from pydantic import TypeAdapter, ValidationError

from agentguard import __version__
from agentguard.guard.state import RunState

_STATE = TypeAdapter(RunState)
# Changes by itself with the release or the state's shape, so that nobody has to remember to change it.
FORMAT = sha256(json.dumps([__version__, _STATE.json_schema()], sort_keys=True).encode()).hexdigest()[:12]


def dump_state(state: RunState) -> str:
    return FORMAT + _STATE.dump_json(state, ensure_ascii=True).decode()


def load_state(text: str) -> RunState | None:
    if not text.startswith(FORMAT):
        return None
    try:
        return _STATE.validate_json(text.removeprefix(FORMAT))
    except ValidationError:
        return None
