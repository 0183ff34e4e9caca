"""Looks for what goes wrong in practice. It changes nothing."""

import asyncio
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from agentguard import __version__
from agentguard.errors import AgentGuardError, ConflictError
from agentguard.home import Home
from agentguard.laptop.database_url import VARIABLE, own_server
from agentguard.laptop.layout import check_layout
from agentguard.laptop.parts import daemon_of, private_postgres
from agentguard.laptop.programs import is_installed, postgres_prefix
from agentguard.laptop.service import saved_environment, service_of
from agentguard.laptop.status import START_COMMAND, status_of
from agentguard.laptop.supervisor import Report
from agentguard.laptop.unprivileged import postgres_identity
from agentguard.sandbox.bubblewrap.trial import working_bubblewrap
from agentguard.sandbox.opening import own_limits

LOW_DISK_BYTES = 1 << 30
FULL_DISK_BYTES = 64 << 20  # a few of Postgres's 16 MiB log segments
_START = f"Run `{START_COMMAND}`."
_RESTART = f"Run `agentguard down && {START_COMMAND}`."


@dataclass(frozen=True)
class Finding:
    check: str
    result: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def examine(home: Home) -> Iterator[Finding]:
    try:
        check_layout(home)
    except AgentGuardError as error:
        yield _failure("home", error)  # nothing in such a home means what the other checks assume
        return
    checks: dict[str, Callable[[Home], Iterator[Finding]]] = {
        "home": _home,
        "disk": _disk,
        "programs": _programs,
        "sandbox": _sandbox,
        "last start": _last_start,
        "supervisor": _running_parts,
        "service": _service,
    }
    for name, check in checks.items():
        try:
            yield from check(home)
        except AgentGuardError as error:
            yield _failure(name, error)
        except OSError as error:
            yield Finding(name, "failed", str(error), "Run as the home's owner, or mend that path.")


def _failure(check: str, error: AgentGuardError) -> Finding:
    return Finding(check, "failed", " ".join(filter(None, [error.place, error.problem])), error.fix)


def _home(home: Home) -> Iterator[Finding]:
    if not home.layout_marker.exists():
        yield Finding("home", "failed", f"AgentGuard has never run in {home.path}", _START)
        return
    yield Finding("home", "ok", str(home.path))
    secrets = [home.people_token, home.digest_key]
    for secret in secrets:
        if not secret.exists():
            yield Finding(
                "keys", "failed", f"{secret} is missing", f"Restore it, or get a new one: {_RESTART}"
            )
        elif not re.fullmatch(rb"[0-9a-fA-F]{64}", secret.read_bytes().strip()):
            fix = f"Restore it, or delete it to get a new one: {_RESTART}"
            yield Finding("keys", "failed", f"{secret} does not hold 64 hex digits", fix)
    yield permissions(home)


def permissions(home: Home) -> Finding:
    secrets = (home.people_token, home.digest_key)
    private = [home.path, *secrets, home.service_settings, home.sockets, home.logs, home.pids]
    if exposed := [str(path) for path in private if path.exists() and path.stat().st_mode & 0o077]:
        fix = f"Run `chmod go= {shlex.join(exposed)}`."
        return Finding("permissions", "failed", f"open to other users: {', '.join(exposed)}", fix)
    return Finding("permissions", "ok", "private to this user")


def _disk(home: Home) -> Iterator[Finding]:
    folder = next(path for path in (home.postgres_data, *home.postgres_data.parents) if path.exists())
    free = shutil.disk_usage(folder).free
    if free >= LOW_DISK_BYTES:
        yield Finding("disk", "ok", f"{free >> 30} GiB free")
    else:
        fix = f"Make room on the disk that holds {folder}. When it is full, enforced agents are blocked."
        yield Finding(
            "disk", "failed" if free < FULL_DISK_BYTES else "warning", f"{free >> 20} MiB free", fix
        )


def _programs(home: Home) -> Iterator[Finding]:
    if _uses_own_server(home):
        return
    private_postgres(home).check_version()
    prefix = postgres_prefix()
    if not is_installed(prefix):
        fix = f"`{START_COMMAND}` fetches it, and needs the network once."
        yield Finding("programs", "warning", f"Postgres is not in {prefix}", fix)
        return
    command = ["env", *postgres_identity().wrapper, str(prefix / "bin/postgres"), "--version"]
    done = subprocess.run(command, cwd="/", capture_output=True, errors="replace")
    if done.returncode == 0:
        yield Finding("programs", "ok", f"{done.stdout.strip()} in {prefix}")
    else:
        fix = f"Delete {prefix}, and the next start fetches it again."
        yield Finding("programs", "failed", f"Postgres does not run: {done.stderr.strip()}", fix)


def _sandbox(home: Home) -> Iterator[Finding]:
    """Only a warning, since calls are decided and runs diagnosed without one."""
    own_limits()
    try:
        yield Finding("sandbox", "ok", asyncio.run(working_bubblewrap()))
    except ConflictError as error:
        yield Finding("sandbox", "warning", error.problem, error.fix)


def _last_start(home: Home) -> Iterator[Finding]:
    supervisor = daemon_of(home, "supervisor")
    if not supervisor.running and supervisor.log.exists() and (error := supervisor.closing_error()):
        fix = f"Check that the server in {VARIABLE} runs and lets you in, and see {home.logs}."
        yield Finding("last start", "failed", error, fix if _uses_own_server(home) else f"See {home.logs}.")


def _uses_own_server(home: Home) -> bool:
    report = Report.read(home)
    return bool(report.own_server if report else own_server() or own_server(saved_environment(home)))


def _running_parts(home: Home) -> Iterator[Finding]:
    status = status_of(home)
    for part in status.parts:
        if part.answers:
            yield Finding(part.name, "ok", part.detail or "answers")
        elif not status.parts[0].answers:
            yield Finding(part.name, "failed", part.detail, _START)
        else:
            log = daemon_of(home, part.name).log
            log = log if log.exists() else daemon_of(home, "gateway").log
            yield Finding(part.name, "failed", part.detail, f"See {log}. If it does not recover: {_RESTART}")
    if status.gateway is None:
        return
    if status.gateway.version != __version__:
        detail = f"the gateway runs {status.gateway.version}, and this command is {__version__}"
        yield Finding("version", "failed", detail, _RESTART)
    for error in status.gateway.policy_errors:
        yield Finding("policies", "failed", error, "Mend it, and load it with `agentguard apply -f FILE`.")
    if not status.gateway.policy_errors:
        yield Finding("policies", "ok", "all load")
    if indexing := status.indexing:
        fix = indexing.fix or ("See `agentguard kb stats`." if indexing.state == "indexing" else "")
        yield Finding("knowledge", "ok" if indexing.state == "ready" else "warning", str(indexing), fix)


def _service(home: Home) -> Iterator[Finding]:
    service, fix = service_of(home), "Run `agentguard up --service`."
    if not service.installed:
        yield Finding("service", "warning", "not installed: after a reboot, enforced agents are blocked", fix)
        return
    if service.file.read_text(errors="replace") != service.definition():
        yield Finding("service", "warning", f"{service.file} starts another installation, or was edited", fix)
        return
    try:
        service.check_manager()
    except AgentGuardError as error:
        fix = f"Where no service manager runs, have your start-up scripts run `{START_COMMAND}`."
        yield Finding("service", "warning", f"installed, but {error}", fix)
    else:
        yield Finding("service", "ok", str(service.file))
