"""Runs in a private mount namespace, on a small tmpfs: see test_faults."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

from agentguard.errors import UnavailableError
from agentguard.laptop.postgres import Postgres
from tests.gateway.process import Gateway, bash

disk = Path(sys.argv[1])
assert os.path.ismount(disk)
with contextlib.ExitStack() as cleanup:
    postgres = Postgres(disk / "data", Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))))
    postgres.start()
    cleanup.callback(postgres.stop)
    gateway = Gateway(postgres.url()).start()
    cleanup.callback(gateway.close)
    run = gateway.open()
    told = [run.submit(bash("ls")).id]

    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(128 * 2**20))
    try:
        for number in range(1000):
            told.append(run.submit(bash(f"ls {number}")).id)
        sys.exit("nothing was blocked")
    except UnavailableError as error:
        refusal = str(error)
    assert "disk is full" in refusal, refusal

    (disk / "filler").unlink()
    told.append(run.submit(bash("pwd")).id)
    assert [event.id for event in gateway.events(run) if event.kind == "decision"] == told
print("blocked, and nothing was lost")
