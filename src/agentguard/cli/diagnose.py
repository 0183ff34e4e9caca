"""`diagnose`: why runs failed, from files or from the ledger."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial

import click

from agentguard.adapters.reading import Batch
from agentguard.cli.account import print_account, print_summary
from agentguard.cli.batches import tracking
from agentguard.cli.inputs import connected, recordings_in, runs_or_files
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.diagnosis.cases.asking import Finder, once_a_signature
from agentguard.diagnosis.cases.similar import Search
from agentguard.diagnosis.result import Diagnosis
from agentguard.errors import AgentGuardError
from agentguard.home import Home
from agentguard.llm.client import Chat
from agentguard.llm.settings import Settings
from agentguard.trace.recording import Recording


@click.command()
@click.argument("targets", metavar="FILE | DIR | - | RUN...", nargs=-1, required=True)
@json_option
def diagnose(targets: tuple[str, ...], as_json: bool) -> None:
    """Say why a run failed, with evidence, or what is missing to tell.

    Files, folders and standard input (-) need nothing running, and their format is recognised by content.
    RUN is the id of a run in the ledger, or its start. One run gets a full account, and several a summary.

    Exits 0 if every input was diagnosed, whatever the verdicts, and 2 if any was bad.
    """
    diagnose_all(runs_or_files(targets), as_json)


def diagnoser(similar: Search) -> Callable[[Recording], Diagnosis]:
    """With the language model of the environment, if it names one."""
    from agentguard.diagnosis import graph  # a second of imports, which --help need not wait for

    settings = Settings.from_environment()
    chat = Chat(settings) if settings else None

    def diagnosed(recording: Recording) -> Diagnosis:
        try:
            return graph.diagnose(recording, chat, similar=similar)
        except Exception as error:  # its message may quote the run, unredacted
            problem = f"could not be diagnosed, through a fault of AgentGuard's ({type(error).__name__})"
            raise AgentGuardError(problem, place=recording.source) from None

    return diagnosed


def diagnose_all(inputs: Sequence[Batch | str], as_json: bool) -> None:
    """Text names a run in the ledger."""
    diagnoses: list[Diagnosis] = []
    count = sum(1 if isinstance(each, str) else len(each) for each in inputs)
    with ExitStack() as stack, tracking("Diagnosing", count) as tracker:
        people, tell_once = cache(partial(connected, stack)), cache(tracker.tell)
        running = (
            any(isinstance(each, str) for each in inputs) or Home.from_environment().people_socket.exists()
        )
        finder = Finder(people if running else None)
        diagnosed = diagnoser(finder if as_json else once_a_signature(finder))
        for recording in recordings_in(inputs, people, tracker):
            try:
                diagnosis = diagnosed(recording)
            except AgentGuardError as error:
                tracker.refuse(error)
                continue
            for warning in diagnosis.warnings:
                tracker.tell(f"warning: {diagnosis.source}: {warning}")
            for lack in diagnosis.similar.lacking:
                tell_once(f"note: {lack}")
            if as_json:
                with tracker.printing():
                    print_json(diagnosis.model_dump(mode="json"))
            else:
                diagnoses.append(diagnosis)
    if len(diagnoses) == 1:
        print_account(diagnoses[0])
    elif diagnoses:
        print_summary(diagnoses)
    tracker.finish()
