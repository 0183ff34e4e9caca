"""The shared console as its administrator sets it up, with a real provider that the API server trusts.

Run as a module, it fetches the provider: the cluster's network has no registry.
"""

import os
import secrets
import socket
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from tests.clients.harness import npm_package
from tests.eventually import eventually

ISSUER, PKI = os.environ.get("AGENTGUARD_TEST_ISSUER"), os.environ.get("AGENTGUARD_TEST_PKI")
PODS = "app.kubernetes.io/component=console"


def provider_modules():
    return npm_package("oidc-provider", "oidc-provider", "9.13.3")


@dataclass(frozen=True)
class SharedConsole:
    url: str

    def client(self):
        """Keeps cookies, as a browser does."""
        trust = ssl.create_default_context(cafile=f"{PKI}/ca.crt")
        return httpx2.Client(base_url=self.url, verify=trust, timeout=60)

    def way_back(self, client, account, **query):
        """Signs in at the provider. Gives the address that it sends the browser back to."""
        form = client.get("/auth/sign-in", params=query, follow_redirects=True)
        assert str(form.url).startswith(ISSUER), form.text
        answer = client.post(form.url, data={"account": account})
        while not answer.headers["location"].startswith(self.url):
            answer = client.send(answer.next_request)
        return answer.headers["location"]

    @contextmanager
    def signed_in(self, account):
        with self.client() as client:
            answer = client.get(self.way_back(client, account))
            assert answer.status_code == 303, answer.text
            yield client

    def accepts(self, account):
        with self.client() as client:
            return client.get(self.way_back(client, account)).status_code == 303


@contextmanager
def set_up(admin, kubectl):
    """Starts the provider, and gives the chart's values."""
    if not ISSUER:
        yield {}
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        url, secret = f"https://localhost:{free.getsockname()[1]}", secrets.token_hex()
    keys = (f"--from-literal=session-key={secrets.token_hex()}", f"--from-literal=client-secret={secret}")
    oidc = {"issuer": ISSUER, "clientId": "agentguard-console", "caConfigMap": "issuer"}
    values = {"enabled": True, "url": url, "existingSecret": "console", "defaultNamespace": kubectl.namespace}
    values |= {"ingress": {"enabled": True}, "oidc": oidc | {"scopes": ["email", "groups"]}}
    with _serving("provider.mjs", provider_modules(), ISSUER, PKI, f"{url}/auth/callback", secret):
        try:
            admin("create", "secret", "generic", "console", *keys)
            admin("create", "configmap", "issuer", f"--from-file={PKI}/ca.crt")
            yield {"console": values}
        finally:
            admin("delete", "secret/console", "configmap/issuer", "--ignore-not-found")


@contextmanager
def behind_an_ingress(admin, url):
    addresses = [pod["status"]["podIP"] for pod in admin.get("pods", "--selector", PODS)["items"]]
    with _serving("ingress.mjs", PKI, httpx2.URL(url).port, *addresses):
        console = SharedConsole(url)
        eventually(lambda: console.accepts("anybody"))  # the API server looks for its issuer every 10 seconds
        yield console


@contextmanager
def _serving(script, *arguments):
    command = ["node", Path(__file__).with_name(script), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "listening\n" in server.stdout, f"{script} has ended"
            yield
        finally:
            server.kill()


if __name__ == "__main__":
    provider_modules()
