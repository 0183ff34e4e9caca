"""Creates a home, and keeps it private."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from agentguard.errors import ConflictError, InvalidInputError, NotPermittedError
from agentguard.files import write_once
from agentguard.home import Home

LAYOUT_VERSION = 1
# macOS allows a socket's path 103 bytes and Linux 107; the rest is for its name. In a gRPC address
# `%`, `?` and `#` have a meaning, and in libpq's a comma has.
_FIT_FOR_SOCKETS = re.compile(r"[\w /.@+-]{1,88}", re.ASCII)


def home_id(home: Home) -> str:
    return hashlib.sha256(os.fsencode(home.path.resolve())).hexdigest()[:12]


def prepare(home: Home) -> None:
    """Safe to repeat, and to run in several processes at once."""
    check_layout(home)
    home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(home.path.iterdir()):  # a folder that has other uses keeps its mode
        home.path.chmod(0o700)
    write_once(home.layout_marker, f"{LAYOUT_VERSION}\n".encode())
    for secret in (home.people_token, home.digest_key):
        write_once(secret, secrets.token_hex(32).encode())
    for folder in (home.logs, home.pids):
        folder.mkdir(mode=0o700, exist_ok=True)


def check_layout(home: Home) -> None:
    if not home.path.exists():
        return
    if not home.path.is_dir():
        raise InvalidInputError("is not a folder", place=str(home.path), fix="Name one in AGENTGUARD_HOME.")
    if home.path.stat().st_uid != os.geteuid():
        raise NotPermittedError(
            "belongs to another user",
            place=str(home.path),
            fix="Run as its owner, or name a folder of your own in AGENTGUARD_HOME.",
        )
    if not home.layout_marker.exists():
        return
    version = home.layout_marker.read_text("utf-8-sig", errors="replace").strip()
    if not re.fullmatch(r"[0-9]{1,9}", version):
        raise InvalidInputError(
            "does not hold a layout version",
            place=str(home.layout_marker),
            fix="Restore it, or name another folder in AGENTGUARD_HOME.",
        )
    if int(version) > LAYOUT_VERSION:
        raise ConflictError(
            f"was laid out by a newer AgentGuard (layout {version}; this one knows {LAYOUT_VERSION})",
            place=str(home.path),
            fix="Upgrade AgentGuard, or name another folder in AGENTGUARD_HOME.",
        )


def prepare_sockets(home: Home) -> None:
    run = home.path / "run"
    if not run.is_symlink() and _FIT_FOR_SOCKETS.fullmatch(str(run)):
        run.mkdir(mode=0o700, exist_ok=True)
        run.chmod(0o700)
        return
    if _links_to_own_name(home):
        with suppress(FileExistsError):
            home.sockets.mkdir(mode=0o700)  # a reboot empties /tmp
        if _is_private_folder(home.sockets):
            return
    if run.is_symlink():
        run.unlink()
    elif run.exists():
        shutil.rmtree(run)
    run.symlink_to(tempfile.mkdtemp(prefix=f"agentguard-{home_id(home)}-", dir="/tmp"))


def remove_sockets(home: Home) -> None:
    if _links_to_own_name(home) and _is_private_folder(home.sockets):
        shutil.rmtree(home.sockets)
    if (home.path / "run").is_symlink():
        (home.path / "run").unlink()


def _links_to_own_name(home: Home) -> bool:
    """A copied home comes with a link to the original's sockets."""
    return home.sockets.name.startswith(f"agentguard-{home_id(home)}-")


def _is_private_folder(path: Path) -> bool:
    with suppress(FileNotFoundError):
        found = path.lstat()
        return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
    return False
