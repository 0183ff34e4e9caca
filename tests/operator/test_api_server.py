"""Answers that a real API server gives only under load, from a scripted one."""

import json
import ssl
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from agentguard.errors import ConflictError
from agentguard.kube.api import BusyError, connect, plain_client, trust_bundle
from agentguard.operator.objects import PODS, Key, Objects
from agentguard.sandbox.pods.namespace import Namespace

POD = PODS.manifest(Key("sandboxes", "one"))


def refusal(code, reason, kind=""):
    status = {"kind": "Status", "code": code, "reason": reason, "message": reason, "details": {"kind": kind}}
    return web.json_response(status, status=code)


def too_many(seconds):
    return web.Response(text="Too many requests.", status=429, headers={"Retry-After": str(seconds)})


def tls_for_localhost(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    (folder / "ca.crt").write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.crt", folder / "key")
    return context


@pytest.fixture
async def scene(tmp_path, monkeypatch):
    script, asked = [], []

    async def answer(request):
        token, body = request.headers["Authorization"], await request.read()
        asked.append(SimpleNamespace(at=time.monotonic(), token=token, body=body))
        return script.pop(0)

    server = RawTestServer(answer)
    await server.start_server(ssl=tls_for_localhost(tmp_path))
    (tmp_path / "token").write_text("first")
    (tmp_path / "namespace").write_text("guard")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "localhost")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.port))
    async with connect(str(tmp_path)) as api, plain_client(api) as http:
        yield SimpleNamespace(script=script, asked=asked, api=api, objects=Objects(http))
    await server.close()


async def test_a_429_is_sat_out_and_the_same_request_sent_again(scene):
    scene.script += [too_many(1), web.json_response(POD)]
    assert await scene.objects.create(PODS, POD) == POD
    first, second = scene.asked
    assert second.at - first.at >= 1
    assert json.loads(second.body) == POD


async def test_a_wait_that_is_too_long_is_left_to_the_caller(scene):
    scene.script += [too_many(1), too_many(5)]
    with pytest.raises(BusyError, match="Too many requests"):
        await trust_bundle(scene.api, "guard")
    assert len(scene.asked) == 2


async def test_a_conflict_over_a_quota_does_not_mean_that_the_pod_exists(scene):
    scene.script += [refusal(409, "Conflict", "resourcequotas"), refusal(409, "AlreadyExists", "pods")]
    await Namespace(scene.api, SimpleNamespace(namespace="sandboxes", start_seconds=60)).create(POD)
    assert len(scene.asked) == 2

    scene.script += [refusal(409, "Conflict", "clusterresourcequotas"), refusal(409, "AlreadyExists", "pods")]
    for error in (BusyError, ConflictError):
        with pytest.raises(error):
            await scene.objects.create(PODS, POD)


async def test_a_renewed_token_is_read_once_the_old_one_is_refused(scene, tmp_path):
    scene.script += [web.json_response(POD), refusal(401, "Unauthorized"), web.json_response(POD)]
    await scene.objects.get(PODS, Key.of(POD))
    (tmp_path / "token").write_text("second")
    assert await scene.objects.get(PODS, Key.of(POD)) == POD
    assert [each.token for each in scene.asked] == ["Bearer first", "Bearer first", "Bearer second"]
