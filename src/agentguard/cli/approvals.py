"""`approvals`, `approve` and `deny`."""

import json
import sys
from collections.abc import Callable
from datetime import UTC

import click

from agentguard.cli.connection import connect
from agentguard.cli.options import json_option, yes_option
from agentguard.cli.output import print_block, print_json, span
from agentguard.cli.plan_views import print_plan
from agentguard.client.people import BasePeople
from agentguard.text import one_line
from agentguard.v1.people_pb2 import Hold
from agentguard.wire import to_fields


@click.command()
@click.option("--all", "settled_too", is_flag=True, help="Also approved, used, denied and expired requests.")
@json_option
def approvals(settled_too: bool, as_json: bool) -> None:
    """Show the calls and recovery plans that wait for a person: what would run, and why."""
    with connect() as people:
        holds = list(people.holds(settled_too=settled_too))
        for hold in holds:
            (_print_fields if as_json else _show)(people, hold)
    if not as_json:
        answer = f"Answer with `{people.spelled('approve ID')}` or `{people.spelled('deny ID')}`."
        click.echo(answer if holds else f"No call is waiting{people.where}.", err=True)


def _verdict_command(function: Callable[..., None]) -> click.Command:
    for decorator in (
        json_option,
        yes_option,
        click.option("--reason", default="", help="Recorded, and told to the agent."),
        click.argument("request_id", metavar="ID"),
    ):
        function = decorator(function)
    return click.command()(function)


@_verdict_command
def approve(request_id: str, reason: str, yes: bool, as_json: bool) -> None:
    """Let a held call, a recovery plan or a case's step run, once. The start of an ID is enough.

    This runs nothing itself: the agent's waiting call, or the same call made again, passes. A plan is
    carried out by the worker: follow it with `plan wait`.
    """
    _answer(request_id, approve=True, reason=reason, yes=yes, as_json=as_json)


@_verdict_command
def deny(request_id: str, reason: str, yes: bool, as_json: bool) -> None:
    """Refuse a held call, a recovery plan or a case's step. The start of an ID is enough."""
    _answer(request_id, approve=False, reason=reason, yes=yes, as_json=as_json)


def _answer(request_id: str, *, approve: bool, reason: str, yes: bool, as_json: bool) -> None:
    with connect() as people:
        hold = people.hold(click.format_filename(request_id))
        if not as_json and to_fields(hold)["state"] == "pending":
            _show(people, hold)
            if not yes and sys.stdin.isatty() and sys.stdout.isatty():
                click.confirm("Let it run, once?" if approve else "Refuse it?", abort=True)
        hold = people.give_verdict(hold, approve=approve, reason=click.format_filename(reason))
    if as_json:
        print_json(to_fields(hold, defaults=True))
    elif approve and hold.plan_id:
        click.echo(
            f"Approved {hold.id}. Follow the plan with `{people.spelled(f'plan wait {hold.plan_id}')}`."
        )
    elif approve and hold.case_id:
        click.echo(f"Approved {hold.id}: the step may start within {span(hold.expires.ToDatetime(UTC))}.")
    elif approve:
        click.echo(f"Approved {hold.id}: the call passes once, within {span(hold.expires.ToDatetime(UTC))}.")
    else:
        click.echo(f"Denied {hold.id}.")


def _print_fields(people: BasePeople, hold: Hold) -> None:
    plan = {"plan": people.plan_asked_about(hold).model_dump(mode="json")} if hold.plan_id else {}
    print_json(to_fields(hold, defaults=True) | plan)


def _show(people: BasePeople, hold: Hold) -> None:
    fields, on_cluster = to_fields(hold), people.namespace is not None
    status = f"{fields['state']}, asked {span(fields['created'])} ago"
    if fields["state"] in ("pending", "approved"):
        status += f", expires in {span(fields['expires'])}"
    click.echo(f"{click.style(hold.id, bold=True)}  {status}")
    if hold.plan_id:
        click.echo(f"  {'plan':9}{hold.plan_id} {hold.namespace if on_cluster else ''}".rstrip())
        print_plan(people.plan_asked_about(hold))
        click.echo()
        return
    lines = {
        "case": hold.case_id,
        "run": f"{hold.run_id} {hold.namespace + '/' if on_cluster else ''}{hold.run_name}",
        "held by": ", ".join(hold.rules),
        "why": hold.reason,
        "answered": hold.decided_by and f"by {hold.decided_by}. {hold.verdict_reason}",
        "folder": hold.cwd,
        "tool": hold.tool,
    }
    for label, text in lines.items():
        if text:
            click.echo(f"  {label:9}{one_line(text, 5000)}")
    for name, value in fields["arguments"].items():
        click.echo(f"  {one_line(name)}")
        print_block(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), indent="    ")
    click.echo()
