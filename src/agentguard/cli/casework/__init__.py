"""`case`: an incident as a graph. Past failures, which diagnoses find, are `cases`."""

import click

from agentguard.cli.casework import reading, writing

_COMMANDS = (
    *(writing.open_, writing.import_, writing.add, writing.link, writing.state, writing.ask),
    *(reading.list_, reading.show, reading.next_, reading.lint, reading.export),
)


@click.group(commands=_COMMANDS)
def case() -> None:
    """Work an incident as a graph: what is known and why, what is planned, and what may start.

    CASE is a case's id (inc_...), or a run's (run_...) for that run's own case. The start of an id is enough.
    On a cluster, an AgentRun's name stands for its latest session. On a laptop, show, next, lint and export
    also take the file of a saved run, with nothing running.

    For past failures and what mended them, see `cases`.
    """
