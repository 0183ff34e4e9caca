"""`kubectl proxy` on a private socket: any kind of credential, without starting kubectl for each call.

On a port, as is usual, it would lend the person's rights to everyone on the machine.
"""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx2

from agentguard.client.cluster.api_server import SECONDS
from agentguard.client.cluster.http import HttpApiServer
from agentguard.client.cluster.kubectl import worded
from agentguard.kube.names import GATEWAY, GROUP

_PATHS = (
    f"^/apis/{GROUP}/",
    "^/apis/authentication.k8s.io/v1/selfsubjectreviews$",
    "^/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/agentguard$",
    f"^/api/v1/namespaces/[^/]+/services/https:{GATEWAY}:people/proxy/",
)
# `read` returns when this process ends, however that comes about. So the proxy never outlives it.
_WHILE_WE_LIVE = 'kubectl proxy "$@" 2>"$0/log" & exec >&-; read -r _; kill $!; wait; rm -r "$0"'


@contextmanager
def proxied(flags: Sequence[str]) -> Iterator[HttpApiServer]:
    """`flags` are kubectl's own. It keeps to the cluster that they lead to now, if the context changes."""
    folder = Path(tempfile.mkdtemp(prefix="agentguard-"))
    socket = str(folder / "socket")
    options = (f"--unix-socket={socket}", f"--accept-paths={','.join(_PATHS)}", "--append-server-path")
    with subprocess.Popen(
        ["/bin/sh", "-c", _WHILE_WE_LIVE, folder, *options, *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # or Ctrl-C would end the shell first
    ) as shell:
        if not (shell.stdout and shell.stdout.readline()):  # it prints a line once it listens
            raise worded((folder / "log").read_text(errors="replace"))
        transport = httpx2.HTTPTransport(uds=socket)
        with httpx2.Client(transport=transport, base_url="http://localhost", timeout=SECONDS) as client:
            yield HttpApiServer(client)
