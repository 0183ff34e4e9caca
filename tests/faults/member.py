"""`python -m tests.faults.member gateway|worker SOCKETS`: a laptop's, but two of them can share a home."""

import os
import sys
from dataclasses import replace
from datetime import timedelta

from agentguard.lifetime import serve_until_told

LEASE = timedelta(seconds=5)  # so that a freeze of a few seconds outlasts it


def gateway(sockets):
    from agentguard.gateway.server import gateway
    from agentguard.gateway.settings import Settings

    addresses = {"agent_address": f"unix:{sockets}/agent", "people_address": f"unix:{sockets}/people"}
    return gateway(replace(Settings.from_environment(), **addresses))


def worker(_sockets):
    from agentguard.worker.server import worker

    return worker(os.environ["AGENTGUARD_DATABASE_URL"], lease=LEASE)


if __name__ == "__main__":
    serve_until_told(lambda: {"gateway": gateway, "worker": worker}[sys.argv[1]](sys.argv[2]))
