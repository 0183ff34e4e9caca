"""`eval compare`."""

from math import isfinite
from pathlib import Path

import click

from agentguard.cli.evaluation.pages import markdown_option, print_page, refuse_two_formats
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.evaluation.metrics import comparison
from agentguard.evaluation.metrics.comparison_page import page
from agentguard.evaluation.metrics.gates import Ruling
from agentguard.evaluation.metrics.sealed import open_run
from agentguard.text import one_line

_EXIT_CODES = {Ruling.FAILED: 1, Ruling.UNDECIDED: 4}


def _allowances(
    _context: click.Context, _option: click.Parameter, gates: tuple[str, ...]
) -> dict[str, float]:
    found: dict[str, float] = {}
    for gate in gates:
        metric, equals, text = (each.strip() for each in gate.partition("="))
        try:
            allowance = float(text) if equals else 0.0
        except ValueError:
            allowance = -1.0
        if not (isfinite(allowance) and allowance >= 0):
            raise click.BadParameter(f"{gate!r} needs an allowance of 0 or more, as in macro_f1=0.02.")
        if metric in found:
            raise click.BadParameter(f"{metric!r} is given twice.")
        found[metric] = allowance
    return found


@click.command()
@click.argument("baseline", type=click.Path(path_type=Path))
@click.argument("candidate", type=click.Path(path_type=Path))
@click.option(
    "--gate",
    "allowances",
    metavar="METRIC[=ALLOWANCE]",
    multiple=True,
    callback=_allowances,
    help="Fail if the candidate is worse by more than ALLOWANCE (default 0), in the metric's unit. "
    "May be repeated.",
)
@click.option(
    "--significant", is_flag=True, help="Fail only if the whole 95% interval is past the allowance."
)
@markdown_option
@json_option
def compare(
    baseline: Path,
    candidate: Path,
    allowances: dict[str, float],
    significant: bool,
    markdown: bool,
    as_json: bool,
) -> None:
    """Give the paired differences of two sealed runs of one set, and the assets that changed.

    \b
      agentguard eval compare before after
      agentguard eval compare before after --gate macro_f1=0.02 --gate false_success

    With any gate, the candidate must also answer as many assets as the baseline.

    \b
    Exit codes:
      0  every gate passed, or there is none
      1  a gate failed
      2  bad input: another set, a broken seal, an unknown metric
      4  a gate cannot be judged: its metric is not_evaluable, or assets were blocked
    """
    refuse_two_formats(as_json=as_json, markdown=markdown)
    if significant and not allowances:
        raise click.UsageError("--significant changes how gates are judged, so it needs a --gate.")
    found = comparison.compare(open_run(baseline), open_run(candidate), allowances, significant=significant)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print_page(page(found), markdown=markdown)
    if as_json or markdown:  # that went to a file, and the log should still say why the job is red
        for gate in found.gates:
            if gate.ruling is not Ruling.PASSED:
                click.echo(one_line(str(gate)), err=True)
    if found.ruling in _EXIT_CODES:
        raise SystemExit(_EXIT_CODES[found.ruling])
