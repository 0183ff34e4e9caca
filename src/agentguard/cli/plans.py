"""`plan`: propose, read, follow, cancel and undo recovery plans."""

import json
import time

import click

from agentguard.cli.connection import connect
from agentguard.cli.options import json_option, limit_option
from agentguard.cli.output import print_json, print_table, span
from agentguard.cli.plan_views import print_frontier, print_plan, transition_line
from agentguard.cli.stored_runs import run_named
from agentguard.client.people import BasePeople
from agentguard.errors import ConflictError, UnavailableError
from agentguard.plans.record import Phase, Plan
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.resources.writing import as_yaml

_POLL_SECONDS = 0.25
_LONGEST_POLL_SECONDS = 2
_WELL_ENDED = (Phase.VERIFIED, Phase.COMPLETED, Phase.UNDONE)

plan_argument = click.argument("reference", metavar="PLAN")
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Stop waiting after so long, with exit code 3. The plan goes on.",
)


@click.group()
def plan() -> None:
    """Propose, read, follow and undo recovery plans.

    PLAN is a plan's name, the start of its id, or the id of a run whose latest plan is meant. To write a
    plan yourself, apply a RecoveryPlan.
    """


@plan.command()
@click.argument("run")
@timeout_option
@json_option
def propose(run: str, timeout: float | None, as_json: bool) -> None:
    """Diagnose a run, bisect it if it can be, and propose a plan.

    It returns when the plan waits for a person, or has ended. It exits 1 if the run was escalated.
    """
    with connect() as people:
        asked = people.propose_plan(run_named(people, run))
        found = _follow(people, asked, timeout, also=Phase.AWAITING_APPROVAL)
        _print(people, found, as_json)
    if found.phase not in (*_WELL_ENDED, Phase.AWAITING_APPROVAL):
        raise click.exceptions.Exit(1)


@plan.command("list")
@click.argument("run", required=False)
@limit_option
@json_option
def list_(run: str | None, limit: int, as_json: bool) -> None:
    """List plans, the newest first."""
    with connect() as people:
        plans = list(people.plans(run_named(people, run) if run else "", limit))
    if as_json:
        for each in plans:
            print_json(each.model_dump(mode="json"))
    elif plans:
        rows = [
            (it.id, "" if it.proposed else it.name, it.run_id, it.phase, span(it.created), it.detail)
            for it in plans
        ]
        print_table(["plan", "name", "run", "phase", "age", "detail"], rows)
    else:
        click.echo(f"There is no plan{people.where}. Try `{people.spelled('plan propose RUN')}`.", err=True)


@plan.command()
@plan_argument
@click.option("-o", "--output", type=click.Choice(["yaml"]), help="Print a RecoveryPlan, to edit and apply.")
@json_option
def show(reference: str, output: str | None, as_json: bool) -> None:
    """Show a plan: its steps, risk, evidence and diff, and what became of it."""
    with connect() as people:
        found = people.plan(click.format_filename(reference))
        if not output:
            _print(people, found, as_json)
        elif found.spec:
            click.echo(as_yaml(RecoveryPlan(spec=found.spec)), nl=False)
        else:
            raise ConflictError(f"{found.id} has no steps", fix=found.detail)


@plan.command("next")
@plan_argument
@json_option
def next_(reference: str, as_json: bool) -> None:
    """Show which steps are ready, running, blocked, completed or failed."""
    with connect() as people:
        frontier = json.loads(people.frontier(click.format_filename(reference)))
    (print_json if as_json else print_frontier)(frontier)


@plan.command()
@plan_argument
@timeout_option
@json_option
def wait(reference: str, timeout: float | None, as_json: bool) -> None:
    """Follow a plan to its end.

    It exits 0 only if the plan is verified, completed or undone.
    """
    with connect() as people:
        found = _follow(people, people.plan(click.format_filename(reference)), timeout)
        if found.failed_to_apply:
            click.echo(
                "If the workspace was edited, take the edit back, or resume the agent's session and close "
                f"it, which takes a snapshot. Then try `{people.spelled(f'plan propose {found.run_id}')}`.",
                err=True,
            )
        _end(found, _WELL_ENDED, as_json)


@plan.command()
@plan_argument
@timeout_option
@json_option
def cancel(reference: str, timeout: float | None, as_json: bool) -> None:
    """Start no more steps of a plan, and take back what it has done."""
    with connect() as people:
        asked = people.cancel_plan(click.format_filename(reference))
        _end(_follow(people, asked, timeout, seen=len(asked.transitions)), (Phase.CANCELLED,), as_json)


@plan.command()
@plan_argument
@timeout_option
@json_option
def undo(reference: str, timeout: float | None, as_json: bool) -> None:
    """Make the workspace what it was before a plan was applied.

    If it has changed since, nothing is touched and the exit code is 1.
    """
    with connect() as people:
        asked = people.undo_plan(click.format_filename(reference))
        _end(_follow(people, asked, timeout, seen=len(asked.transitions)), (Phase.UNDONE,), as_json)


def _follow(
    people: BasePeople, plan: Plan, timeout: float | None, *, seen: int = 0, also: Phase | None = None
) -> Plan:
    """Tells of each transition after the first `seen`, until one leaves the plan ended, or `also`."""
    started, told, pause = time.monotonic(), seen, _POLL_SECONDS
    while True:
        for each in plan.transitions[told:]:
            click.echo(transition_line(each), err=True)
            told, pause = told + 1, _POLL_SECONDS
        if told > seen and (plan.phase.ended or plan.phase is also):
            return plan
        if timeout is not None and time.monotonic() - started >= timeout:
            raise UnavailableError(
                f"{plan.id} is still {plan.phase} after {timeout:g} seconds",
                fix=f"It goes on: see `{people.spelled(f'plan wait {plan.id}')}`.",
            )
        if told == seen and pause < _LONGEST_POLL_SECONDS <= 1.2 * pause:
            click.echo(f"{plan.id} waits for a worker.", err=True)
        time.sleep(pause)
        pause = min(1.2 * pause, _LONGEST_POLL_SECONDS)
        plan = people.plan(plan.id)


def _end(plan: Plan, wanted: tuple[Phase, ...], as_json: bool) -> None:
    if as_json:
        print_json(plan.model_dump(mode="json"))
    else:
        click.echo(f"{plan.id} is {plan.phase}.")
    if plan.phase not in wanted:
        raise click.exceptions.Exit(1)


def _print(people: BasePeople, plan: Plan, as_json: bool) -> None:
    if as_json:
        print_json(plan.model_dump(mode="json"))
        return
    click.echo(f"{click.style(plan.id, bold=True)}  {plan.phase}, made {span(plan.created)} ago")
    print_plan(plan)
    if plan.phase is Phase.AWAITING_APPROVAL:
        approve, deny = (people.spelled(f"{verb} {plan.request_id}") for verb in ("approve", "deny"))
        click.echo(f"Answer with `{approve}` or `{deny}`.", err=True)
