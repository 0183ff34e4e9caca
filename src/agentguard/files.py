"""Writes a file whole or not at all: a kill or a full disk leaves the old one, or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

PRIVATE = 0o600


def write_whole(path: Path, content: bytes, mode: int | None = PRIVATE) -> None:
    """Replaces a link, and does not follow it. With no mode, the umask decides."""
    with _draft(path, content, mode) as draft:
        draft.replace(path)


def write_once(path: Path, content: bytes, mode: int | None = PRIVATE) -> None:
    """The first writer wins: unlike a rename, a hard link never replaces a file."""
    if not path.exists():
        with _draft(path, content, mode) as draft, suppress(FileExistsError):
            path.hardlink_to(draft)


def write_output(path: Path, content: bytes) -> None:
    """To a place that a person named, which may be a link, a pipe or a device. A file keeps its mode."""
    if not path.exists():
        write_whole(Path(os.path.realpath(path)), content, None)
    elif path.is_file():
        write_whole(path.resolve(), content, path.stat().st_mode & 0o777)
    else:
        path.write_bytes(content)


@contextmanager
def _draft(path: Path, content: bytes, mode: int | None) -> Iterator[Path]:
    draft = path.with_name(f".{token_hex(8)}.draft")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else PRIVATE)
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if mode is not None:
                os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        yield draft
    except OSError as error:  # the draft's name would tell nobody anything
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
