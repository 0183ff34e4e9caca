"""Gathers what a case's graph is made from: out of the ledger, or out of the file of a run."""

import os
import re

import click

from agentguard.adapters.reading import read_path
from agentguard.casegraph.saved import saved_run
from agentguard.casegraph.sources import Diagnosed, Sources
from agentguard.cli.connection import CONNECT, connect
from agentguard.cli.stored_runs import recordings_of, run_named
from agentguard.client.casework import sources_of, with_own_entries
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.text import one_line

_ID = re.compile(r"(inc|run|case)_[0-9a-z]+|[0-9a-f]{4,20}", re.IGNORECASE)


def case_id(people: BasePeople, reference: str) -> str:
    reference = click.format_filename(reference)
    if people.namespace is not None and "_" not in reference:
        return run_named(people, reference.removeprefix("agentrun/"))
    if not _ID.fullmatch(reference):
        raise InvalidInputError(
            "is not the id of a case or a run",
            place=reference,
            fix=f"See `{people.spelled('case list')}`. To record on a saved run, import it first.",
        )
    return reference


def names_a_file(reference: str) -> bool:
    on_cluster = CONNECT in click.get_current_context().meta  # where a file must not shadow an AgentRun
    return not on_cluster and (os.path.isfile(reference) or not _ID.fullmatch(reference))


def gather(reference: str) -> Sources:
    if names_a_file(reference):
        return _of_file(reference)
    with connect() as people:
        stored = people.read_casework(case_id(people, reference))
        for run_id in with_own_entries(stored):
            own = people.spelled(f"case show {run_id}")
            click.echo(f"note: More is recorded on {run_id}'s own case. See `{own}`.", err=True)
        return sources_of(people, stored, lambda run_id: next(recordings_of(people, run_id)).events)


def _of_file(path: str) -> Sources:
    from agentguard.diagnosis import graph  # a second of imports

    if os.path.isdir(path):
        raise InvalidInputError(
            "is a folder", place=path, fix="Name one run's file, or `agentguard case import` an incident's."
        )
    recording, *others = read_path(path)
    if others:
        raise InvalidInputError(
            f"holds {len(others) + 1} runs",
            place=path,
            fix="Store them with `agentguard import`, and link them to one case.",
        )
    for warning in recording.warnings:
        click.echo(f"warning: {one_line(path)}: {one_line(warning, 2000)}", err=True)
    run = saved_run(recording.events, Diagnosed.of(graph.diagnose(recording).model_dump(mode="json")))
    return Sources(id=run.id, runs=[run])
