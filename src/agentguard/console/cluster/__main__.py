"""`python -m agentguard.console.cluster`: one replica of the shared console."""

import os
import socket
import ssl
import sys

import httpx2

from agentguard.client.cluster.api_server import SECONDS
from agentguard.console.app import create_app
from agentguard.console.cluster.provider import Registration
from agentguard.console.cluster.sessions import Sessions
from agentguard.console.cluster.sign_in import OidcSignIn
from agentguard.console.pages import require_pages
from agentguard.console.server import serve
from agentguard.environment import required
from agentguard.errors import AgentGuardError, InvalidInputError
from agentguard.kube.names import CONSOLE_PORT

_CLUSTER_CA = "/cluster/ca.crt"
_KEY_CHARACTERS = 32


def _sign_in() -> OidcSignIn:
    secret = required("AGENTGUARD_SESSION_KEY")
    if len(secret) < _KEY_CHARACTERS:
        raise InvalidInputError(
            f"is under {_KEY_CHARACTERS} characters",
            place="session-key",
            fix="Make one with `openssl rand -hex 32`.",
        )
    registration = Registration(
        issuer=required("AGENTGUARD_OIDC_ISSUER"),
        client_id=required("AGENTGUARD_OIDC_CLIENT_ID"),
        client_secret=os.environ.get("AGENTGUARD_OIDC_CLIENT_SECRET", "").strip(),
        scopes=os.environ.get("AGENTGUARD_OIDC_SCOPES", ""),
        ca_file=os.environ.get("AGENTGUARD_OIDC_CA"),
    )
    sessions = Sessions(_api_server(), required("AGENTGUARD_DEFAULT_NAMESPACE"))
    return OidcSignIn(required("AGENTGUARD_CONSOLE_URL"), registration, sessions, secret)


def _api_server() -> httpx2.Client:
    """With no credentials, and never through a proxy that happens to be set."""
    host, port = (required(f"KUBERNETES_SERVICE_{it}", fix="Run this in a pod.") for it in ("HOST", "PORT"))
    return httpx2.Client(
        base_url=httpx2.URL(scheme="https", host=host, port=int(port)),
        verify=ssl.create_default_context(cafile=_CLUSTER_CA),
        timeout=SECONDS,
        limits=httpx2.Limits(max_connections=None),  # each open console holds one while it waits for changes
        trust_env=False,
    )


def main() -> None:
    try:
        app = create_app(_sign_in())
        require_pages()
    except AgentGuardError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(os.EX_CONFIG)
    both = socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both else socket.AF_INET
    serve(app, socket.create_server(("", CONSOLE_PORT), family=family, dualstack_ipv6=both))


if __name__ == "__main__":
    main()
