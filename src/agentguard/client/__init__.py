"""The Python client of the agent-facing service."""

from agentguard.client.asynchronous import AsyncClient, AsyncRun
from agentguard.client.blocking import Client, Run

__all__ = ["AsyncClient", "AsyncRun", "Client", "Run"]
