import shutil

import pytest

from agentguard.home import Home
from agentguard.laptop import layout
from agentguard.laptop.database_url import hide_password


@pytest.fixture
def deep(tmp_path):
    home = Home(tmp_path / ("x" * 100))
    layout.prepare(home)
    layout.prepare_sockets(home)
    yield home
    layout.remove_sockets(home)


def test_a_copied_home_does_not_share_the_originals_sockets(deep, tmp_path):
    copy = Home(shutil.copytree(deep.path, tmp_path / "copy", symlinks=True))
    layout.prepare_sockets(copy)
    assert copy.sockets != deep.sockets
    layout.remove_sockets(copy)
    assert deep.sockets.is_dir()


def test_a_socket_folder_lost_in_a_reboot_is_made_again(deep):
    deep.sockets.rmdir()
    layout.prepare_sockets(deep)
    assert deep.sockets.stat().st_mode & 0o777 == 0o700


def test_a_socket_folder_that_others_can_enter_is_abandoned(deep):
    exposed = deep.sockets
    exposed.chmod(0o777)
    layout.prepare_sockets(deep)
    exposed.rmdir()
    assert deep.sockets.is_dir()


def test_a_folder_with_other_uses_keeps_its_mode(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    layout.prepare(Home(tmp_path))
    assert tmp_path.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    ("url", "said", "shown"),
    [
        ("postgresql://me:top@secret@db/x", 'no host "secret@db"', 'no host "***@db"'),
        ("postgresql://me:top%21@db/x", "top! and top%21", "*** and ***"),
        ("postgresql://db/x?password=top&sslmode=require", "top, require", "***, require"),
        ("host=db password='top secret' user=me", "top secret for me", "*** for me"),
        ("postgresql://me@db:5432/x", "me at db:5432", "me at db:5432"),
    ],
)
def test_a_password_is_hidden_however_it_is_written(url, said, shown):
    assert hide_password(said, url) == shown
