"""Programs that cut an apply short at each of its steps, and print how each one ended."""

import asyncio
import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agentguard.errors import ConflictError
from agentguard.snapshots import journal, scan
from tests.apply.support import apply, changed_copy, picture, project
from tests.snapshots.memory_store import MemoryStore

WRITES = ("mkdir", "rename", "unlink", "rmdir", "symlink", "fchmod", "fsync")


def in_a_child(work, step, fault):
    """Whether the fault struck, just before that write."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 3, -signal.SIGKILL), status
        return status != 0
    scan._THREADS = ThreadPoolExecutor()  # the parent's do not survive a fork
    writes = itertools.count()

    def counted(real):
        return lambda *arguments, **named: (next(writes) == step and fault()) or real(*arguments, **named)

    for name in WRITES:
        setattr(os, name, counted(getattr(os, name)))
    try:
        work()
    except ConflictError:
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(3 if next(writes) > step else 0)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


class Trial:
    def __init__(self, folder):
        self.folder, self.live, self.store = folder, folder / "disk/live", MemoryStore()
        project(folder / "before")
        self.trees = asyncio.run(changed_copy(self.store, folder / "before", folder / "after"))

    def reset(self):
        shutil.rmtree(self.live, ignore_errors=True)
        shutil.copytree(self.folder / "before", self.live, symlinks=True)

    def apply(self):
        asyncio.run(apply(self.store, self.live, *self.trees))

    def mend(self):
        journal.mend(str(self.live))

    def state(self):
        now = {path: each for path, each in picture(self.live).items() if not path.startswith(journal.FOLDER)}
        return next((name for name in ("before", "after") if now == picture(self.folder / name)), "mixed")

    def killed(self):
        for step in itertools.count():
            self.reset()
            if not in_a_child(self.apply, step, kill):
                return
            at_once = self.state()
            in_a_child(self.mend, step // 2, kill)
            self.mend()
            yield at_once, self.state(), (self.live / journal.FOLDER).exists()

    def failing(self):
        for step in itertools.count():
            self.reset()
            if not in_a_child(self.apply, step, no_space):
                return
            yield self.state()

    def filled(self):
        """Needs a mount namespace of its own."""
        self.live.parent.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", self.live.parent], check=True)
        ballast = self.live.with_name("ballast")
        for free in range(0, 2**17, 4096):
            ballast.write_bytes(b"")
            self.reset()
            ballast.write_bytes(bytes(max(0, shutil.disk_usage(self.live).free - free)))
            try:
                self.apply()
            except ConflictError as error:
                yield str(error), self.state(), (self.live / journal.FOLDER).exists()
            else:
                yield "", self.state(), (self.live / journal.FOLDER).exists()
                return


if __name__ == "__main__":
    print(json.dumps(list(getattr(Trial(Path(sys.argv[2])), sys.argv[1])())))
