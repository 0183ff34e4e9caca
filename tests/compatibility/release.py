"""The pins of one release, as a folder."""

import gzip
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from agentguard.laptop.programs import install_postgres

RELEASES = Path(__file__).with_name("releases")


@dataclass(frozen=True)
class Release:
    path: Path

    @property
    def descriptors(self):
        return self.path / "proto.binpb"

    @property
    def dump(self):
        return self.path / "database.sql.gz"

    @property
    def home(self):
        """The state folder that goes with the dump."""
        return self.path / "home"

    @property
    def files(self):
        """What a user of that release wrote or exported."""
        return self.path / "files"

    def read(self, name):
        return json.loads((self.path / f"{name}.json").read_text())

    def write(self, name, value):
        """An entry a line, so that it stays small and can still be searched."""
        if isinstance(value, dict):
            entries = (
                f"{json.dumps(key)}: {json.dumps(each, separators=',:')}" for key, each in value.items()
            )
            text = "{\n" + ",\n".join(entries) + "\n}"
        else:
            text = json.dumps(sorted(value), indent=0)
        (self.path / f"{name}.json").write_text(text + "\n")

    def restore(self, stack, database_url):
        """Into an empty database, and starts today's code on it. Gives a folder with a copy of its files."""
        psql = [install_postgres() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction"]
        sql = gzip.decompress(self.dump.read_bytes())
        subprocess.run([*psql, database_url], input=sql, stdout=subprocess.DEVNULL, check=True)
        shutil.copytree(self.home, stack.home.path)
        for path in (stack.home.path, *stack.home.path.rglob("*")):  # git keeps no modes
            path.chmod(0o700 if path.is_dir() else 0o600)
        stack.env |= {"AGENTGUARD_DATABASE_URL": database_url, "AGENTGUARD_RETENTION_DAYS": "0"}
        stack.up()
        return shutil.copytree(self.files, stack.home.path.with_name("files"))


def releases():
    return [Release(path) for path in sorted(RELEASES.iterdir())]
