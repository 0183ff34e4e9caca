"""`import`: a file's runs, into the ledger."""

import click

from agentguard.adapters.reading import Batch
from agentguard.cli.batches import tracking
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.client.people import People
from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import InvalidInputError
from agentguard.home import Home


@click.command("import")
@click.argument("paths", metavar="FILE | DIR | -...", nargs=-1, required=True)
@json_option
def import_(paths: tuple[str, ...], as_json: bool) -> None:
    """Store saved runs in the ledger: redacted, hash-chained and marked as reconstructed.

    It reads what `diagnose` reads. A run that is already there is not stored again. Nothing is decided or
    executed. Exits 2 if any input was bad.
    """
    batch = Batch(paths)
    with People(Home.from_environment()) as people, tracking("Importing", len(batch)) as tracker:
        for recording in tracker.runs_in(batch):
            for warning in recording.warnings:
                tracker.tell(f"warning: {recording.source}: {warning}")
            try:
                answer = people.import_run(recording.events)
            except InvalidInputError as error:
                tracker.refuse(InvalidInputError(str(error), place=recording.source))
                continue
            run, name = answer.run, redacted(recording.name)
            with tracker.printing():
                if as_json:
                    print_json(
                        {"source": recording.source, "name": name, "id": run.id, "created": answer.created}
                    )
                else:
                    what = "imported" if answer.created else "already there"
                    click.echo(f"{run.id} {what}: {redacted(recording.source, 1000)} {name}".rstrip())
    tracker.finish()
