"""Reads and writes settings files, which belong to their user."""

import fcntl
import json
import os
import stat
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from agentguard.adapters.settings import ClientSettings
from agentguard.errors import InvalidInputError
from agentguard.files import write_whole
from agentguard.installer.json_text import without_comments
from agentguard.trace.chain import Document

MAX_SETTINGS_BYTES = 2**20
BYTE_ORDER_MARK = "\ufeff"
WRITABLE_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH


def read_text(path: Path) -> str:
    """Empty if there is no such file. Line ends and a byte-order mark stay as they are."""
    if not os.path.lexists(path):
        return ""
    if not path.is_file():
        raise _refusal(path, "is not a file, or is a link to none")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise _refusal(path, f"is over {MAX_SETTINGS_BYTES >> 20} MiB")
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise _refusal(path, "is not UTF-8 text") from None
    except OSError as error:
        raise _refusal(path, f"cannot be read ({error.strerror})") from None


def read_settings(path: Path, client: ClientSettings) -> Document:
    text = read_text(path).removeprefix(BYTE_ORDER_MARK)
    try:
        if path.suffix == ".toml":
            return tomllib.loads(text)
        plain = without_comments(text)
        if plain != text and not client.takes_comments:
            raise _refusal(path, f"has comments, for which {client.title} ignores the whole file")
        settings = json.loads(
            plain.rstrip() or "{}", object_pairs_hook=_with_unique_keys, parse_constant=_no_number
        )
    except RecursionError:
        raise _refusal(path, "is nested too deeply") from None
    except ValueError as error:
        raise _refusal(path, f"is not valid {path.suffix[1:].upper()} ({error})") from None
    if not isinstance(settings, dict):
        raise _refusal(path, "should hold a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise _refusal(path, "`hooks` should be an object")
    if wrong := [event for event in client.events if not isinstance(hooks.get(event, []), list)]:
        raise _refusal(path, f"`hooks.{min(wrong)}` should be a list")
    return settings


def _with_unique_keys(pairs: list[tuple[str, Any]]) -> Document:
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"the key `{twice[0]}` is given twice")
    return dict(pairs)


def _no_number(word: str) -> NoReturn:
    raise ValueError(f"`{word}` is no number")


def _refusal(path: Path, problem: str) -> InvalidInputError:
    return InvalidInputError(problem, place=str(path), fix="It is left as it is. Mend it, and try again.")


def write_text(path: Path, text: str) -> bool:
    """Whole or not at all, and through a link. Says whether anything changed.

    A new file is private. An old one keeps its owner and its readers, and others may no longer write it.
    """
    path = path.resolve()
    old = path.stat() if path.exists() else None
    if old and read_text(path) == text and not old.st_mode & WRITABLE_BY_OTHERS:
        return False
    write_whole(path, text.encode())
    if old:
        path.chmod(stat.S_IMODE(old.st_mode) & ~WRITABLE_BY_OTHERS)
        if os.geteuid() == 0:
            os.chown(path, old.st_uid, old.st_gid)
    return True


@contextmanager
def one_at_a_time(home: Path) -> Iterator[None]:
    """Locks the folder itself, which leaves no file behind."""
    with ExitStack() as stack:
        with suppress(OSError):  # a container's user may have no home, and NFS locks no folder
            descriptor = os.open(home, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
