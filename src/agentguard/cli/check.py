"""`check`: judges calls with nothing running, and runs none of them."""

import io
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

import click
from pydantic import ValidationError

from agentguard.cli.files import MANIFEST_PATH, load
from agentguard.cli.options import json_option
from agentguard.cli.output import COLOURS, print_block, print_json, print_table
from agentguard.errors import InvalidInputError
from agentguard.guard.decide import decide
from agentguard.guard.offline import imagined_run
from agentguard.guard.policy import Policy
from agentguard.guard.policy.ruling import rule_on
from agentguard.guard.policy_files import compile_policies
from agentguard.guard.state import RunState
from agentguard.home import Home
from agentguard.shell.analysis import outline
from agentguard.shell.effects import Effect, Site
from agentguard.text import one_line, printable
from agentguard.trace.events import ToolCall
from agentguard.trace.limits import MAX_EVENT_BYTES
from agentguard.trace.validation import invalid
from agentguard.wire import parse_object

_LINE_FORM = 'Write one call a line, in UTF-8: {"tool": "bash", "arguments": {"command": "ls"}}.'


@click.command()
@click.argument("command", required=False)
@click.option(
    "--workspace",
    metavar="DIR",
    default=".",
    help="Where the calls would run. It need not exist.  [default: this folder]",
)
@click.option(
    "--policy",
    "paths",
    type=MANIFEST_PATH,
    multiple=True,
    help="Policies beside the built-in one. May be repeated.",
)
@click.option("--explain", is_flag=True, help="Also show the parse, the effects and each rule that matched.")
@json_option
def check(command: str | None, workspace: str, paths: tuple[Path, ...], explain: bool, as_json: bool) -> None:
    """Judge calls offline. Nothing is run or recorded.

    \b
    Give one shell COMMAND, in quotes: it exits 0 for allow, and 1 for hold or deny.
      agentguard check --explain 'git reset --hard'

    \b
    Or send calls on stdin, each judged alone: it exits 0, or 2 if a line was malformed.
      {"tool": "bash", "arguments": {"command": "ls"}}

    Each is judged as the first call of a run, with `~` from HOME. Only the built-in policy and --policy
    apply, and their selectors count as matching. With --json a line has `decision`, `rule` and `reason`.
    A malformed one is answered in its place, with `deny` and the rule `input:malformed`.
    """
    if command is None and sys.stdin.isatty():
        raise click.UsageError("Give a COMMAND in quotes, or send calls on stdin.")
    folder = os.path.abspath(os.path.expanduser(workspace))
    policies = [policy for _, policy in compile_policies(load(paths))]
    # A policy named here is meant to be tried, so the run carries the labels that it selects.
    labels = {k: v for each in policies for k, v in each.resource.spec.selector.match_labels.items()}
    site = Site(folder, folder, os.path.expanduser("~"), str(Home.from_environment().path))
    judge = _Judge(Policy(policies), imagined_run(site, labels=labels), explain, as_json)
    if command is not None:
        allowed = judge.report(ToolCall(tool="bash", arguments={"command": click.format_filename(command)}))
        raise click.exceptions.Exit(0 if allowed else 1)
    malformed = False
    for place, line in _lines():
        try:
            judge.report(_call(line, place))
        except InvalidInputError as error:  # it still gets its line, so that answers stay in step with calls
            malformed = True
            click.echo(f"error: {printable(str(error))}", err=True)
            if as_json:
                print_json({"decision": "deny", "rule": "input:malformed", "reason": str(error)})
    raise click.exceptions.Exit(2 if malformed else 0)


def _lines() -> Iterator[tuple[str, str]]:
    text = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
    for number in count(1):
        line = rest = text.readline(MAX_EVENT_BYTES + 1)
        if not line:
            return
        while rest and not rest.endswith("\n"):
            rest = text.readline(MAX_EVENT_BYTES)
        if line.strip():
            yield f"stdin:{number}", line


def _call(line: str, place: str) -> ToolCall:
    if len(line) > MAX_EVENT_BYTES:
        raise InvalidInputError(f"is over {MAX_EVENT_BYTES >> 20} MiB", place=place, fix="Split the call.")
    fields = parse_object(line, place, fix=_LINE_FORM)
    try:
        return ToolCall.model_validate(
            {name: fields[name] for name in ("tool", "arguments", "cwd") if name in fields}
        )
    except ValidationError as error:
        raise invalid(error, place=place) from None


@dataclass(frozen=True)
class _Judge:
    policy: Policy
    state: RunState
    explain: bool
    as_json: bool

    def report(self, call: ToolCall) -> bool:
        decision = decide(self.policy, self.state, call, ask=False).decision
        command = call.arguments.get("command")
        effects, matches = self._workings(call) if self.explain else ((), [])
        parse = outline(command) if self.explain and isinstance(command, str) else []
        extras = {"context": decision.context, "rewrite": decision.rewrite}
        if self.as_json:
            line = {"decision": decision.outcome, "rule": decision.rule, "reason": decision.reason}
            workings = {"parse": parse, "effects": [asdict(effect) for effect in effects], "matches": matches}
            print_json(line | {k: v for k, v in extras.items() if v} | (workings if self.explain else {}))
            return decision.allowed
        verdict = click.style(f"{decision.outcome:5}", fg=COLOURS[decision.outcome], bold=True)
        click.echo(f"{verdict} {one_line(str(command or f'{call.tool} {call.arguments}'), 100)}")
        for label, text in {decision.rule: decision.reason, **extras}.items():
            if label and (text or label == decision.rule):
                click.echo(f"      {label}: {one_line(str(text), 1000)}".rstrip(": "))
        if self.explain:
            _print_workings(parse, effects, matches)
        return decision.allowed

    def _workings(self, call: ToolCall) -> tuple[tuple[Effect, ...], list[dict[str, object]]]:
        ruling = rule_on(self.policy.rulebook(self.state.labels), self.state, call)
        return ruling.effects, [
            {
                "rule": match.rule.name,
                "decision": match.outcome,
                "when": match.rule.spec.when,
                "effect": match.place,
                "lifted_by": exception and exception.rule.name,
            }
            for match, exception in [*((match, None) for match in ruling.matches), *ruling.lifted]
        ]


def _print_workings(parse: list[str], effects: tuple[Effect, ...], matches: list[dict[str, object]]) -> None:
    if parse:
        click.secho("\nParse", bold=True)
        print_block("\n".join(parse))
    click.secho("\nEffects", bold=True)
    print_table(
        ["#", "kind", "program", "action", "scope", "tags", "via", "target"],
        [
            (n, e.kind, e.program, e.action, e.scope, ",".join(e.tags), ",".join(e.via), e.target)
            for n, e in enumerate(effects)
        ],
    )
    click.secho("\nRules", bold=True)
    for match in matches:
        on = "" if match["effect"] is None else f" on effect {match['effect']}"
        lifted = f", lifted by {match['lifted_by']}" if match["lifted_by"] else ""
        click.echo(f"{match['rule']}: {match['decision'] or 'matches'}{on}{lifted}")
        print_block(str(match["when"]).strip())
    if not matches:
        click.echo("None matches.")
