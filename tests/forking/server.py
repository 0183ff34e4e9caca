"""Imports the commands once, and then forks for each caller. It ends with the process that started it."""

import atexit
import gc
import marshal
import os
import socket
import socketserver
import sys
import traceback
from importlib import import_module

from agentguard.cli import main as laptop
from agentguard.cli.kubectl import main as cluster

PROGRAMS = {"agentguard": laptop.main, "kubectl-agentguard": cluster.main}
LOADED_LATE = ("agentguard.diagnosis.graph", "agentguard.client.cluster.people")


class Command(socketserver.StreamRequestHandler):
    def handle(self):
        _, streams, _, _ = socket.recv_fds(self.request, 1, 3)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        sys.argv, folder, environment = marshal.loads(self.rfile.read())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        code = exit_code_of(PROGRAMS[os.path.basename(sys.argv[0])])
        atexit._run_exitfuncs()
        for stream in (sys.stdout, sys.stderr):
            if not stream.closed:
                stream.flush()
        self.wfile.write(bytes([code]))


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    parent = os.getppid()
    request_queue_size = 64

    def service_actions(self):
        super().service_actions()
        if os.getppid() != self.parent:
            os._exit(0)


def exit_code_of(program):
    try:
        program()
    except SystemExit as ended:
        if not isinstance(ended.code, int | None):
            print(ended.code, file=sys.stderr)
            return 1
        return ended.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    for group in (laptop.main, cluster.plugin):
        for name in group.list_commands(None):
            group.get_command(None, name)
    for name in LOADED_LATE:
        import_module(name)
    gc.freeze()
    server = Server(sys.argv[1], Command)
    print("ready", flush=True)
    server.serve_forever()
