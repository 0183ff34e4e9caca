"""Serves the app until it is told to stop."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from agentguard.console.loopback import ADDRESS
from agentguard.errors import ConflictError
from agentguard.logs import configure_logs

USUAL_PORT = 7440


def listen_on_loopback(port: int | None) -> socket.socket:
    """With no port it takes the usual one, so that links keep working, or else any."""
    try:
        return socket.create_server((ADDRESS, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen_on_loopback(0)
        reason = os.strerror(error.errno or errno.EINVAL)
        raise ConflictError(f"Port {port} cannot be used ({reason})", fix="Choose another --port.") from None


def serve(app: FastAPI, listener: socket.socket) -> None:
    configure_logs()
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,  # a query holds what someone searched for, or a sign-in's code
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
