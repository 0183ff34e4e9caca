"""One process for each home: it starts the parts in order, and restarts any that dies.

The parts are not tied to its life. If it is killed they go on serving agents, and the next `up` or `down`
finds them by their locks.
"""

import json
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field

from agentguard.errors import AgentGuardError
from agentguard.files import write_whole
from agentguard.home import Home
from agentguard.laptop import layout
from agentguard.laptop.daemon import wait_until
from agentguard.laptop.database_url import fingerprint, hide_password, own_server
from agentguard.laptop.parts import Part, daemon_of, parts_of, stop_parts
from agentguard.laptop.postgres import START_SECONDS

TICK_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 10.0  # agents are blocked meanwhile
STEADY_SECONDS = 30.0


@dataclass
class Report:
    """What a supervisor that has started all of its parts tells the commands."""

    own_server: str  # a fingerprint; empty for the private Postgres
    last_failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, home: Home) -> "Report | None":
        with suppress(FileNotFoundError):
            if daemon_of(home, "supervisor").pid:
                stored = json.loads(home.supervisor_report.read_text())
                return cls(stored["own_server"], stored["last_failures"])
        return None

    def write(self, home: Home) -> None:
        write_whole(home.supervisor_report, json.dumps(asdict(self)).encode())


@dataclass
class _Watch:
    part: Part
    started: float
    backoff: float = 0.0
    restart_at: float | None = None
    has_listened: bool = True


class Supervisor:
    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self._home, self._say = home, say
        self._url = own_server()
        self._self = daemon_of(home, "supervisor")
        self._stopping = False

    def run(self) -> None:
        """Returns when told to stop. Raises if the first start fails."""
        layout.prepare(self._home)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN or number is signal.SIGTERM:  # nohup
                signal.signal(number, self._ask_to_stop)
        with ExitStack() as held:
            lock = self._self.claim(held)
            self._home.supervisor_report.unlink(missing_ok=True)
            os.write(lock, b"%d\n" % os.getpid())
            stop_parts(self._home)
            layout.prepare_sockets(self._home)
            held.callback(layout.remove_sockets, self._home)
            parts = parts_of(self._home, self._url)
            for part in parts:
                held.callback(part.daemon.stop)
                self._start(part)
                if self._stopping:
                    return
            self._watch(parts, lock)

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True

    def _start(self, part: Part) -> None:
        daemon = part.daemon
        part.launch()
        if not part.decides:
            return
        if not wait_until(
            lambda: self._stopping or daemon.exit_code is not None or part.answers(), START_SECONDS
        ):
            raise AgentGuardError(
                f"The {daemon.name} did not answer within {START_SECONDS:.0f} s", fix=f"See {daemon.log}."
            )
        if daemon.exit_code is not None:
            raise AgentGuardError(f"The {daemon.name} did not start: {self._why_it_ended(part)}")

    def _watch(self, parts: list[Part], lock: int) -> None:
        report = Report(fingerprint(self._home, self._url))
        report.write(self._home)
        self._say(f"AgentGuard is ready in {self._home.path}")
        watches = [_Watch(part, time.monotonic()) for part in parts]
        # With its home deleted, nothing could find this process to stop it.
        while not self._stopping and os.fstat(lock).st_nlink:
            for watch in watches:
                with suppress(OSError):  # a full disk must not end the one process that can recover from it
                    self._tend(watch, report)
                    watch.part.daemon.trim_log()
            self._self.trim_log()
            time.sleep(TICK_SECONDS)

    def _tend(self, watch: _Watch, report: Report) -> None:
        part, now = watch.part, time.monotonic()
        if watch.restart_at is None:
            if part.daemon.exit_code is not None:
                self._schedule_restart(watch, report, self._why_it_ended(part))
            elif all(path.exists() for path in part.sockets):
                watch.has_listened = watch.has_listened or part.answers()
            elif watch.has_listened or now - watch.started > STEADY_SECONDS:  # as after a cleaning of /tmp
                part.daemon.stop()
                self._schedule_restart(watch, report, "its socket was deleted")
        elif now >= watch.restart_at:
            watch.started, watch.restart_at, watch.has_listened = now, None, False
            try:
                layout.prepare_sockets(self._home)
                part.launch()
            except (AgentGuardError, OSError) as error:
                self._schedule_restart(watch, report, str(error))

    def _schedule_restart(self, watch: _Watch, report: Report, reason: str) -> None:
        now, name = time.monotonic(), watch.part.daemon.name
        steady = now - watch.started > STEADY_SECONDS
        watch.backoff = min(max(0 if steady else 2 * watch.backoff, TICK_SECONDS), MAX_BACKOFF_SECONDS)
        watch.restart_at = now + watch.backoff
        self._say(f"The {name} stopped, and starts again in {watch.backoff:g} s: {reason}")
        report.last_failures[name] = reason
        report.write(self._home)

    def _why_it_ended(self, part: Part) -> str:
        code = part.daemon.exit_code or 0
        if code < 0:
            return f"it was killed by signal {-code}"
        with suppress(OSError):
            if words := part.daemon.last_words():
                return hide_password(words, self._url)
        return f"it exited with code {code} and logged nothing (is the disk full?)"
