"""What adding 1,000 files costs, what one changed file then costs, and what an agent's calls feel of it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median, quantiles

import grpc
import psycopg
from psycopg import sql

from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.laptop.parts import private_postgres
from agentguard.v1 import agent_pb2_grpc
from benchmarks.gateway import Run

FILES, QUERIES, IDLE_STEPS = 1000, 200, 200
PARTS = ("disk", "queue", "replica", "certificate", "ingress", "cache", "scheduler", "volume", "resolver")
FAULTS = ("is full", "lags behind", "restarts", "has expired", "drops requests", "times out")


def runbook(number):
    random = Random(number)
    part, fault = random.choice(PARTS), random.choice(FAULTS)
    return (
        f"# Service {number}\n\n## Meaning\n\nIts {part} {fault}.\n\n"
        f"## Mitigation\n\nDrain the {random.choice(PARTS)}, and then restart the {part}.\n"
    )


def vectors(database):
    """Each with the transaction that wrote it, which changes if it is embedded again."""
    [(model,)] = database.execute("SELECT fingerprint FROM agentguard.knowledge_embedder")
    table = sql.Identifier("agentguard", f"vectors_{model}")
    return set(database.execute(sql.SQL("SELECT id, xmin::text FROM {}").format(table)))


def main():
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        home, folder = Home(scratch / "home"), scratch / "runbooks"
        folder.mkdir()
        for number in range(FILES):
            (folder / f"{number}.md").write_text(runbook(number))
        cleanup.callback(stack.stop, home)
        stack.start(home, database_url="")
        database = cleanup.enter_context(psycopg.connect(private_postgres(home).url(), autocommit=True))
        channel = cleanup.enter_context(grpc.insecure_channel(home.agent_address))
        run = Run(agent_pb2_grpc.AgentServiceStub(channel)).after(50)
        idle = [run.step(turn) for turn in range(IDLE_STEPS)]
        command = [sys.executable, "-m", "agentguard.cli", "kb"]
        environment = os.environ | {"AGENTGUARD_HOME": str(home.path)}

        def kb(*arguments, stdin=""):
            started = time.perf_counter()
            done = subprocess.run(
                [*command, *arguments],
                input=stdin,
                env=environment,
                text=True,
                capture_output=True,
                check=True,
            )
            return time.perf_counter() - started, done.stdout

        started, busy = time.perf_counter(), []
        with subprocess.Popen([*command, "add", folder, "--no-wait"], env=environment) as storing:
            while storing.poll() is None:
                busy.append(run.step(IDLE_STEPS + len(busy)))
                time.sleep(0.01)
        stored = time.perf_counter() - started
        first, before = stored + kb("add", folder)[0], vectors(database)
        print(
            f"{FILES:,} files: stored in {stored:.1f} s, and {len(before):,} chunks embedded in {first:.1f} s"
        )
        for name, figure in (
            ("median", median),
            ("95th percentile", lambda times: quantiles(times, n=20)[-1]),
        ):
            ratio = figure(busy) / figure(idle)
            print(f"a decision meanwhile, {name}: {ratio:.1f}x its idle {figure(idle) * 1000:.1f} ms")

        (folder / "500.md").write_text(runbook(500).replace("## Mitigation", "Twice a day.\n\n## Mitigation"))
        again, _ = kb("add", folder)
        embedded = len(vectors(database) - before)
        print(
            f"one section of one file changed: {embedded} embedded, in {again / first:.1%} of the first time"
        )

        queries = [
            f"the {PARTS[n % len(PARTS)]} of service {n} {FAULTS[n % len(FAULTS)]}" for n in range(QUERIES)
        ]
        kb("search", queries[0])
        one, (many, hits) = kb("search", queries[0])[0], kb("search", "-", "--json", stdin="\n".join(queries))
        answered = len({json.loads(line)["query"] for line in hits.splitlines()})
        print(f"{answered} queries by `kb search -`: {many / one:.1f}x one command's {one:.1f} s")
        sys.exit(embedded != 1)


if __name__ == "__main__":
    main()
