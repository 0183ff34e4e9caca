"""The `kubectl-agentguard` command, which kubectl runs as `kubectl agentguard`."""

import sys

import click

from agentguard import __version__
from agentguard.cli.group import EPILOG, SETTINGS, LazyGroup
from agentguard.cli.kubectl.flags import Flags, options, taking_flags, with_values

NAME = "kubectl agentguard"
COMMANDS = {
    "Answer held calls and plans": {
        "console": ("kubectl.console:console", "Open the web console, under your own roles."),
        "approvals": ("approvals:approvals", "Show the calls and plans that wait for a person."),
        "approve": ("approvals:approve", "Let a held call or a plan run, once."),
        "deny": ("approvals:deny", "Refuse a held call or a plan."),
    },
    "See what happened": {
        "events": ("kubectl.events:events", "Show or follow an AgentRun's calls, decisions and drift."),
        "runs": ("runs:runs", "List, show, diff, check out, export, verify and continue runs."),
        "diagnose": ("kubectl.diagnose:diagnose", "Say why a run failed, with evidence."),
        "report": ("report:report", "Write a run or a case as one page that opens offline."),
        "bisect": ("bisect:bisect", "Find the call that broke a run's check, by experiment."),
        "replay": ("replay:replay", "Rebuild a run's decisions, repeat its calls, or rehearse a fault."),
        "case": ("casework:case", "Work an incident as a graph: evidence, claims, steps and approvals."),
        "cases": ("cases:cases", "Confirm, search, export and import past failures."),
    },
    "Investigate": {
        "ask": ("ask:ask", "Answer a question from runbooks, code and past runs, with its sources."),
        "investigations": ("investigations:investigations", "List, inspect, continue and cancel questions."),
        "kb": ("knowledge:kb", "Add, search and remove the documents that answers come from."),
        "skills": ("skills:skills", "List, check and test the investigator's skills, and list its tools."),
        "memory": ("memory:memory", "Import, recall and forget what the investigator remembers."),
    },
    "Recover": {
        "plan": ("plans:plan", "Propose, read, follow and undo recovery plans."),
    },
    "Measure": {
        "eval": ("kubectl.evaluation:eval_", "Push frozen sets, and fetch sealed runs."),
        "export": ("kubectl.export:export", "Write training data from recorded runs."),
    },
    "Set policy": {
        "policy": ("kubectl.policy:policy", "Backtest a policy on past runs."),
        "exception": ("policy:exception", "Write a narrow exception from a decision's id."),
    },
}


class _Plugin(LazyGroup):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, cmd_name)
        return command and taking_flags(command)


@click.group(
    cls=_Plugin,
    sections=COMMANDS,
    params=options(),
    context_settings=SETTINGS,
    epilog="kubectl's other flags for the connection work too, such as --as, --token, --server and "
    f"--request-timeout. {EPILOG}",
)
@click.version_option(__version__, prog_name=NAME)
@click.pass_context
def plugin(ctx: click.Context) -> None:
    """Answer agents' held calls and read their ledger, as far as your roles on the cluster allow."""
    from agentguard.cli.connection import CONNECT
    from agentguard.client.cluster.kubectl import Kubectl
    from agentguard.client.cluster.people import ClusterPeople

    def connect() -> ClusterPeople:
        flags = Flags.of(ctx)
        kubectl = Kubectl(flags.passed_on)
        return ClusterPeople(kubectl, flags.chosen_namespace(kubectl.default_namespace))

    ctx.meta[CONNECT] = connect


def main() -> None:
    plugin(with_values(sys.argv[1:]), prog_name=NAME)
