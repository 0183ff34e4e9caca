"""Asks each part whether it answers."""

import socket
import time
from contextlib import suppress
from dataclasses import dataclass

from agentguard.client.people import People
from agentguard.errors import AgentGuardError
from agentguard.home import Home
from agentguard.knowledge.documents import Indexing
from agentguard.laptop.parts import daemon_of, private_postgres
from agentguard.laptop.programs import is_installed, postgres_prefix
from agentguard.laptop.supervisor import Report
from agentguard.v1.people_pb2 import GetStatusResponse

START_COMMAND = "agentguard up --detach"
_TIMEOUT_SECONDS = 5
_STARTING_SECONDS = 15


@dataclass(frozen=True)
class PartStatus:
    name: str
    answers: bool
    pid: int | None
    detail: str


@dataclass(frozen=True)
class Status:
    parts: list[PartStatus]
    gateway: GetStatusResponse | None = None

    @property
    def ready(self) -> bool:
        """To decide, for which the worker is not needed."""
        return all(part.answers for part in self.parts if part.name != "worker")

    @property
    def indexing(self) -> Indexing | None:
        """Of the knowledge base, unless it is empty."""
        if not (self.gateway and self.gateway.indexing_json):
            return None
        told = Indexing.model_validate_json(self.gateway.indexing_json)
        if told.state == "stalled" and any(part.name == "worker" and part.answers for part in self.parts):
            return told.model_copy(
                update={"state": "indexing", "problem": "The worker is starting", "fix": ""}
            )
        return told

    @property
    def fix(self) -> str:
        if self.ready:
            idle = "Calls are decided, but no run is diagnosed. See `agentguard doctor`."
            return "" if all(part.answers for part in self.parts) else idle
        if self.parts[0].answers:
            return f"See `agentguard doctor`, or restart it with `agentguard down && {START_COMMAND}`."
        return f"Start it with `{START_COMMAND}`."


def status_of(home: Home) -> Status:
    report = Report.read(home)
    gateway, refusal = _ask_gateway(home)

    def part(name: str, answers: bool, detail: str = "", problem: str = "") -> PartStatus:
        pid = daemon_of(home, name).pid
        if not answers:
            failure = report.last_failures.get(name) if report else None
            detail = (problem or "does not answer") if pid else "not running"
            detail += f"; it last stopped because: {failure}" if failure and not pid else ""
        return PartStatus(name, answers, pid, detail)

    if private_postgres(home).daemon.running or not (gateway or (report and report.own_server)):
        # Asking takes Postgres's own program, which a mere question must not fetch.
        answers = gateway is not None or (
            is_installed(postgres_prefix()) and private_postgres(home).answers()
        )
        database = part("database", answers, "private Postgres")
    else:
        detail = "your own server" if gateway else "your own server; the gateway gives no word of it"
        database = PartStatus("database", gateway is not None, None, detail)
    parts = [
        part("supervisor", report is not None, problem="starting"),
        database,
        part("gateway", gateway is not None, f"version {gateway.version}" if gateway else "", refusal),
        part("sidecar", _sidecar_answers(home)),
        part("worker", *_of_worker(home, gateway, report)),
    ]
    return Status(parts, gateway)


def _sidecar_answers(home: Home) -> bool:
    """The kernel accepts a connection even for a frozen one, but only one at work hangs up in turn."""
    with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
        probe.settimeout(_TIMEOUT_SECONDS)
        probe.connect(str(home.sidecar_socket))
        probe.shutdown(socket.SHUT_WR)
        return probe.recv(1) == b""
    return False


def _of_worker(home: Home, gateway: GetStatusResponse | None, report: Report | None) -> tuple[bool, str]:
    """It listens on nothing, so the gateway tells of its heartbeat."""
    worker = daemon_of(home, "worker")
    if not (gateway and worker.running):
        return False, ""
    if gateway.workers:
        return True, f"open jobs: {gateway.open_jobs}"
    first_start = not (report and "worker" in report.last_failures)
    return first_start and time.time() - worker.pid_file.stat().st_mtime < _STARTING_SECONDS, "starting"


def _ask_gateway(home: Home) -> tuple[GetStatusResponse | None, str]:
    if not daemon_of(home, "gateway").running:
        return None, ""
    try:
        with People(home, timeout=_TIMEOUT_SECONDS) as people:
            return people.status(), ""
    except AgentGuardError as error:
        return None, error.problem
