"""`export training` on a cluster. As with `diagnose`, a target is never a file."""

from typing import Any

import click

from agentguard.cli.export import export_all, options


@click.group()
def export() -> None:
    """Write recorded runs in a form that other tools read."""


@export.command()
@click.argument("targets", metavar="[RUN]...", nargs=-1)
@options
def training(targets: tuple[str, ...], **given: Any) -> None:
    """Write trajectories, next-call samples, preference pairs and cited answers for TRL, with a data card.

    RUN is an AgentRun's name, or one session's id. With none, every run of the namespace is read under your
    roles, and scored on this machine. So are its investigations, if you may ask. The output is redacted, and
    leaves out synthetic runs and frozen test data. No model is asked, and none is trained.

    Exits 0 once the folder is written, 1 if nothing is left to export, and 2 on bad input. Unless it exits 0,
    it writes nothing.
    """
    names = [click.format_filename(each).removeprefix("agentrun/") for each in targets]
    export_all([(each, each) for each in names], **given)
