"""The shared console, in the test's own process."""

import socket
from contextlib import contextmanager

import httpx2
from fastapi.testclient import TestClient

from agentguard.console.app import create_app
from agentguard.console.cluster.provider import Registration
from agentguard.console.cluster.sessions import Sessions
from agentguard.console.cluster.sign_in import OidcSignIn

URL, KEY = "https://guard.example.com", "k" * 32


@contextmanager
def with_nothing_behind_it():
    """Its provider and its API server are a port of ours, on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"https://127.0.0.1:{closed.getsockname()[1]}"
        with httpx2.Client(base_url=nowhere, trust_env=False) as api_server:
            sign_in = OidcSignIn(URL, Registration(nowhere, "id", "", ""), Sessions(api_server, "shop"), KEY)
            yield TestClient(create_app(sign_in), base_url=URL, follow_redirects=False)
