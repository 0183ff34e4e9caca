"""The `agentguard` command. Each subcommand's module is imported only when it runs."""

import os

import click

from agentguard import __version__
from agentguard.cli.group import EPILOG, SETTINGS, LazyGroup

COMMANDS = {
    "Run it": {
        "demo": ("demo:demo", "Watch a scripted agent meet the guard, in a throwaway folder."),
        "up": ("stack:up", "Start the gateway, the sidecar and a private Postgres."),
        "down": ("stack:down", "Stop them."),
        "status": ("stack:status", "Say whether they answer."),
        "doctor": ("stack:doctor", "Find what is wrong with the set-up, and say how to mend it."),
        "console": ("console:console", "Open the web console: the inbox, runs, cases and policies."),
        "hooks": ("hooks:hooks", "Connect Claude Code, Codex or Gemini CLI, and check that it is guarded."),
        "mcp": ("mcp:mcp", "Stand in front of an MCP server, and decide each tool call."),
        "capabilities": ("capabilities:capabilities", "Say what can be seen and stopped in an agent client."),
        "otlp": ("otlp:otlp", "Receive an agent's OpenTelemetry spans, and print its settings."),
    },
    "Answer held calls and plans": {
        "approvals": ("approvals:approvals", "Show the calls and plans that wait for a person."),
        "approve": ("approvals:approve", "Let a held call or a plan run, once."),
        "deny": ("approvals:deny", "Refuse a held call or a plan."),
    },
    "See what happened": {
        "runs": ("runs:runs", "List, show, diff, check out, export, verify and continue runs."),
        "diagnose": ("diagnose:diagnose", "Say why a run failed, from a file or from the ledger."),
        "report": ("report:report", "Write a run or a case as one page that opens offline."),
        "bisect": ("bisect:bisect", "Find the call that broke a run's check, by experiment."),
        "replay": ("replay:replay", "Rebuild a run's decisions, repeat its calls, or rehearse a fault."),
        "case": ("casework:case", "Work an incident as a graph: evidence, claims, steps and approvals."),
        "cases": ("cases:cases", "Confirm, search, export and import past failures."),
        "import": ("importing:import_", "Store a saved run in the ledger."),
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
        "eval": ("evaluation:eval_", "Freeze labelled runs, evaluate them once, and check the result."),
        "export": ("export:export", "Write training data from recorded runs."),
    },
    "Set policy": {
        "check": ("check:check", "Judge calls offline, and explain why."),
        "policy": ("policy:policy", "Test and backtest policies, and show the built-in one."),
        "exception": ("policy:exception", "Write a narrow exception from a decision's id."),
        "apply": ("resources:apply", "Create or update policies and runs, or submit a plan, from YAML."),
        "get": ("resources:get", "Show applied policies and runs."),
        "delete": ("resources:delete", "Remove an applied policy or run."),
    },
}


@click.group(
    cls=LazyGroup,
    sections=COMMANDS,
    context_settings=SETTINGS,
    epilog=f"{EPILOG} State lives in AGENTGUARD_HOME (default ~/.agentguard).",
)
@click.version_option(__version__, prog_name="agentguard")
def main() -> None:
    """Admission control for AI agents: decide, record and hold their tool calls."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC's core would log over our own messages
