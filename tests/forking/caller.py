"""Hands its streams, arguments, folder and environment to the server, and exits as the command does."""

import _socket  # `socket` would double this process's time
import marshal
import os
import struct
import sys

server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("3i", 0, 1, 2))])
server.sendall(marshal.dumps((sys.argv[2:], os.getcwd(), dict(os.environ))))
server.shutdown(_socket.SHUT_WR)
code = server.recv(1)
sys.exit(code[0] if code else "The command's process was killed.")
