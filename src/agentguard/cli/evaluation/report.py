"""`eval report`."""

from pathlib import Path

import click

from agentguard.cli.evaluation.pages import markdown_option, print_page, refuse_two_formats
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.evaluation.metrics import compute
from agentguard.evaluation.metrics.report import page
from agentguard.evaluation.metrics.sealed import open_run


@click.command()
@click.argument("run", metavar="DIR", type=click.Path(path_type=Path))
@markdown_option
@json_option
def report(run: Path, markdown: bool, as_json: bool) -> None:
    """Show the metrics of the sealed run in DIR.

    It checks the seal, and works the figures out from the raw predictions. Each has its numerator,
    denominator and 95% interval, or is `not_evaluable`. `eval adjudicate` checks them with other code.

    Exits 2 if RUN is no sealed run, or its seal is broken.
    """
    refuse_two_formats(as_json=as_json, markdown=markdown)
    sealed = open_run(run)
    if as_json:
        print_json(compute(sealed.trials).model_dump(mode="json"))
    else:
        print_page(page(sealed.trials, sealed.record, sealed.profile, sealed.caveats), markdown=markdown)
