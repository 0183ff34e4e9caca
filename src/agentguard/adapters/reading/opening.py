"""A file's bytes, unpacked and within the limit."""

import gzip
import io
import sys
import zlib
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
    if len(data := load_up_to(path, MAX_FILE_BYTES)) > MAX_FILE_BYTES:
        raise TooLargeError(path, data[:_CHUNK])
    return data


def load_up_to(path: str, limit: int) -> bytes:
    """Stops soon after the limit, so a result that is longer is only the start of the file."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as file:
            data = _start_of(file, limit)
        packed = data.startswith(_GZIP) and len(data) <= limit
        return _start_of(gzip.GzipFile(fileobj=io.BytesIO(data)), limit) if packed else data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InvalidInputError(f"is damaged gzip ({error})", place=path, fix="Copy it again.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: str, error: OSError) -> InvalidInputError:
    return InvalidInputError(
        f"cannot be read ({error.strerror})", place=path, fix="Check the path and its permissions."
    )


def _start_of(file: IO[bytes] | gzip.GzipFile, limit: int) -> bytes:
    read = io.BytesIO()  # joining chunks would hold the file twice
    while read.tell() <= limit and (chunk := file.read(_CHUNK)):
        read.write(chunk)
    return read.getvalue()
