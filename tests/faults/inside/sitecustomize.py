"""Python loads this into each process of a campaign, and the children of those, through PYTHONPATH.

It patches modules as they are imported, so the product needs no switch that could turn a guard off.
"""

import ctypes
import datetime
import gc
import json
import mmap
import os
import signal
import struct
import time
from importlib.machinery import SourceFileLoader

FOLDER = os.environ["CAMPAIGN_FOLDER"]


def witness(*facts):
    """Notes an effect outside the ledger, whose word on it is what is being checked."""
    with open(f"{FOLDER}/witnessed", "a") as file:
        file.write(json.dumps(facts) + "\n")


def failpoint(name):
    try:
        os.unlink(f"{FOLDER}/armed/{name}")
    except FileNotFoundError:
        return
    os.kill(os.getpid(), signal.SIGKILL)


def patch_imports():
    with open(f"{FOLDER}/patched.json") as file:
        sources = json.load(file)
    unpatched = SourceFileLoader.get_code

    def get_code(loader, name):
        return compile(sources[name], loader.path, "exec") if name in sources else unpatched(loader, name)

    SourceFileLoader.get_code = get_code


def skew_clock(path):
    """The wall clock is off by the seconds in that file, which may change at any time."""
    with open(path, "rb") as file:
        shared = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    true_time = time.time
    time.time = lambda: true_time() + struct.unpack("d", shared)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    # The type itself is changed: pydantic and psycopg would not know a subclass.
    [members] = gc.get_referents(datetime.datetime.__dict__)
    members["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))


patch_imports()
if clock := os.environ.get("CAMPAIGN_CLOCK"):
    skew_clock(clock)
