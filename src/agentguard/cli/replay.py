"""`replay`: a run's decisions rebuilt, its calls made again, or a fault rehearsed on a copy of it."""

import json
from collections import Counter

import click

from agentguard.cli.bisect import print_bisection
from agentguard.cli.connection import connect
from agentguard.cli.options import json_option
from agentguard.cli.output import print_block, print_table, print_wrapped
from agentguard.cli.stored_runs import run_named
from agentguard.cli.waiting import report_on
from agentguard.evaluation.rehearsal_result import FAULTS, Rehearsal
from agentguard.replay.reports import Execution, Replay
from agentguard.text import one_line
from agentguard.v1.replays_pb2 import StartReplayRequest

_MOST_SHOWN = 20


@click.command()
@click.argument("target", metavar="RUN")
@click.option("--execute", is_flag=True, help="Make the recorded calls again, in sandboxes.")
@click.option(
    "--from",
    "start",
    metavar="EVENT",
    type=click.IntRange(1, 2**31),
    help="With --execute: start from the snapshot that stood at this event.",
)
@click.option(
    "--inject",
    "fault",
    metavar="FAULT",
    type=click.Choice(FAULTS, case_sensitive=False),
    help=f"Rehearse a recovery on a synthetic copy with this fault: {', '.join(FAULTS)}.",
)
@json_option
def replay(target: str, execute: bool, start: int | None, fault: str | None, as_json: bool) -> None:
    """Rebuild each decision of a run under its recorded policy, and report any that differ.

    Neither the run nor its workspace is changed, with any of the options.

    Exits 1 if a decision differs or cannot be rebuilt, a call diverges, or a rehearsal falls short.
    """
    if execute and fault:
        raise click.UsageError("Give --execute or --inject, not both.")
    if start and not execute:
        raise click.UsageError("--from needs --execute.")
    with connect() as people:
        request = StartReplayRequest(run_id=run_named(people, target))
        if execute:
            request.calls.from_seq = start or 0
            request.calls.SetInParent()
        elif fault:
            request.rehearsal.fault = fault
        else:
            request.decisions.SetInParent()
        text = report_on(people, request, quiet=as_json)
    report = (Execution if execute else Rehearsal if fault else Replay).model_validate_json(text)
    match report:
        case _ if as_json:
            click.echo(text)
        case Replay():
            _print_decisions(report)
        case Execution():
            _print_calls(report)
        case Rehearsal():
            _print_rehearsal(report)
    raise click.exceptions.Exit(0 if report.passed else 1)


def _print_decisions(report: Replay) -> None:
    for each in report.mismatches[:_MOST_SHOWN]:
        click.secho(f"Event {each.seq}: {each.status}. {each.why}", bold=True)
        for name in each.recorded:
            click.echo(f"  {name}: recorded {one_line(json.dumps(each.recorded[name]), 300)}")
            click.echo(f"  {' ' * len(name)}  replayed {one_line(json.dumps(each.replayed[name]), 300)}")
    click.echo(
        f"Decisions: {report.decisions:,}. Identical: {report.identical:,}. Different: {report.different:,}. "
        f"Unverifiable: {report.unverifiable:,}. Policy revisions: {len(report.revisions)}."
    )
    if report.redacted:
        print_wrapped(f"Rebuilt without what was redacted or cut from them: {report.redacted:,}.", "note: ")
    for note in report.notes:
        print_wrapped(note, "note: ")


def _print_calls(report: Execution) -> None:
    if report.calls:
        rows = [
            (
                each.seq,
                each.status,
                one_line(each.call, 60),
                " ".join([*(d.detail for d in each.divergences), each.note]),
            )
            for each in report.calls
        ]
        print_table(["event", "status", "call", "note"], rows)
    if first := report.first_divergence:
        click.secho(f"\nIt first diverges at event {first.seq}: {one_line(first.call)}", bold=True)
        for each in first.divergences:
            print_wrapped(each.detail, "  ")
            if each.diff:
                print_block(each.diff.rstrip())
    counts = Counter(each.status for each in report.calls)
    click.echo(
        f"\nFrom the snapshot of event {report.start}. "
        f"Same: {counts['same']}. Diverged: {counts['diverged']}. Skipped: {counts['skipped']}."
    )
    for note in report.notes:
        print_wrapped(note, "note: ")


def _print_rehearsal(report: Rehearsal) -> None:
    click.secho(
        f"A rehearsal on a synthetic copy of {report.run_id}. Nothing was recorded or applied.\n", dim=True
    )
    for stage in report.stages:
        print_wrapped(stage.detail, f"{'ok  ' if stage.passed else 'FAIL'}  {stage.name:9}  ")
    if report.bisection:
        click.echo()
        print_bisection(report.bisection)
