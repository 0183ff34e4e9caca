"""The kinds of fault, and a seed's order of them. Each heals what it broke, and says whether it struck."""

import asyncio
import os
import random
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tests.faults.deployment import until


async def kill(_site, member, seconds):
    struck = await until(member.serves)
    member.kept_down = True
    member.signal(signal.SIGKILL)
    await asyncio.sleep(seconds / 4)
    member.kept_down = False
    return struck and await until(member.serves)


async def freeze(_site, member, seconds):
    struck = await until(member.serves)
    member.signal(signal.SIGSTOP)
    await asyncio.sleep(seconds)
    member.signal(signal.SIGCONT)
    return struck


async def skew(offset, _site, member, seconds):
    member.skew(offset * seconds)
    await asyncio.sleep(seconds)
    member.skew(0)
    return True


async def cut(_site, link, seconds):
    link.refusing = True
    link.cut()
    await asyncio.sleep(seconds / 2)
    link.refusing = False
    return True


async def delay(_site, link, seconds):
    link.delay = seconds / 10
    await asyncio.sleep(seconds)
    link.delay = 0
    return True


async def lose_answers(_site, link, seconds):
    link.losing_answers = True
    await asyncio.sleep(seconds / 4)
    link.cut()
    link.losing_answers = False
    return True


async def die_at(site, failpoint, _seconds):
    (armed := site.folder / "armed" / failpoint).touch()
    struck = await until(lambda: not armed.exists())
    armed.unlink(missing_ok=True)
    return struck


async def crash_postgres(site, postgres, seconds):
    """Its WAL writer stalls first, so that a commit which nobody waited for is really lost."""
    struck = await _answers(postgres)
    _signal([pid for pid, title in site.postgres_processes().items() if "walwriter" in title], signal.SIGSTOP)
    await asyncio.sleep(seconds / 8)
    _signal(site.postgres_processes(), signal.SIGKILL)
    return struck and await _answers(postgres)


async def freeze_postgres(site, postgres, seconds):
    struck = await _answers(postgres)
    _signal(frozen := site.postgres_processes(), signal.SIGSTOP)
    await asyncio.sleep(seconds)
    _signal(frozen, signal.SIGCONT)
    return struck


async def fill_disk(site, postgres, seconds):
    """Postgres's files and the workspaces are both on it."""
    log, filler = postgres.daemon.log, site.disk / "filler"
    read = log.stat().st_size

    def fill():
        with suppress(OSError), filler.open("ab") as file:
            os.posix_fallocate(file.fileno(), file.tell(), shutil.disk_usage(site.disk).free)
        with log.open("rb") as file:
            file.seek(read)
            return b"No space left on device" in file.read()

    struck = await until(fill)
    await asyncio.sleep(seconds / 2)
    filler.unlink()
    return struck and await _answers(postgres)


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


async def _answers(postgres):
    for _ in range(600):
        if await asyncio.to_thread(postgres.answers):
            return True
        await asyncio.sleep(0.2)
    return False


def _gateway(site, which):
    return site.gateways[which]


def _worker(site, which):
    return site.workers[which]


def _front(site, which):
    return site.gateways[which].front


def _back(site, which):
    return site.gateways[which].back


def _postgres(site, _which):
    return site.postgres


@dataclass(frozen=True)
class Kind:
    strike: Callable
    target: Callable


KINDS = {
    "kill a gateway": Kind(kill, _gateway),
    "kill a gateway after a commit": Kind(die_at, lambda *_: "commit"),
    "freeze a gateway": Kind(freeze, _gateway),
    "kill a worker": Kind(kill, _worker),
    "kill a worker after a check": Kind(die_at, lambda *_: "check"),
    "freeze a worker": Kind(freeze, _worker),
    "kill the sidecar": Kind(kill, lambda site, _: site.sidecar),
    "kill the sidecar in an apply": Kind(die_at, lambda *_: "apply"),
    "crash postgres": Kind(crash_postgres, _postgres),
    "freeze postgres": Kind(freeze_postgres, _postgres),
    "fill the disk": Kind(fill_disk, _postgres),
    "cut a gateway from agents": Kind(cut, _front),
    "cut a gateway from postgres": Kind(cut, _back),
    "cut a worker from postgres": Kind(cut, lambda site, which: site.workers[which].back),
    "delay a gateway's agents": Kind(delay, _front),
    "delay a gateway's postgres": Kind(delay, _back),
    "lose a gateway's answers": Kind(lose_answers, _front),
    "lose answers to approvers": Kind(lose_answers, lambda site, which: site.gateways[which].desk),
    "lose postgres's answers": Kind(lose_answers, _back),
    "set a gateway's clock back": Kind(partial(skew, -3600), _gateway),
    "set a gateway's clock ahead": Kind(partial(skew, 3600), _gateway),
    "set a worker's clock ahead": Kind(partial(skew, 3600), _worker),
}


@dataclass(frozen=True)
class Fault:
    kind: str
    which: int
    seconds: float


def schedule(seed, count, kinds):
    """Every kind comes once before any comes again."""
    chance, faults = random.Random(seed), []
    while kinds and len(faults) < count:
        for kind in chance.sample(kinds, len(kinds)):
            faults.append(Fault(kind, chance.randrange(2), round(chance.uniform(1, 7), 1)))
    return faults[:count]
