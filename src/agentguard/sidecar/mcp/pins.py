"""Each tool's definition as it was first seen or last approved, in a file that proxies share."""

import fcntl
import json
import os
from pathlib import Path
from typing import Any, Literal

import structlog
from pydantic import BaseModel, ValidationError

from agentguard.errors import InvalidInputError
from agentguard.files import write_whole
from agentguard.sidecar.mcp.messages import Fields
from agentguard.trace.validation import invalid

FORMAT = "agentguard.pins.v1"
MAX_FILE_BYTES = 64 * 2**20
_FIX = "Mend it, or delete it to pin each tool afresh."

log = structlog.get_logger()


class _File(BaseModel):
    format: Literal["agentguard.pins.v1"]
    tools: dict[str, dict[str, Any]]


class Pins:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._unsaved: dict[str, Fields] = {}

    def read(self) -> dict[str, Fields]:
        """Raises InvalidInputError for a file that it cannot read: to pin afresh would accept any change."""
        try:
            with self._path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES >> 20} MiB")
            return _File.model_validate(json.loads(data)).tools | self._unsaved
        except FileNotFoundError:
            return dict(self._unsaved)
        except ValidationError as error:
            why = str(invalid(error))
        except OSError as error:
            why = str(error.strerror)
        except (ValueError, RecursionError) as error:
            why = str(error)
        raise InvalidInputError(f"cannot be read as pins ({why})", place=str(self._path), fix=_FIX)

    def add(self, definitions: dict[str, Fields]) -> dict[str, Fields]:
        """Pins those that have no pin yet, and returns every pin."""
        pins = self.read()
        return pins if definitions.keys() <= pins.keys() else self._write(definitions, {})

    def move(self, name: str, definition: Fields) -> None:
        self._write({}, {name: definition})

    def _write(self, new: dict[str, Fields], moved: dict[str, Fields]) -> dict[str, Fields]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                pins = new | self.read() | moved
                text = json.dumps({"format": FORMAT, "tools": pins}, indent=1, sort_keys=True)
                write_whole(self._path, f"{text}\n".encode(), mode=None)
            finally:
                os.close(folder)
            self._unsaved = {}
        except OSError as error:
            log.error("new pins last only until the proxy ends", file=str(self._path), error=error.strerror)
            stored = self.read()
            self._unsaved |= {name: new[name] for name in new.keys() - stored.keys()} | moved
            pins = stored | self._unsaved
        return pins
