"""A file's bytes, unpacked and within the limit."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO

from agentguard.errors import InvalidInputError

MAX_FILE_BYTES = 2**29
STDIN = "-"
_GZIP = b"\x1f\x8b"
_CHUNK = 2**20


class TooLargeError(InvalidInputError):
    def __init__(self, path: str, opening: bytes) -> None:
        limit = f"{MAX_FILE_BYTES / 2**20:g} MiB"
        super().__init__(f"holds more than {limit}", place=path, fix="Split it into a file a run.")
        self.opening = opening


def load(path: str) -> bytes:
    return _load(path, MAX_FILE_BYTES)


def load_within(path: str, limit: int, refusal: InvalidInputError) -> bytes:
    """For a file that is no run, and has a limit of its own."""
    try:
        return _load(path, limit)
    except TooLargeError:
        raise refusal from None


def unreadable(path: str, error: OSError) -> InvalidInputError:
    return InvalidInputError(
        f"cannot be read ({error.strerror})", place=path, fix="Check the path and its permissions."
    )


def _load(path: str, limit: int) -> bytes:
    """Learns the size first where it can, so that a refusal takes no memory."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as file:
            if path != STDIN and os.fstat(file.fileno()).st_size > limit:
                raise TooLargeError(path, file.read(_CHUNK))
            data = b"".join(_chunks(file, path, limit))
        if not data.startswith(_GZIP):
            return data
        size = sum(map(len, _chunks(gzip.GzipFile(fileobj=io.BytesIO(data)), path, limit)))
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(size)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InvalidInputError(f"is damaged gzip ({error})", place=path, fix="Copy it again.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def _chunks(file: IO[bytes] | gzip.GzipFile, path: str, limit: int) -> Iterator[bytes]:
    opening, size = b"", 0
    while chunk := file.read(_CHUNK):
        opening = opening or chunk
        if (size := size + len(chunk)) > limit:
            raise TooLargeError(path, opening)
        yield chunk
