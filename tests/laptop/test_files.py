import errno
import os
from unittest.mock import Mock

import pytest

from agentguard.files import write_once, write_output, write_whole


@pytest.mark.parametrize("write", [write_whole, write_output])
def test_a_failed_write_names_the_file_and_leaves_it_as_it_was(tmp_path, monkeypatch, write):
    path = tmp_path / "page.html"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(OSError, match=r"No space left.*page\.html"):
        write(path, b"new")
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"old"}


def test_the_first_writer_wins_and_its_file_is_private(tmp_path):
    for content in (b"first", b"second"):
        write_once(tmp_path / "key", content)
    [key] = tmp_path.iterdir()
    assert (key.read_bytes(), key.stat().st_mode & 0o777) == (b"first", 0o600)


def test_output_goes_through_a_link_and_a_file_keeps_its_mode(tmp_path):
    page, link = tmp_path / "page.html", tmp_path / "latest.html"
    link.symlink_to(page)
    write_output(link, b"old")
    page.chmod(0o640)
    write_output(link, b"new")
    assert link.is_symlink()
    assert (page.read_bytes(), page.stat().st_mode & 0o777) == (b"new", 0o640)


def test_output_may_be_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "page.html")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output(pipe, b"page")
        assert reader.read() == b"page"
