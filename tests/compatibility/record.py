"""Records the pins of this release in releases/VERSION. `make pins` runs it."""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from agentguard import __version__
from agentguard.laptop.bubblewrap import install_bubblewrap
from agentguard.laptop.postgres import Postgres
from agentguard.laptop.programs import install_postgres
from agentguard.sandbox.bubblewrap.program import find_bubblewrap
from scripts.surface import ROOT
from scripts.surface.protos import descriptors
from tests.compatibility import tour
from tests.compatibility.facts import FACTS
from tests.compatibility.release import RELEASES, Release
from tests.compatibility.shapes import SHAPES
from tests.conftest import Stack

SCENE = Path(__file__).with_name("scene")
_OF_A_PROCESS = ("logs", "pids", "run", "*.lock")


@click.command()
@click.option("--replace", is_flag=True, help="Record it again. Only for a version that is not yet released.")
def record(replace):
    target = RELEASES / __version__
    if target.exists() and not replace:
        raise click.ClickException(
            f"{__version__} is pinned already. Raise the version, or give --replace if it is unreleased."
        )
    install_bubblewrap()
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as name:  # short, for the sockets
        folder = Path(name)
        release = Release(folder / "release")
        shutil.copytree(SCENE / "files", release.files)
        _declarations(release)
        postgres = Postgres(folder / "postgres", folder, durable=False)
        postgres.start()
        try:
            _stored(release, folder / "scene", postgres.create_database("scene"))
            _outputs(release, folder / "tour", postgres.create_database("tour"))
        finally:
            postgres.stop()
        if found := traces_of_the_machine(release, name):
            raise click.ClickException(f"Nothing was written, since the pins name this machine: {found}")
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(release.path, target, copy_function=shutil.copyfile)
    click.echo(f"Pinned {__version__} in {target.relative_to(ROOT)}.")


def _declarations(release):
    release.descriptors.write_bytes(descriptors().SerializeToString())
    for name, shape in SHAPES.items():
        release.write(name, shape.current())
    for name, read in FACTS.items():
        release.write(name, read())


def _stored(release, folder, url):
    folder.mkdir()
    stack = Stack(folder, "home")
    stack.home.path.mkdir(mode=0o700)
    for secret in (stack.home.people_token, stack.home.digest_key):
        secret.touch(mode=0o600)
        secret.write_text("0" * 64)  # it guards nothing, and should not look as if it did
    private_srv = [
        *(find_bubblewrap(), "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"),
        *("--tmpfs", "/srv", "--bind", stack.home.path, "/srv/guard"),
    ]
    env = stack.env | dict.fromkeys(("LOGNAME", "USER"), "on-call")
    env |= {"AGENTGUARD_HOME": "/srv/guard", "AGENTGUARD_DATABASE_URL": url}
    env |= {"PYTHONPATH": f"{ROOT}:{SCENE / 'century'}"}
    scene = [*private_srv, sys.executable, "-m", "tests.compatibility.scene"]
    release.write("ids", json.loads(subprocess.check_output(scene, env=env, cwd=release.files)))
    shutil.copytree(stack.home.path, release.home, ignore=shutil.ignore_patterns(*_OF_A_PROCESS))
    sql = subprocess.check_output([install_postgres() / "pg_dump", "--no-owner", "--no-privileges", url])
    release.dump.write_bytes(gzip.compress(sql, mtime=0))


def _outputs(release, folder, url):
    lines = [line for line in (SCENE / "tour.txt").read_text().splitlines() if not line.startswith("#")]
    folder.mkdir()
    stack = Stack(folder, "home")
    try:
        noted = tour.take(lines, release.read("ids"), stack, release.restore(stack, url))
    finally:
        stack.down()
    if silent := [f"{line}: {each['error']}" for line, each in noted.items() if "error" in each]:
        raise click.ClickException("\n".join(["These printed no JSON.", *silent]))
    release.write("tour", noted)


def traces_of_the_machine(release, *paths):
    """The dump spells bytes in hexadecimal."""
    user = Path.home()
    paths = (*paths, f"{ROOT}/", f"{user}/", sys.base_prefix + "/lib")
    signs = [
        *map(re.escape, paths),
        rf"\b{re.escape(socket.gethostname())}\b",
        rf"(by|author)\W+{re.escape(user.name)}\b",
    ]
    found = set()
    for path in filter(Path.is_file, release.path.rglob("*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        data += b" ".join(
            bytes.fromhex(each.decode()) for each in re.findall(rb"\\x((?:[0-9a-f]{2})+)", data)
        )
        found |= {
            f"{path.name}: {os.fsdecode(hit[0])}" for hit in re.finditer(os.fsencode("|".join(signs)), data)
        }
    return sorted(found)


if __name__ == "__main__":
    record()
