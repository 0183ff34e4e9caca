"""`bisect`: the call that broke a run's check, found by experiment."""

import click

from agentguard.cli.connection import connect
from agentguard.cli.options import json_option
from agentguard.cli.output import print_block, print_wrapped
from agentguard.cli.stored_runs import run_named
from agentguard.cli.waiting import report_on
from agentguard.recovery.bisect_result import BisectResult, Side
from agentguard.text import one_line
from agentguard.trace.events import BisectFinding
from agentguard.v1.replays_pb2 import StartReplayRequest

_OUTPUT_LINES, _DIFF_LINES = 20, 200


@click.command()
@click.argument("target", metavar="RUN")
@click.option("--again", is_flag=True, help="Run every check anew, though an earlier bisect found the break.")
@json_option
def bisect(target: str, again: bool, as_json: bool) -> None:
    """Find the call that broke a run's check.

    The check runs on the run's snapshots, in sandboxes. The workspace is not touched. The finding is added to
    the run, and its diagnosis cites it.

    Exits 0 if it names one call, and 1 if it cannot, as with a flaky check.
    """
    with connect() as people:
        request = StartReplayRequest(
            run_id=run_named(people, target), bisect=StartReplayRequest.Bisect(again=again)
        )
        result = BisectResult.model_validate_json(report := report_on(people, request, quiet=as_json))
        if as_json:
            click.echo(report)
        else:
            print_bisection(result)
            if result.call_id:
                click.echo(f"\nTo undo it: {people.spelled(f'plan propose {result.run_id}')}")
    raise click.exceptions.Exit(0 if result.finding is BisectFinding.FOUND else 1)


def print_bisection(result: BisectResult) -> None:
    click.secho(one_line(result.summary, 1000), bold=True)
    for suspect in result.suspects:
        click.echo(f"  event {suspect.seq}  {one_line(suspect.call_id)}  {one_line(suspect.excerpt, 200)}")
    if result.diff:
        click.secho("\nWhat changed", bold=True)
        lines = result.diff.splitlines()
        print_block("\n".join(lines[:_DIFF_LINES]))
        if len(lines) > _DIFF_LINES:
            click.secho(f"  and {len(lines) - _DIFF_LINES:,} more lines, which --json has", dim=True)
    for side in filter(None, (result.passing, result.failing)):
        _print_side(side)
    click.echo(f"\nChecks: {result.checks}. Snapshots: {result.snapshots}. Check: {one_line(result.check)}")
    for note in result.notes:
        print_wrapped(note, "note: ")


def _print_side(side: Side) -> None:
    verb = "passes" if side.passed else "fails"
    click.secho(f"\nAt event {side.seq} the check {verb} ({one_line(side.ending)})", bold=True)
    lines = side.output.rstrip().splitlines()
    if len(lines) > _OUTPUT_LINES:
        click.secho(f"  after {len(lines) - _OUTPUT_LINES:,} more lines, which --json has", dim=True)
    if lines:
        print_block("\n".join(lines[-_OUTPUT_LINES:]))
