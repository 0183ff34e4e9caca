"""Fuzzes the readers with atheris. Any input must give a result or our own error, and soon.

python -m tests.fuzz                          a short pass over every target, from a fixed seed
python -m tests.fuzz --seconds 60 shell run-  a minute for each target whose name starts so
"""

import argparse
import faulthandler
import os
import re
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from hashlib import sha256
from pathlib import Path
from random import Random

try:
    import atheris
except ImportError:
    sys.exit("error: atheris is installed only on Linux for x86-64, with Python 3.11 to 3.13.")

ROOT = Path(__file__).parents[2]
FINDINGS = ROOT / ".cache" / "fuzz"
SHORT_PASS = 60  # inputs a target
LONGEST_INPUT = 2**16
CPU_SECONDS_AN_INPUT = 3
MOST_MEGABYTES = 1024
# The code whose branches guide the search. Each module costs time at the start.
WATCHED = (
    *("shell", "adapters", "resources/manifests", "trace", "wire", "installer", "sidecar/otlp/requests"),
    *("sidecar/mcp/messages", "evaluation/sets", "casegraph/incident"),
    *("casegraph/outline", "knowledge/chunking"),
    *("investigation/skills", "investigation/memory/files", "snapshots/objects", "snapshots/gitignore"),
)  # fmt: skip


class TooSlow(BaseException):
    """No handler in the product may swallow it."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=[""], metavar="TARGET")
    parser.add_argument("--seconds", type=int, help="of CPU, for each target")
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with atheris.instrument_imports(include=["agentguard"], exclude=unwatched_modules()):
        from tests.fuzz.targets import TARGETS, readers
    readers.built_in().rulebook({})
    if not (chosen := [name for name in TARGETS if name.startswith(tuple(asked.names))]):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    failed = [name for name in chosen if not passes(name, TARGETS[name], asked)]
    if failed:
        sys.exit(f"error: faults in {', '.join(failed)}. Their inputs are in {FINDINGS}.")


def unwatched_modules():
    source = ROOT / "src" / "agentguard"
    names = (path.relative_to(source).with_suffix("").as_posix() for path in source.rglob("*.py"))
    return [f"agentguard.{name.replace('/', '.')}" for name in names if not name.startswith(WATCHED)]


def passes(name, target, asked):
    """libFuzzer ends the process when it is done, so each target has a child."""
    found = FINDINGS / name
    shutil.rmtree(found, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as log:
        if not (child := os.fork()):
            try:
                os.dup2(log.fileno(), 2)
                tempfile.tempdir = folder
                search(target, asked, found)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        _, status, usage = os.wait4(child, 0)
        log.seek(0)
        told = log.read()
    faults = sorted(found.glob("*.txt"))
    count = "".join(re.findall(r"number_of_executed_units: *(\d+)", told)[-1:]) or "?"
    print(
        f"{name:24}{count:>8} inputs {usage.ru_utime + usage.ru_stime:6.1f} s {len(faults):3} faults",
        flush=True,
    )
    for fault in faults:
        print(f"  {fault.with_suffix('')}\n    {fault.read_text().splitlines()[0][:300]}", flush=True)
    if status:
        print(told[-3000:], flush=True)
    return not (status or faults)


def search(target, asked, found):
    from agentguard.errors import AgentGuardError
    from tests.fuzz.mutation import mutated
    from tests.fuzz.readers import scratch

    def try_one(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_AN_INPUT)
        try:
            target.read(data)
        except AgentGuardError:
            pass
        except (Exception, TooSlow) as error:
            keep(found, data, error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if asked.seconds and resource.getrusage(resource.RUSAGE_SELF).ru_utime > asked.seconds:
            os.kill(os.getpid(), signal.SIGUSR1)  # libFuzzer then stops in good order

    def mutate(data, most, seed):
        dice = Random(seed)
        # Much of what libFuzzer keeps is refused at once, or so long that it would take all the time.
        if dice.random() < 0.3 or len(data) > 1000 + max(map(len, seeds)):
            data = dice.choice(seeds)
        return (mutated(data, target.form, dice, seeds) or atheris.Mutate(data, most))[:most]

    def give_up(*_):
        raise TooSlow(f"over {CPU_SECONDS_AN_INPUT} s of CPU")

    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, give_up)
    found.mkdir(parents=True)
    with scratch():
        seeds, corpus = target.seeds(), Path(tempfile.mkdtemp())
        for number, seed in enumerate(Random(asked.seed).sample(seeds, min(len(seeds), 10))):
            (corpus / str(number)).write_bytes(seed)
        flags = {
            "seed": asked.seed,
            "runs": -1 if asked.seconds else SHORT_PASS,
            "max_len": LONGEST_INPUT,
            "len_control": 0,
            "mutate_depth": 2,
            "rss_limit_mb": MOST_MEGABYTES,
            "timeout": 120,  # for a loop in C, which hears no signal of ours
            "artifact_prefix": f"{found}/",
            "print_final_stats": 1,
        }
        arguments = ["fuzz", str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
        atheris.Setup(arguments, try_one, custom_mutator=mutate)
        atheris.Fuzz()


def keep(found, data, error):
    """The shortest input for each line of ours that fails. The search goes on."""
    frames = traceback.extract_tb(error.__traceback__)
    last = ([each for each in frames if "/src/agentguard/" in each.filename] or frames)[-1]
    place = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    path = found / sha256(place.encode()).hexdigest()[:8]
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        told = f"{place}: {str(error)[:500]!a}\n{''.join(traceback.format_list(frames[-30:]))}"
        path.with_suffix(".txt").write_text(told)


if __name__ == "__main__":
    main()
