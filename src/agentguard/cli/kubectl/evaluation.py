"""`eval` on a cluster: sets go in, and sealed runs come out. A FrozenEvaluation is what runs one."""

import re
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import cast

import click
from rich.filesize import decimal

from agentguard.cli.connection import connect
from agentguard.cli.kubectl.transfers import fetch_with_progress, push_cases, push_set
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table, span
from agentguard.client.cluster.people import ClusterPeople
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.evaluation.history import Attempt, History
from agentguard.evaluation.sets import open_set
from agentguard.home import Home
from agentguard.text import counted, printable
from agentguard.v1 import evaluations_pb2 as pb
from agentguard.wire import to_fields

_SHORT = 12


@click.group("eval")
def eval_() -> None:
    """Push frozen sets, and fetch the sealed runs that FrozenEvaluations make of them."""


@eval_.command()
@click.argument("folder", metavar="SET", type=click.Path(path_type=Path))
@click.option(
    "--cases",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also push this file from `cases export`, for the profile's retrieval corpus.",
)
@json_option
def push(folder: Path, cases: Path | None, as_json: bool) -> None:
    """Store a frozen set in a namespace, and print a FrozenEvaluation that runs it.

    The set's history goes with it, and its runs are kept out of the namespace's case index for good. Only
    what the cluster lacks is sent, so a push that was cut off goes on where it stopped.

    \b
        kubectl agentguard eval push sets/incidents -n team > evaluation.yaml
        kubectl apply -f evaluation.yaml
    """
    frozen = open_set(folder)
    with _in_one_namespace() as people:
        corpus = push_cases(people, cases) if cases else None
        created = push_set(people, frozen, History(frozen, Home.from_environment()))
    assets = len(frozen.manifest.tested)
    if as_json:
        print_json({"set": frozen.digest, "assets": assets, "created": created, "cases": corpus})
        return
    done = "is now in" if created else "was already in"
    click.echo(f"The set of {assets:,} assets {done} {people.namespace}. To run it, apply this:", err=True)
    click.echo(_manifest(folder.resolve().name, people.namespace, frozen.digest, corpus), nl=False)


@eval_.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show what has been pushed, and every attempt, also those whose FrozenEvaluation is gone."""
    with _cluster() as people:
        data = people.evaluation_data()
    attempts = [(each, Attempt.model_validate_json(each.attempt_json)) for each in data.attempts]
    if as_json:
        print_json(
            {
                "pushed": [_pushed_fields(each) for each in data.pushed],
                "attempts": [
                    attempt.model_dump(mode="json")
                    | {"namespace": each.namespace, "name": each.name, "running": each.running}
                    for each, attempt in attempts
                ],
            }
        )
        return
    skip = bool(people.namespace)
    if data.pushed:
        headings = ["namespace", "digest", "kind", "items", "size", "age", "by"]
        print_table(headings[skip:], (_pushed_row(each)[skip:] for each in data.pushed))
    else:
        click.echo(f"No set{people.where}. Push one with `{people.spelled('eval push SET')}`.", err=True)
    if attempts:
        click.echo()
        headings = ["namespace", "attempt", "name", "set", "profile", "kind", "age", "seal"]
        print_table(headings[skip:], (_attempt_row(*each)[skip:] for each in attempts))


@eval_.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def fetch(name: str, folder: Path, as_json: bool) -> None:
    """Write a FrozenEvaluation's sealed folder to DIR, and check the copy against its seal.

    NAME is the resource's, which may have been deleted, or an attempt's id. DIR must be new or empty. If
    the set has workspaces, which are not redacted, you also need the role agentguard-snapshot-reader.
    """
    with _in_one_namespace() as people:
        attempt = fetch_with_progress(people, click.format_filename(name).rpartition("/")[2], folder)
    # So that it counts here too. A home may be read-only, or know of an official attempt of its own.
    with suppress(OSError, ConflictError):
        History(open_set(folder / "set", inputs=False), Home.from_environment()).record(attempt)
    if as_json:
        print_json(attempt.model_dump(mode="json") | {"folder": str(folder)})
        return
    shown = printable(click.format_filename(folder))
    click.echo(f"{shown} holds the {attempt.kind} {attempt.id}, with the seal {attempt.seal}.")
    click.echo(f"Rebuild its metrics with `agentguard eval adjudicate {shown}`.")


@eval_.command()
@click.argument("digest")
@json_option
def remove(digest: str, as_json: bool) -> None:
    """Free the room of a pushed set and of its sealed runs, or of a file of cases. Fetch the runs first.

    DIGEST is whole, as `eval list` shows it. The set's attempts stay in its history, and its runs stay out
    of the case index.
    """
    if not re.fullmatch("[0-9a-f]{64}", digest := digest.lower()):
        raise InvalidInputError(
            "That is not a whole digest", fix="Copy one from `kubectl agentguard eval list`."
        )
    with _in_one_namespace() as people:
        runs = people.remove_pushed(digest)
    if as_json:
        print_json({"digest": digest, "sealed_runs": runs})
    else:
        click.echo(f"Removed, with {counted(runs, 'sealed run')}.")


def _cluster() -> ClusterPeople:
    return cast(ClusterPeople, connect())


def _in_one_namespace() -> ClusterPeople:
    if not (people := _cluster()).namespace:
        raise InvalidInputError("Sets and sealed runs stay in their namespace", fix="Name one with -n.")
    return people


def _manifest(folder: str, namespace: str, digest: str, cases: str | None) -> str:
    name = re.sub("[^a-z0-9]+", "-", folder.lower())[:63].strip("-") or "evaluation"
    profile = f'  profile:\n    cases: "{cases}"\n' if cases else ""
    return (
        "apiVersion: agentguard.dev/v1alpha1\nkind: FrozenEvaluation\n"
        f'metadata:\n  name: "{name}"\n  namespace: "{namespace}"\n'
        f'spec:\n  set: "{digest}"\n{profile}  shards: 1\n'
    )


def _pushed_fields(pushed: pb.EvaluationData.Pushed) -> dict[str, object]:
    return to_fields(pushed) | {"items": pushed.items, "size": pushed.size, "whole": pushed.whole}


def _pushed_row(pushed: pb.EvaluationData.Pushed) -> tuple[object, ...]:
    size = decimal(pushed.size) if pushed.whole else "incomplete"
    age = span(pushed.created.ToDatetime(UTC))
    return pushed.namespace, pushed.digest, pushed.kind, pushed.items, size, age, pushed.author


def _attempt_row(row: pb.EvaluationData.Attempt, attempt: Attempt) -> tuple[object, ...]:
    digests = attempt.set_digest[:_SHORT], attempt.profile_digest[:_SHORT]
    seal = attempt.seal[:_SHORT] if attempt.seal else "running" if row.running else "none"
    return row.namespace, attempt.id, row.name, *digests, attempt.kind, span(attempt.started), seal
