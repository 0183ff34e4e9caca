"""The processes of a campaign, the links between them, and a supervisor that starts again whatever dies."""

import asyncio
import json
import os
import signal
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psycopg

from agentguard.client.people import People
from agentguard.errors import ConflictError
from agentguard.home import Home
from agentguard.laptop.daemon import accepts
from agentguard.laptop.postgres import SOCKET_NAME, Postgres
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from tests.faults.links import Link
from tests.faults.patches import PROBES, patched_sources, remove_from_database

HERE = Path(__file__).parent
PATIENCE_SECONDS = 120
TIMEOUT_SECONDS = 3  # shorter than some freezes, so a call is retried while its first try still lives
_EXPECTED_EXITS = (-signal.SIGKILL, os.EX_UNAVAILABLE)  # the second, if it starts while Postgres is away


async def until(condition, seconds=PATIENCE_SECONDS):
    """Whether it came true."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            return True
    return False


class Member:
    """A gateway, a worker or the sidecar."""

    def __init__(self, folder, arguments, environment, socket=None):
        folder.mkdir()
        self.folder, self.socket, self.process, self.kept_down = folder, socket, None, False
        self._command, self._environment = [sys.executable, "-m", *arguments], environment
        (folder / "clock").write_bytes(struct.pack("d", 0))

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def serves(self):
        return self.running and (not self.socket or accepts(self.socket))

    def start(self):
        environment = self._environment | {"CAMPAIGN_CLOCK": str(self.folder / "clock")}
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=environment, stdout=log, stderr=log, start_new_session=True
            )

    def signal(self, number):
        """A worker's children get it too."""
        if self.running:
            os.killpg(self.process.pid, number)

    def skew(self, seconds):
        with (self.folder / "clock").open("r+b") as clock:
            clock.write(struct.pack("d", seconds))


class Deployment:
    def __init__(self, folder, guard=None):
        self.folder, self.disk, self.home, self._guard = folder, folder / "disk", Home(folder / "home"), guard
        assert os.path.ismount(self.disk), "only a disk of the campaign's own may be filled"
        self.postgres = Postgres(self.disk / "data", folder / "postgres")
        self.gateways, self.workers, self.sidecar, self.crashes = [], [], None, []
        self.environment = {
            name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ
        } | {
            "AGENTGUARD_HOME": str(self.home.path),
            "AGENTGUARD_EMBEDDING_MODEL": "none",
            "CAMPAIGN_FOLDER": str(folder),
            "PYTHONPATH": f"{HERE / 'inside'}{os.pathsep}{HERE.parents[1]}",
        }

    @property
    def members(self):
        return [*self.gateways, *self.workers, *filter(None, [self.sidecar])]

    async def start(self, *, workers, sidecar):
        self._prepare_folder()
        await self._prepare_database()
        self.gateways = [await self._gateway(f"gateway-{number}") for number in (1, 2)]
        self.workers = [await self._member("worker", f"worker-{number + 1}") for number in range(workers)]
        if sidecar:
            fronts = [each.front.path for each in self.gateways]
            self._service = await Link(self.home.sockets / "agent.sock", *fronts).open()
            self.sidecar = Member(
                self.folder / "sidecar", ["agentguard.sidecar"], self.environment, self.home.sidecar_socket
            )
        for member in self.members:
            member.start()
        assert await until(lambda: all(each.serves() for each in self.members)), "a process did not start"

    async def supervise(self):
        while True:
            await asyncio.sleep(0.2)
            for member in self.members:
                if not (member.running or member.kept_down):
                    if (code := member.process.returncode) not in _EXPECTED_EXITS:
                        self.crashes.append(f"{member.folder.name} exited by itself, with {code}")
                    member.start()
            if self.postgres.daemon.exit_code is not None:
                with suppress(ConflictError):  # its backends have not all gone yet
                    await asyncio.to_thread(self.postgres.launch)

    def stop(self):
        for member in self.members:
            member.signal(signal.SIGKILL)
        self.postgres.stop()

    def connect(self):
        return psycopg.connect(self.postgres.url(), autocommit=True, options="-c search_path=agentguard")

    def postgres_processes(self):
        """Their titles by their ids, with the postmaster first."""
        found = {}
        with suppress(FileNotFoundError, ProcessLookupError):
            if pid := self.postgres.daemon.pid:
                for each in [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]:
                    with suppress(FileNotFoundError, ProcessLookupError):
                        found[each] = Path(f"/proc/{each}/cmdline").read_text()
        return found

    def witnessed(self):
        return [tuple(json.loads(line)) for line in (self.folder / "witnessed").read_text().splitlines()]

    def _prepare_folder(self):
        self.home.sockets.mkdir(parents=True)
        self.home.people_token.write_text("t" * 64)
        self.home.digest_key.write_text("k" * 64)
        (self.folder / "armed").mkdir()
        (self.folder / "witnessed").touch()
        patches = [*PROBES, *(self._guard.code if self._guard else ())]
        (self.folder / "patched.json").write_text(json.dumps(patched_sources(patches)))

    async def _prepare_database(self):
        self.postgres.start()
        await migrate(Database(self.postgres.url()))
        with self.connect() as connection:
            connection.execute("ALTER DATABASE postgres SET synchronous_commit = off")  # we must not mind
            if self._guard:
                remove_from_database(self._guard, connection)

    async def _member(self, role, name):
        folder = self.folder / name
        url = Postgres(self.postgres.data, folder).url()
        member = Member(
            folder,
            ["tests.faults.member", role, str(folder)],
            self.environment | {"AGENTGUARD_DATABASE_URL": url},
        )
        member.back = await Link(folder / SOCKET_NAME, self.postgres.sockets / SOCKET_NAME).open()
        return member

    async def _gateway(self, name):
        gateway = await self._member("gateway", name)
        gateway.socket = gateway.folder / "agent"
        gateway.front = await Link(gateway.folder / "front", gateway.socket).open()
        gateway.home = Home(gateway.folder)  # for people
        gateway.home.people_token.symlink_to(self.home.people_token)
        gateway.desk = await Link(gateway.home.people_socket, gateway.folder / "people").open()
        gateway.people = People(gateway.home, timeout=TIMEOUT_SECONDS)
        return gateway
