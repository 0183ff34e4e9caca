"""Starts and stops everything in a home. Commands that do so take turns."""

import os
import time
from contextlib import suppress

from agentguard.errors import AgentGuardError, ConflictError, UnavailableError
from agentguard.home import Home, cache_root
from agentguard.laptop import layout
from agentguard.laptop.bubblewrap import install_bubblewrap
from agentguard.laptop.daemon import Daemon, wait_until
from agentguard.laptop.database_url import VARIABLE, fingerprint, own_server
from agentguard.laptop.locks import locked
from agentguard.laptop.parts import anything_runs, daemon_of, private_postgres, stop_parts
from agentguard.laptop.postgres import START_SECONDS
from agentguard.laptop.programs import install_postgres
from agentguard.laptop.service import SUPERVISOR_COMMAND, ServiceManagerError, saved_environment, service_of
from agentguard.laptop.status import START_COMMAND, status_of
from agentguard.laptop.supervisor import MAX_BACKOFF_SECONDS, Report

_LAUNCH_SECONDS = 30.0


def start(home: Home, *, database_url: str | None = None) -> None:
    """Returns when calls can be decided. `database_url` defaults to AGENTGUARD_DATABASE_URL; with an empty
    one the private Postgres is used."""
    url = own_server() if database_url is None else database_url
    layout.prepare(home)
    with locked(home.pids / "commands.lock"):
        supervisor = daemon_of(home, "supervisor")
        supervisor.mark_log()
        if not supervisor.running:
            _launch(home, supervisor, url)
        report = _await_report(home, supervisor)
        if url and report.own_server != fingerprint(home, url):
            raise ConflictError(
                f"AgentGuard is already running on another database than {VARIABLE} names",
                fix=f"To switch, run `agentguard down && {START_COMMAND}`.",
            )
        _await_answers(home)


def start_as_service(home: Home) -> None:
    layout.prepare(home)
    service = service_of(home)
    with locked(home.pids / "commands.lock"):
        fetch_programs(home, own_server())
        service.install()
        try:
            service.check_manager()
        except ServiceManagerError as error:
            raise ServiceManagerError(
                f"The service is installed as {service.file}, but it is not started: {error}",
                fix=f"It starts at a login that has a service manager. For now, run `{START_COMMAND}`.",
            ) from None
        _stop_all(home)
        supervisor = daemon_of(home, "supervisor")
        supervisor.mark_log()
        try:
            service.start()
            _await_report(home, supervisor)
        except AgentGuardError as error:
            _stop_all(home)
            service.remove()
            raise AgentGuardError(str(error), fix="The service is not installed.") from None
        _await_answers(home)


def stop(home: Home) -> bool:
    """Says whether anything was running."""
    layout.check_layout(home)
    if not home.pids.exists():
        return False
    with locked(home.pids / "commands.lock"):
        was_running = anything_runs(home)
        _stop_all(home)
    return was_running


def database_for(home: Home, url: str) -> str:
    """An installed service has chosen its database, and a start by hand must not open another ledger."""
    saved = saved_environment(home)
    if saved and url and url != own_server(saved):
        raise ConflictError(
            f"The installed service uses another database than {VARIABLE} names",
            fix="To switch, run `agentguard up --service`.",
        )
    return url or own_server(saved)


def fetch_programs(home: Home, url: str) -> None:
    """In the command's own process, where the user sees the progress."""
    if not url:
        private_postgres(home).check_version()
        install_postgres()
    install_bubblewrap()


def _launch(home: Home, supervisor: Daemon, url: str) -> None:
    fetch_programs(home, database_for(home, url))
    service = service_of(home)
    if service.installed:
        with suppress(ServiceManagerError):
            return service.start()
    settings = {"AGENTGUARD_HOME": str(home.path), "XDG_CACHE_HOME": str(cache_root()), VARIABLE: url}
    return supervisor.spawn(SUPERVISOR_COMMAND, os.environ | settings)


def _await_report(home: Home, supervisor: Daemon) -> Report:
    wait_until(lambda: supervisor.running or supervisor.last_words(), _LAUNCH_SECONDS)
    deadline = time.monotonic() + 3 * START_SECONDS
    while supervisor.running and time.monotonic() < deadline:
        if report := Report.read(home):
            return report
        time.sleep(0.05)
    wait_until(supervisor.last_words, 2)  # it gives up its lock before it says why
    raise AgentGuardError(
        supervisor.last_words()
        or f"The supervisor ended with no word in {supervisor.log}: it was killed, or the disk is full"
    )


def _await_answers(home: Home) -> None:
    """A part that has just died gets the time of one restart."""
    if not wait_until(lambda: status_of(home).ready, 2 * MAX_BACKOFF_SECONDS):
        status = status_of(home)
        problems = "; ".join(f"{part.name}: {part.detail}" for part in status.parts if not part.answers)
        raise UnavailableError(f"AgentGuard runs, but not all of it answers ({problems})", fix=status.fix)


def _stop_all(home: Home) -> None:
    service = service_of(home)
    if service.installed:
        with suppress(ServiceManagerError):  # with no manager, nothing restarts what is stopped below
            service.stop()
    daemon_of(home, "supervisor").stop()
    stop_parts(home)
    layout.remove_sockets(home)
