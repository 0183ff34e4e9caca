"""How this machine calls the hook."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from agentguard.adapters.handlers import DEFAULT_WAIT_SECONDS, PROGRAM, TIMEOUT, Handler, Wiring
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.documents import MAX_MANIFEST_BYTES
from agentguard.resources.manifests import read_agent_run
from agentguard.trace.terms import Mode


def own_program() -> str:
    """By its full path, since an editor or a service starts a client with another PATH."""
    folders = [Path(sys.argv[0]).parent, sysconfig.get_path("scripts"), *os.get_exec_path()]
    if found := shutil.which(PROGRAM, path=os.pathsep.join(map(str, folders))):
        return os.path.abspath(found)
    raise NotFoundError(
        f"{PROGRAM} is not beside `agentguard`, nor on the PATH", fix="Install AgentGuard again."
    )


def own_timeout() -> str:
    """The system's, since a client's PATH may have none or a project's own. macOS has none."""
    return shutil.which(TIMEOUT, path="/usr/bin:/bin") or TIMEOUT


def wiring_of(handlers: list[Handler], *, shared: bool) -> Wiring:
    """What these handlers should be, with the choices that they show. With none, a new install's.

    A shared file is checked out elsewhere, so it names no local path and needs no program that macOS lacks.
    """

    def chosen(name: str) -> str:
        return next(filter(None, (handler.option(name) for handler in handlers)), "")

    wait = chosen("--wait").partition(".")[0]
    return Wiring(
        program=PROGRAM if shared else own_program(),
        mode=Mode.ENFORCE if any(handler.enforces for handler in handlers) else Mode.OBSERVE,
        wait_seconds=int(wait) if wait.isdecimal() and len(wait) < 10 else DEFAULT_WAIT_SECONDS,
        run=chosen("--run"),
        guard_home="" if shared else chosen("AGENTGUARD_HOME"),
        timeout=TIMEOUT if shared else own_timeout(),
    )


def read_run(path: Path) -> AgentRun:
    """As the sidecar will, when a session starts."""
    if not path.is_file():
        raise InvalidInputError("is not a file", place=str(path), fix="Give --run an AgentRun manifest.")
    with path.open("rb") as file:
        return read_agent_run(file.read(MAX_MANIFEST_BYTES + 1), source=str(path))
