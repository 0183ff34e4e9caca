"""The pod's client against two real gateways, behind a stand-in for a Service that also speaks their TLS."""

import asyncio
import itertools
import signal
import ssl
from contextlib import suppress

import pytest

from agentguard.client.cluster.pod import PodClient
from agentguard.client.cluster.replicas import Replicas
from agentguard.errors import UnavailableError
from tests.gateway.process import Gateway, bash
from tests.operator.issuer import issued


class Service:
    """Gives connections to each replica in turn. It never notices that one is gone."""

    def __init__(self, replicas, folder):
        self._turns, self._folder, self._writers = itertools.cycle(replicas), folder, []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.set_alpn_protocols(["h2"])
        self.trusted, self.readings = self.new_authority(), 0

    def new_authority(self):
        files, path = issued(["localhost"]), self._folder / "tls.pem"
        path.write_bytes(files["tls.key"] + files["tls.crt"])
        self.tls.load_cert_chain(path)
        self.hang_up()
        return files["ca.crt"]

    def hang_up(self):
        for writer in self._writers:
            writer.transport.abort()

    async def bundle(self):
        self.readings += 1
        return self.trusted

    async def carry(self, reader, writer):
        self._writers.append(writer)
        with suppress(OSError):
            path = next(self._turns).home.agent_address.removeprefix("unix:")
            answers, requests = await asyncio.open_unix_connection(path)
            await asyncio.gather(copy(reader, requests), copy(answers, writer))
        writer.close()


async def copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
    writer.close()


@pytest.fixture
def replicas(database_url):
    first = Gateway(database_url).start().holding_deploys()
    second = Gateway(database_url).start()
    yield first, second
    first.close()
    second.close()


@pytest.fixture
def service(replicas, tmp_path):
    return Service(replicas, tmp_path)


@pytest.fixture
async def run(service, tmp_path):
    (token := tmp_path / "token").write_text("token")
    async with await asyncio.start_server(service.carry, "127.0.0.1", ssl=service.tls) as server:
        address = f"localhost:{server.sockets[0].getsockname()[1]}"
        async with PodClient(Replicas(address, service.bundle), run="a", token=token) as client:
            yield await client.open_run(cwd="/workspace")
        service.hang_up()


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "freezes"])
async def test_no_call_fails_when_a_replica_does_not_even_one_that_waits(replicas, run, fault):
    first, second = replicas
    held = await run.submit(bash("deploy"))
    waiting = asyncio.create_task(run.submit(bash("deploy"), wait=120))
    await run.submit(bash("ls"))
    first.process.send_signal(fault)
    assert (await run.submit(bash("pwd"))).allowed
    assert not waiting.done()
    await asyncio.to_thread(second.answer, held)
    assert (await waiting).allowed
    commands = [event.arguments["command"] for event in second.events(run) if event.kind == "tool_call"]
    assert commands.count("pwd") == 1


async def test_with_every_replica_gone_a_call_fails_and_says_why_until_one_is_back(replicas, service, run):
    for replica in replicas:
        replica.kill()
    for _ in range(3):
        with pytest.raises(UnavailableError, match="No AgentGuard gateway is ready"):
            await run.submit(bash("ls"))
    assert service.readings == 2  # at the start, and at the first failure
    await asyncio.to_thread(replicas[1].start)
    assert (await run.submit(bash("ls"))).allowed


async def test_a_new_authority_is_refused_until_the_bundle_holds_it(service, run):
    authority = service.new_authority()
    with pytest.raises(UnavailableError, match=r"(?i)certificate"):
        await run.submit(bash("ls"))
    service.trusted = authority
    assert (await run.submit(bash("ls"))).allowed
