"""What a long run, with a backlog behind it, costs a person's search and an agent's calls."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import grpc
import psycopg

from agentguard.client.people import People
from agentguard.diagnosis.cases.case import Traits
from agentguard.diagnosis.cases.similar import Query
from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.laptop.parts import private_postgres
from agentguard.trace.events import RunEnd, RunStart, ToolCall, ToolResult
from agentguard.trace.terms import Adapter
from agentguard.v1 import agent_pb2_grpc
from benchmarks import workload
from benchmarks.gateway import Run

LONG_RUN, BACKLOG, SAMPLES = 100_000, 500, 40
QUERY = Query(traits=Traits(lines=("Could not resolve host: git.example.com",))).model_dump_json()


def events(count, name):
    made = [RunStart(adapter=Adapter(name=name))]
    for n in range(count // 2 - 1):
        command = workload.command(n)
        made.append(ToolCall(call_id=str(n), tool="bash", arguments={"command": command}))
        made.append(ToolResult(call_id=str(n), status="ok", exit_code=0, output=f"line {n}\n" * 20))
    return [event.model_copy(update={"seq": seq}) for seq, event in enumerate([*made, RunEnd()], 1)]


def medians(people, run):
    searches, decisions = [], []
    for turn in range(SAMPLES):
        started = time.perf_counter()
        people.search_cases(QUERY)
        searches.append(time.perf_counter() - started)
        decisions.append(run.step(turn))
    return {"a search": median(searches), "a decision": median(decisions)}


def main():
    with ExitStack() as cleanup:
        home = Home(Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "home"))
        cleanup.callback(stack.stop, home)
        stack.start(home, database_url="")
        people = cleanup.enter_context(People(home, timeout=600))
        database = cleanup.enter_context(psycopg.connect(private_postgres(home).url(), autocommit=True))
        channel = cleanup.enter_context(grpc.insecure_channel(home.agent_address))
        run = Run(agent_pb2_grpc.AgentServiceStub(channel)).after(200)
        medians(people, run)  # the model loads
        idle = medians(people, run)

        long_run = people.import_run(events(LONG_RUN, "long")).run.id
        for number in range(BACKLOG):
            people.import_run(events(10, f"short-{number}"))
        busy = medians(people, run)
        behind = people.status().open_jobs
        for name, seconds in busy.items():
            print(f"{name:12} {seconds / idle[name]:4.1f}x its idle {idle[name] * 1000:.1f} ms")
        while people.status().open_jobs:
            time.sleep(1)
        [(diagnosed, taken)] = database.execute(
            "SELECT count(*), max(made - created) FILTER (WHERE run_id = %s)"
            " FROM agentguard.diagnoses JOIN agentguard.jobs USING (run_id)",
            [long_run],
        )
        print(f"{behind} jobs were still open then. {diagnosed} of {BACKLOG + 1} runs were diagnosed.")
        print(f"The run of {LONG_RUN:,} events took {taken.total_seconds():.0f} s.")


if __name__ == "__main__":
    main()
