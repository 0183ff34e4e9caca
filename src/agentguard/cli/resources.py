"""`apply`, `get` and `delete`: the laptop's kubectl."""

import json
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path

import click

from agentguard.cli.files import MANIFEST_PATH, load, load_with_plans
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table, span
from agentguard.client.people import People
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.guard.drift.constraints import unread_constraints
from agentguard.guard.examples import require_examples
from agentguard.guard.policy_files import compile_policies, pointing_into
from agentguard.home import Home
from agentguard.plans.form import check_form
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.manifests import KINDS, check_applicable
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.resources.writing import as_yaml
from agentguard.v1.people_pb2 import Resource
from agentguard.wire import to_fields

_SPELLINGS = {
    spelling: kind
    for kind, nouns in {"AgentPolicy": ("policy", "policies"), "AgentRun": ("run", "runs")}.items()
    for noun in nouns
    for spelling in (noun, f"agent{noun}")
}


@click.command()
@click.option(
    "-f",
    "--filename",
    "paths",
    type=MANIFEST_PATH,
    multiple=True,
    required=True,
    help="A file, a folder or `-`. May be repeated.",
)
@json_option
def apply(paths: tuple[Path, ...], as_json: bool) -> None:
    """Create or update AgentPolicies and AgentRuns, and submit RecoveryPlans.

    Policies and runs are all applied, or none. A policy must compile and pass its examples; if it does not,
    its last good revision stays in force. Plans are submitted after them: see `agentguard plan`.
    """
    try:
        manifests, plans = load_with_plans(paths)
        for plan in plans:
            check_form(plan)
        check_applicable([manifest.resource for manifest in manifests])
        policies = compile_policies(manifests)
        for manifest, policy in policies:  # the gateway does this too, but cannot name the line
            with pointing_into(manifest):
                require_examples(policy, [other for _, other in policies])
        with People(Home.from_environment()) as people:
            applied = people.apply(json.dumps(manifest.resource.as_manifest()) for manifest in manifests)
    except InvalidInputError as error:
        raise InvalidInputError(
            f"{error}\nNothing was applied. Any policy's last good revision stays in force."
        ) from None
    _report(applied, as_json)
    for manifest in manifests:
        if isinstance(manifest.resource, AgentRun):
            for warning in unread_constraints(manifest.resource.spec.terms):
                click.echo(f"warning: {warning}", err=True)
    for plan in plans:
        _submit(plan.resource, as_json)


def _submit(resource: RecoveryPlan, as_json: bool) -> None:
    with People(Home.from_environment()) as people:
        plan, created = people.submit_plan(resource.as_manifest())
    change = "created" if created else "unchanged"
    if as_json:
        print_json({"kind": resource.kind, "name": plan.name, "uid": plan.id, "change": change})
    else:
        click.echo(f"recoveryplan/{plan.name} {change}")
        click.echo(f"Follow it with `agentguard plan wait {plan.name}`.", err=True)


@click.command()
@click.argument("kind", required=False)
@click.argument("name", required=False)
@click.option("-o", "--output", type=click.Choice(["yaml"]), help="Print manifests that `apply` takes back.")
@json_option
def get(kind: str | None, name: str | None, output: str | None, as_json: bool) -> None:
    """Show applied resources. KIND is `policy` or `run`.

    For what agents have done, see `agentguard runs list`.
    """
    kind, name = _kind_and_name(kind, name) if kind else ("", None)
    with People(Home.from_environment()) as people:
        found = [resource for resource in people.resources(kind) if name in (None, resource.name)]
    if name and not found:
        raise NotFoundError(f"There is no {kind} named {name}", fix="See `agentguard get`.")
    if as_json:
        for resource in found:
            print_json(to_fields(resource))
    elif output:
        manifests = (KINDS[each.kind].model_validate_json(each.manifest_json) for each in found)
        click.echo("---\n".join(map(as_yaml, manifests)), nl=False)
    elif found:
        rows = [(r.kind, r.name, r.generation, f"{span(r.updated.ToDatetime(UTC))} ago") for r in found]
        print_table(["kind", "name", "generation", "changed"], rows)
    else:
        click.echo("Nothing is applied. The built-in policy is always in force.", err=True)


@click.command()
@click.argument("kind", required=False)
@click.argument("name", required=False)
@click.option(
    "-f",
    "--filename",
    "paths",
    type=MANIFEST_PATH,
    multiple=True,
    help="Delete what these hold. May be repeated.",
)
@json_option
def delete(kind: str | None, name: str | None, paths: tuple[Path, ...], as_json: bool) -> None:
    """Remove an applied resource. KIND is `policy` or `run`.

    What the ledger has recorded stays.
    """
    targets: list[tuple[str, str]] = [
        (manifest.resource.kind, manifest.resource.name) for manifest in load(paths)
    ]
    kind, name = _kind_and_name(kind, name) if kind else ("", None)
    if bool(name) == bool(targets):
        raise click.UsageError("Give either KIND and NAME, or -f.")
    with People(Home.from_environment()) as people:
        _report((people.delete(*target) for target in targets or [(kind, name or "")]), as_json)


def _kind_and_name(kind: str, name: str | None) -> tuple[str, str | None]:
    kind, _, after_slash = kind.partition("/")
    if kind.lower() not in _SPELLINGS:
        raise InvalidInputError(f"There is no kind {kind}", fix="Use `policy` or `run`.")
    return _SPELLINGS[kind.lower()], name or after_slash or None


def _report(resources: Iterable[Resource], as_json: bool) -> None:
    for resource in resources:
        if as_json:
            print_json(to_fields(resource))
        else:
            click.echo(f"{resource.kind.lower()}/{resource.name} {resource.change or 'deleted'}")
