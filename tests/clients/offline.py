"""Runs a program in a network namespace with loopback alone, and serves it from outside.

The namespace's first process binds a port, passes the socket out, and becomes the program. So the
scripted model lives in the test's own process, and the program can reach nothing else.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys

PORT = 8787
URL = f"http://127.0.0.1:{PORT}"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def start(command, **options):
    """Returns the process, and the socket that listens at URL inside its namespace."""
    outside, inside = socket.socketpair()
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    with outside:
        with inside:
            process = subprocess.Popen(
                [
                    "unshare",
                    "--net",
                    *as_root,
                    sys.executable,
                    "-I",
                    __file__,
                    str(inside.fileno()),
                    *command,
                ],
                pass_fds=[inside.fileno()],
                start_new_session=True,
                **options,
            )
        _, descriptors, _, _ = socket.recv_fds(outside, 1, 1)
    assert descriptors, f"These tests need a network namespace: {process.communicate()}"
    return process, socket.socket(fileno=descriptors[0])


def _become(channel, command):
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with socket.create_server(("127.0.0.1", PORT)) as listener, socket.socket(fileno=channel) as outside:
        socket.send_fds(outside, [b"."], [listener.fileno()])
    os.execv(command[0], command)


if __name__ == "__main__":
    _become(int(sys.argv[1]), sys.argv[2:])
