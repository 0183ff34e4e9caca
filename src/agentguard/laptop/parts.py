"""The programs of a laptop, and how each is started."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from agentguard.home import Home
from agentguard.laptop.daemon import Daemon, accepts
from agentguard.laptop.database_url import VARIABLE
from agentguard.laptop.postgres import SOCKET_NAME, Postgres, without_libpq_settings

# -P: a folder named agentguard in the working directory must never be imported.
PYTHON_MODULE = (sys.executable, "-P", "-m")


@dataclass(frozen=True)
class Part:
    daemon: Daemon
    sockets: tuple[Path, ...]
    launch: Callable[[], None]
    answers: Callable[[], bool]
    decides: bool = True
    """Otherwise a start neither waits for it nor fails with it."""


def daemon_of(home: Home, name: str) -> Daemon:
    return Daemon(name, home.pids / f"{name}.pid", home.logs / f"{name}.log")


def private_postgres(home: Home) -> Postgres:
    return Postgres(
        home.postgres_data, home.sockets, pid_file=home.pids / "database.pid", log=home.logs / "database.log"
    )


def stop_parts(home: Home) -> None:
    """Whoever started them. The database goes last, so that the gateway can finish its writes."""
    for daemon in part_daemons(home):
        daemon.stop()


def anything_runs(home: Home) -> bool:
    return any(daemon.running for daemon in [daemon_of(home, "supervisor"), *part_daemons(home)])


def part_daemons(home: Home) -> list[Daemon]:
    return [
        *(daemon_of(home, name) for name in ("sidecar", "worker", "gateway")),
        private_postgres(home).daemon,
    ]


def parts_of(home: Home, own_server: str) -> list[Part]:
    """In the order in which they start."""
    environment = {name: value for name, value in os.environ.items() if name != VARIABLE}
    environment["AGENTGUARD_HOME"] = str(home.path)
    one_heap = {"MALLOC_ARENA_MAX": "1"}  # glibc would keep one for each of its threads, and shrink none
    sidecar = _python_part(home, "sidecar", one_heap | environment, home.sidecar_socket)
    if own_server:
        return [*_ledger_parts(home, environment | {VARIABLE: own_server}), sidecar]
    postgres = private_postgres(home)
    environment = without_libpq_settings(environment) | {VARIABLE: postgres.url()}
    return [
        Part(postgres.daemon, (home.sockets / SOCKET_NAME,), postgres.launch, postgres.answers),
        *_ledger_parts(home, environment),
        sidecar,
    ]


def _ledger_parts(home: Home, environment: dict[str, str]) -> list[Part]:
    listeners = [Path(address.removeprefix("unix:")) for address in (home.agent_address, home.people_address)]
    # Whoever asks can read what this worker can, so a question may name any folder. And it is in no pod.
    workers = environment | {"AGENTGUARD_ANY_REPOSITORY": "1", "AGENTGUARD_NAMESPACE": ""}
    return [
        _python_part(home, "gateway", environment, *listeners),
        replace(_python_part(home, "worker", workers), decides=False),
    ]


def _python_part(home: Home, name: str, environment: dict[str, str], *sockets: Path) -> Part:
    daemon = daemon_of(home, name)

    def launch() -> None:
        for stale in sockets:
            stale.unlink(missing_ok=True)
        daemon.start([*PYTHON_MODULE, f"agentguard.{name}"], environment)

    return Part(daemon, sockets, launch, lambda: all(map(accepts, sockets)))
