"""A long-running program that any process can find and stop, not only the one that started it.

The program inherits a lock on its pid file. A pid is believed only while that lock is held, so a number
that outlived a crash or a reboot is never signalled.
"""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from agentguard.errors import AgentGuardError, ConflictError
from agentguard.laptop.locks import is_locked, locked

MAX_LOG_BYTES = 5 << 20
STOP_SECONDS = 15.0
# The child writes its own pid, so that there is no moment at which it runs unrecorded.
_RECORD_PID = ("/bin/sh", "-c", 'echo $$ > "$0" && exec "$@"')


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
        probe.settimeout(2)
        probe.connect(str(path))
        return True
    return False


class Daemon:
    def __init__(self, name: str, pid_file: Path, log: Path, stop_signal: int = signal.SIGTERM) -> None:
        self.name, self.pid_file, self.log = name, pid_file, log
        self._stop_signal = stop_signal
        self._child: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def running(self) -> bool:
        return self._live_child is not None or is_locked(self.pid_file)

    @property
    def pid(self) -> int | None:
        if child := self._live_child:
            return child.pid
        text = self.pid_file.read_text().strip() if is_locked(self.pid_file) else ""
        return int(text) if text else None

    @property
    def exit_code(self) -> int | None:
        """Known only to whoever started it."""
        return self._child.poll() if self._child else None

    def claim(self, held: ExitStack) -> int:
        """Takes the lock for as long as `held` lasts. It waits a moment, as a mere look locks too."""

        def attempt() -> bool:
            with suppress(BlockingIOError):
                descriptors.append(held.enter_context(locked(self.pid_file, wait=False)))
            return bool(descriptors)

        descriptors: list[int] = []
        if not wait_until(attempt, 1):
            raise ConflictError(f"The {self.name} is already running", fix="Stop it with `agentguard down`.")
        os.ftruncate(descriptors[0], 0)
        return descriptors[0]

    def start(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        with ExitStack() as held:
            self.spawn([*_RECORD_PID, self.pid_file, *command], environment, keep=[self.claim(held)])

    def spawn(
        self, command: Sequence[str | Path], environment: Mapping[str, str], keep: Sequence[int] = ()
    ) -> None:
        """For a program that claims the pid file by itself. It shares no pipe or terminal with its caller."""
        self.mark_log()
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                cwd="/",
                umask=0o077,
                pass_fds=keep,
                start_new_session=True,
            )

    def stop(self) -> None:
        if not self._end(self._stop_signal):
            self.kill()

    def kill(self) -> None:
        if not self._end(signal.SIGKILL):
            raise AgentGuardError(
                f"A process of the {self.name} does not end",
                fix=f"`lsof {self.pid_file}` names it.",
            )

    def mark_log(self) -> None:
        self.log.touch(0o600)
        self._log_start = self.log.stat().st_size

    def closing_error(self) -> str:
        """The `error:` message that its log ends with, unless a JSON line shows that it ran again."""
        _, found, message = f"\n{self._logged()}".rpartition("\nerror: ")
        return message if found and "\n{" not in message else ""

    def last_words(self) -> str:
        return (self.closing_error() or "\n".join(self._logged().splitlines()[-5:]))[-2000:]

    def trim_log(self) -> None:
        """Copy and truncate. A pipe through the supervisor would break when the supervisor dies."""
        with suppress(FileNotFoundError):
            if self.log.stat().st_size > MAX_LOG_BYTES:
                with suppress(OSError):  # on a full disk, making room matters more than the old lines
                    shutil.copyfile(self.log, f"{self.log}.1")
                os.truncate(self.log, 0)
                self._log_start = 0

    def _logged(self) -> str:
        """Since the mark."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace").strip()

    @property
    def _live_child(self) -> subprocess.Popen[bytes] | None:
        return self._child if self.exit_code is None else None

    def _end(self, number: int) -> bool:
        wait_until(lambda: self.pid or not self.running, 2)
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
                os.kill(pid, signal.SIGCONT)  # a suspended process would never see the first
        return wait_until(lambda: not self.running, STOP_SECONDS)
