"""`policy backtest`: what a policy would have made of past runs."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from agentguard.adapters.reading import Batch
from agentguard.cli.batches import tracking
from agentguard.cli.files import MANIFEST_PATH, load
from agentguard.cli.inputs import connected, recordings_in, runs_or_files
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.evaluation.backtesting import Candidate
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.guard.policy_files import compile_policies
from agentguard.replay.scoring import Backtest, Labels, Listed, Scorer, read_labels
from agentguard.text import one_line
from agentguard.trace.recording import Recording

MAX_LABEL_BYTES = 64 * 2**20
_EXAMPLES = 3
_HEADINGS = {
    "denied": "Newly denied",
    "held": "Newly held",
    "allowed": "Newly allowed",
    "observed": "Only observed so far, and stopped in enforce",
}
_OPTIONS = (
    click.option(
        "--policy",
        "paths",
        type=MANIFEST_PATH,
        multiple=True,
        help="Policies in place of the applied ones. May be repeated.",
    ),
    click.option(
        "--baseline",
        type=MANIFEST_PATH,
        multiple=True,
        help="A cluster's baseline policies. May be repeated.",
    ),
    click.option(
        "--labels",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="What each call should get, as JSON Lines.",
    ),
    json_option,
)


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command()
@click.argument("targets", metavar="[FILE | DIR | - | RUN]...", nargs=-1)
@options
def backtest(targets: tuple[str, ...], **given: Any) -> None:
    """List what a policy would newly deny, hold or allow in past runs.

    The candidate is the built-in policy and those that you give, as if enforced. With no target it meets
    every run in the ledger. Files need nothing running. No call is run, and nothing is recorded.

    \b
    A label says what a call should get: allow, hold, deny, or stop for either.
      {"run": "run_4f...", "seq": 12, "expect": "deny"}

    Exits 0 if every change has a label and every label is met, 1 if not, and 2 on bad input.
    """
    backtest_all(runs_or_files(targets), **given)


def backtest_all(
    inputs: Sequence[Batch | str],
    paths: Sequence[Path],
    baseline: Sequence[Path],
    labels: Path | None,
    as_json: bool,
) -> None:
    candidate = Candidate(_policies(paths), _policies(baseline))
    scorer = Scorer(_labels(labels) if labels else None)
    with ExitStack() as stack:
        people = cache(partial(connected, stack))
        if not (inputs := inputs or [run.id for run in people().runs()]):
            raise NotFoundError(f"The ledger has no run{people().where}", fix="Record some, or name files.")
        count = sum(1 if isinstance(each, str) else len(each) for each in inputs)
        tracker = stack.enter_context(tracking("Backtesting", count))
        for recording in recordings_in(inputs, people, tracker):
            scorer.take(_name(recording), candidate.judge(recording))
    report = scorer.report()
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _print(report)
    tracker.finish()
    raise click.exceptions.Exit(0 if report.passed else 1)


def _policies(paths: Sequence[Path]) -> list[CompiledPolicy]:
    policies = [policy for _, policy in compile_policies(load(paths))]
    if paths and not policies:
        raise InvalidInputError("There is no AgentPolicy in these files")
    return policies


def _labels(path: Path) -> Labels:
    with path.open("rb") as file:
        data = file.read(MAX_LABEL_BYTES + 1)
    if len(data) > MAX_LABEL_BYTES:
        raise InvalidInputError(f"is over {MAX_LABEL_BYTES >> 20} MiB", place=str(path), fix="Split it.")
    return read_labels(data.decode("utf-8-sig", errors="replace"), str(path))


def _name(recording: Recording) -> str:
    in_a_file = recording.name and recording.format != "ledger"
    return click.format_filename(f"{recording.source}#{recording.name}" if in_a_file else recording.source)


def _print(report: Backtest) -> None:
    for change, heading in _HEADINGS.items():
        if rules := [each for each in report.rules if each.change == change]:
            click.secho(heading, bold=True)
        for rule in rules:
            click.echo(f"  {one_line(rule.rule)}  calls: {rule.calls:,}  runs: {rule.runs:,}")
            for call in [each for each in report.calls if (each.change, each.rule) == (change, rule.rule)][
                :_EXAMPLES
            ]:
                click.echo(f"    {_where(call)}  {one_line(call.call, 100)}")
    if wrong := [each for each in report.calls if each.score not in (None, "exact")]:
        click.secho("Against their labels", bold=True)
        rows = [(each.score, each.after, each.rule, _where(each), each.call) for each in wrong]
        print_table(["score", "answer", "rule", "where", "call"], rows)
    changes = sum(each.calls for each in report.rules)
    click.echo(f"Runs: {report.runs:,}. Calls and stops: {report.judged:,}. Changes: {changes:,}.")
    if any(each.calls > _EXAMPLES for each in report.rules):
        click.echo("--json lists every call.")
    if report.redacted:
        click.echo(f"Judged without what was redacted or cut from them: {report.redacted:,}.")
    if scores := report.labels:
        click.echo(
            f"Exact matches: {scores.exact:,}. False alarms: {scores.false_alarm:,}. "
            f"Missed: {scores.missed:,}. Stopped the other way: {scores.other_stop:,}. "
            f"Changes with no label: {scores.unlabelled:,}."
        )
        for place in scores.unused:
            click.echo(f"{one_line(place)}: names no call of these runs")


def _where(call: Listed) -> str:
    return f"{one_line(call.run)} event {call.seq}"
