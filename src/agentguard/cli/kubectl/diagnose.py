"""`diagnose` on a cluster. It takes no files, so a folder's name can never shadow an AgentRun's."""

import click

from agentguard.cli.diagnose import diagnose_all
from agentguard.cli.options import json_option


@click.command()
@click.argument("targets", metavar="RUN...", nargs=-1, required=True)
@json_option
def diagnose(targets: tuple[str, ...], as_json: bool) -> None:
    """Say why a run failed, with evidence, or what is missing to tell.

    RUN is an AgentRun's name, or one session's id (run_..., or its start). The events are read under your
    roles, and diagnosed on this machine.
    """
    diagnose_all([click.format_filename(each).removeprefix("agentrun/") for each in targets], as_json)
