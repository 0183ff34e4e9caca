"""The user service that brings the stack back after a reboot: a systemd unit, or a launchd agent."""

import json
import os
import plistlib
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from agentguard.errors import AgentGuardError, InvalidInputError
from agentguard.files import write_whole
from agentguard.home import Home, cache_root
from agentguard.laptop.database_url import VARIABLE, own_server
from agentguard.laptop.layout import home_id
from agentguard.laptop.parts import PYTHON_MODULE

SUPERVISOR_COMMAND = (*PYTHON_MODULE, "agentguard.laptop")
RESTART_SECONDS = 5
_STOP_SECONDS = 60
_KEPT = ("AGENTGUARD_", "HF_", "OTEL_", "PG")


class ServiceManagerError(AgentGuardError):
    """systemd or launchd is absent, or refused."""


def saved_environment(home: Home) -> dict[str, str]:
    """The settings of `up --service`. They may hold a password, so they stay in the home, not in the unit."""
    if not home.service_settings.exists():
        return {}
    try:
        return dict(json.loads(home.service_settings.read_bytes())["environment"])
    except (ValueError, KeyError, TypeError):
        raise InvalidInputError(
            "is damaged", place=str(home.service_settings), fix="Run `agentguard up --service` again."
        ) from None


class Service(ABC):
    def __init__(self, home: Home) -> None:
        self.home = home

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self) -> str: ...

    @abstractmethod
    def check_manager(self) -> None:
        """Raises where none answers."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @property
    def installed(self) -> bool:
        return self.file.exists()

    def install(self) -> None:
        definition = self.definition()
        kept = {name: value for name, value in os.environ.items() if name.startswith(_KEPT)}
        kept |= {VARIABLE: own_server(), "XDG_CACHE_HOME": str(cache_root())}
        kept["PATH"] = os.pathsep.join(os.get_exec_path())  # a check runs with the user's own programs
        kept.pop("AGENTGUARD_HOME", None)
        write_whole(self.home.service_settings, json.dumps({"environment": kept}).encode())
        self.file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.file, definition.encode(), 0o644)

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        self.home.service_settings.unlink(missing_ok=True)


class SystemdUnit(Service):
    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser().absolute()
        return config / "systemd/user" / f"agentguard-{home_id(self.home)}.service"

    def definition(self) -> str:
        # Through env, because systemd takes no quote or backslash in the path of the program itself.
        command = ["/usr/bin/env", f"AGENTGUARD_HOME={self.home.path}", *SUPERVISOR_COMMAND]
        return f"""\
[Unit]
Description=AgentGuard
StartLimitIntervalSec=0

[Service]
ExecStart={" ".join(map(_systemd_word, command))}
Restart=on-failure
RestartSec={RESTART_SECONDS}
KillMode=mixed
TimeoutStopSec={_STOP_SECONDS}
UMask=0077

[Install]
WantedBy=default.target
"""

    def install(self) -> None:
        super().install()
        self._enabling_link.parent.mkdir(exist_ok=True)
        self._enabling_link.unlink(missing_ok=True)
        self._enabling_link.symlink_to(self.file)

    def remove(self) -> None:
        self._enabling_link.unlink(missing_ok=True)
        super().remove()

    def check_manager(self) -> None:
        _manage("systemctl", "--user", "show", "--property=Version")

    def start(self) -> None:
        _manage("systemctl", "--user", "daemon-reload")
        _manage("systemctl", "--user", "start", self.file.name)

    def stop(self) -> None:
        _manage("systemctl", "--user", "stop", self.file.name)

    @property
    def _enabling_link(self) -> Path:
        """What `systemctl enable` makes. Made here, it needs no running manager."""
        return self.file.parent / "default.target.wants" / self.file.name


class LaunchdAgent(Service):
    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"dev.agentguard.{home_id(self.home)}.plist"

    def definition(self) -> str:
        agent = {
            "Label": self.file.stem,
            "ProgramArguments": SUPERVISOR_COMMAND,
            "EnvironmentVariables": {"AGENTGUARD_HOME": str(self.home.path)},
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ExitTimeOut": _STOP_SECONDS,
            "ProcessType": "Interactive",  # an agent waits on every answer
            "Umask": 0o077,
        }
        return plistlib.dumps(agent).decode()

    def check_manager(self) -> None:
        _manage("launchctl", "print", self._domain)

    def start(self) -> None:
        try:
            _manage("launchctl", "kickstart", f"{self._domain}/{self.file.stem}")
        except ServiceManagerError:  # not loaded
            _manage("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        _manage("launchctl", "bootout", f"{self._domain}/{self.file.stem}")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"


def service_of(home: Home) -> Service:
    return LaunchdAgent(home) if sys.platform == "darwin" else SystemdUnit(home)


def _systemd_word(text: str) -> str:
    """See "Quoting" in systemd.syntax(7). `%` begins a specifier, and `$` a variable."""
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}"
        for byte in os.fsencode(text)
    )
    return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'


def _manage(*command: str) -> None:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    except FileNotFoundError:
        raise ServiceManagerError(f"{command[0]} is not installed") from None
    if done.returncode != 0:
        raise ServiceManagerError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
