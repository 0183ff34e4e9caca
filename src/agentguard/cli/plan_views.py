"""A recovery plan, as lines for a person."""

import json
from typing import Any

import click

from agentguard.cli.output import print_block, print_wrapped
from agentguard.plans.record import Phase, Plan, StepState, Transition
from agentguard.plans.registry import REGISTRY
from agentguard.resources.recovery_plan import PlanStep
from agentguard.text import one_line

_LAST_LINES = 12


def print_plan(plan: Plan) -> None:
    """All that a verdict covers is shown whole."""
    review = plan.review
    _field("run", f"{plan.run_id} {plan.run_name}")
    _field(
        "from",
        f"its diagnosis{plan.author and f', at the request of {plan.author}'}"
        if plan.proposed
        else plan.author,
    )
    if plan.phase is not Phase.AWAITING_APPROVAL:
        _field("outcome" if plan.phase.ended else "now", plan.detail)
    _field("why", plan.spec.reason if plan.spec else "")
    _field("evidence", *plan.evidence)
    if review:
        _field("risk", f"{review.risk}, {review.grade}", *review.reasons)
        _field("check", review.check or "The run declares none, so nothing can verify this plan.")
    _field("approved", f"by {plan.approved.by}" if plan.approved else "")
    if plan.spec:
        click.echo("  steps")
        for step in plan.spec.in_order:
            _print_step(plan, step)
    if plan.verification and plan.verification.tampering:
        _field("tampered", *plan.verification.tampering)
    if review:
        if review.diff:
            click.echo("  diff")
            print_block(review.diff.removesuffix("\n"), indent="    ")
        else:
            _field("changes", *review.changed)
        _field("no diff", review.unforeseen)
        if plan.phase is Phase.AWAITING_APPROVAL and not (review.changed or review.unforeseen):
            _field("changes", "No file would change.")


def print_frontier(frontier: dict[str, Any]) -> None:
    click.echo(f"{click.style(frontier['plan_id'], bold=True)}  {frontier['phase']}")
    width = max((len(step["name"]) for step in frontier["steps"]), default=0)
    for step in frontier["steps"]:
        click.echo(f"  {step['state']:10} {step['name']:{width}}  {one_line(step['capability'])}")
        for blocker in step["blocked_by"]:
            print_wrapped(f"{blocker['gate']}: {blocker['why']}", " " * 13)
        for name, value in step["context"].items():
            print_wrapped(f"{name}: {_text(value)}", " " * 13)
        if step["detail"]:
            print_wrapped(step["detail"], " " * 13)


def transition_line(transition: Transition) -> str:
    what = click.style(f"{transition.step} {transition.state}".strip(), bold=True)
    return f"{transition.time.astimezone():%H:%M:%S}  {what}  {one_line(transition.detail, 600)}".rstrip()


def _print_step(plan: Plan, step: PlanStep) -> None:
    record, capability = plan.step(step.name), REGISTRY.get(step.capability)
    state = f"  [{record.state}]" if record else ""
    summary = capability.summary if capability else "It is not registered."
    click.echo(f"    {click.style(step.name, bold=True)}: {one_line(step.capability)}. {summary}{state}")
    shown = dict(step.parameters)
    if plan.review and step.name in plan.review.commands:
        shown["runs"] = plan.review.commands[step.name]
    shown |= {
        name: ", ".join(each) for name, each in (("targets", step.targets), ("after", step.after)) if each
    }
    for name, value in shown.items():
        if "\n" in (text := _text(value)) or len(text) > 90:
            click.echo(f"      {one_line(name)}")
            print_block(text, indent="        ")
        else:
            click.echo(f"      {one_line(name)}: {one_line(text)}")
    if record:
        for text in filter(None, [record.detail, record.compensation]):
            print_wrapped(text, "      ", dim=True)
        if record.state is not StepState.COMPLETED and record.attempts and record.attempts[-1].output:
            print_block("\n".join(record.attempts[-1].output.splitlines()[-_LAST_LINES:]), indent="      ")


def _field(label: str, *lines: str) -> None:
    for number, line in enumerate(filter(None, lines)):
        print_wrapped(line, f"  {'' if number else label:9}", width=5000)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
