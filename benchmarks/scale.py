"""A ledger of 1,000,000 events against one of 100,000. Each has its own stack, and they take turns.

Both are filled with copies of runs that a gateway recorded, each with new ids and a chain that verifies.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from secrets import token_hex
from statistics import median

import grpc
import psycopg

from agentguard.client.people import People
from agentguard.laptop.parts import private_postgres
from agentguard.ledger.changes import Changes
from agentguard.ledger.database import Database
from agentguard.trace.chain import Head
from agentguard.v1 import agent_pb2_grpc, events_pb2, people_pb2
from benchmarks import workload
from benchmarks.figures import record
from benchmarks.stacks import temporary_stack

SMALL, LARGE = 100_000, 1_000_000
CALLS_OF_ORIGINALS = (5, 15, 30, 45, 70)  # three events each, so the mean run has 100
KEPT = timedelta(days=80)  # the runs' ages are spread over this, short of the retention
LIVE_RUNS = 50
PAGE = 50
DECISIONS, LISTINGS, SCANS = 2000, 300, 11


class Ledger:
    def __init__(self, cleanup):
        self.home = cleanup.enter_context(temporary_stack())
        self.url = private_postgres(self.home).url()
        self.people = cleanup.enter_context(People(self.home))
        self.sql = cleanup.enter_context(
            psycopg.connect(self.url, autocommit=True, options="-c search_path=agentguard")
        )
        channel = cleanup.enter_context(grpc.insecure_channel(self.home.agent_address))
        self._stub = agent_pb2_grpc.AgentServiceStub(channel)
        self._live = [self._stub.OpenRun(workload.opening()) for _ in range(LIVE_RUNS)]

    def one(self, query, *parameters):
        return self.sql.execute(query, parameters).fetchone()[0]

    def fill(self, events):
        originals, runs, now = cycle([self._original(calls) for calls in CALLS_OF_ORIGINALS]), [], time.time()
        with self.sql.cursor().copy("COPY events (run_id, seq, id, body, hash) FROM STDIN") as copy:
            written = 0
            while written < events:
                summary, rows = next(originals)
                head = Head.start(run_id := f"run_{token_hex(10)}")
                for event_id, body in renamed(rows):
                    head = head.after(body)
                    copy.write_row((run_id, head.seq, event_id, body, head.hash))
                written += head.seq
                ended = datetime.fromtimestamp(now, UTC) - KEPT * (1 - written / events)
                runs.append((run_id, ended, ended, head.seq, head.hash, summary))
        columns = "id, started, updated, head_seq, head_hash, summary"
        with self.sql.cursor().copy(f"COPY runs ({columns}) FROM STDIN") as copy:
            for run in runs:
                copy.write_row(run)
        self.sql.execute("VACUUM ANALYZE")
        verify = [Path(sys.executable).with_name("agentguard"), "runs", "verify", runs[0][0], runs[-1][0]]
        subprocess.run(verify, env={"AGENTGUARD_HOME": str(self.home.path)}, check=True, stdout=sys.stderr)

    def _original(self, calls):
        run = self._stub.OpenRun(workload.opening())
        for turn in range(calls):
            self._step(run, turn)
        rows = self.sql.execute("SELECT id, body FROM events WHERE run_id = %s ORDER BY seq", [run.run_id])
        ids, bodies = zip(*rows, strict=True)
        any_id = re.compile(f"({'|'.join(map(re.escape, map(json.dumps, ids)))})")
        pieces = [(json.dumps(each), any_id.split(body)) for each, body in zip(ids, bodies, strict=True)]
        return self.one("SELECT summary FROM runs WHERE id = %s", run.run_id), pieces

    def _step(self, run, turn):
        request = workload.call(run, "bash", command=workload.command(turn))
        started = time.perf_counter()
        decision = self._stub.Submit(request).decision
        taken = time.perf_counter() - started
        assert decision.outcome == events_pb2.OUTCOME_ALLOW, decision
        self._stub.Submit(workload.result_of(request))
        return taken

    def decide(self, turn):
        return self._step(self._live[turn % LIVE_RUNS], turn // LIVE_RUNS + turn)

    def list_runs(self, _turn, *, text="", expected=PAGE):
        started = time.perf_counter()
        found = list(self.people.runs(PAGE, wanted=people_pb2.RunFilter(text=text)))
        assert len(found) == expected
        return time.perf_counter() - started

    def search_in_vain(self, turn):
        return self.list_runs(turn, text="nowhere", expected=0)

    def look_for_changes(self, _turn):
        """What a gateway does each second while a console is open."""

        async def look():
            async with Database(self.url) as database:
                await Changes(database).cursor("")
                started = time.perf_counter()
                await Changes(database).cursor("")
                return time.perf_counter() - started

        return asyncio.run(look())


def renamed(rows):
    """The ids and bodies of a run, with a new end on each id that is long enough to be random."""
    new = {old: f'{old[:-21]}{token_hex(10)}"' if len(old) > 22 else old for old, _ in rows}
    for old, pieces in rows:
        yield new[old][1:-1], "".join([new.get(piece, piece) for piece in pieces])


def in_turns(label, action, ledgers, samples):
    """The ratio of the medians. A tenth more comes first, and is not counted."""
    times = {ledger: [] for ledger in ledgers}
    for turn in range(samples + samples // 10):
        for ledger in ledgers[:: 1 if turn % 2 else -1]:
            times[ledger].append(action(ledger, turn))
    small, large = (median(times[ledger][-samples:]) for ledger in ledgers)
    print(f"{label:34} {large * 1000:7.2f} against {small * 1000:6.2f} ms, {large / small:5.2f}x", flush=True)
    return large / small


def print_size(ledger):
    events, runs = (ledger.one(f"SELECT count(*) FROM {table}") for table in ("events", "runs"))
    whole = ledger.one("SELECT pg_total_relation_size('events') + pg_total_relation_size('runs')")
    indexes = ledger.one("SELECT pg_indexes_size('events') + pg_indexes_size('runs')")
    text = ledger.one("SELECT avg(octet_length(body)) FROM events")
    print(
        f"{events:,} events in {runs:,} runs: {whole / 1e6:,.0f} MB, {whole / events:.0f} bytes each, "
        f"of which {text:.0f} are its JSON and {indexes / events:.0f} indexes"
    )


def main():
    with ExitStack() as cleanup:
        ledgers = small, large = Ledger(cleanup), Ledger(cleanup)
        for ledger, events in ((small, SMALL), (large, LARGE)):
            ledger.fill(events)
            print_size(ledger)
        for ledger in ledgers:
            ledger.sql.execute("CHECKPOINT")
        log_began = large.one("SELECT pg_current_wal_lsn()")
        decision = in_turns("a decision", Ledger.decide, ledgers, DECISIONS)
        logged = large.one("SELECT pg_current_wal_lsn() - %s::pg_lsn", log_began) / (DECISIONS * 11 // 10)
        print(f"After a checkpoint, a call and its result write {logged / 1000:.0f} kB of WAL in the larger")
        listing = in_turns(f"the latest {PAGE} runs", Ledger.list_runs, ledgers, LISTINGS)
        in_turns("a search that finds no run", Ledger.search_in_vain, ledgers, SCANS)
        in_turns("a console's look for changes", Ledger.look_for_changes, ledgers, SCANS)
    record("large_decision", decision)
    record("large_listing", listing)


if __name__ == "__main__":
    main()
