"""`policy test`, `policy built-in` and `exception`."""

import json
from importlib.resources import files
from pathlib import Path

import click

from agentguard.cli.backtest import backtest
from agentguard.cli.connection import connect
from agentguard.cli.files import MANIFEST_PATH, load
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.errors import InvalidInputError
from agentguard.guard.examples import try_examples
from agentguard.guard.policy_files import compile_policies, located
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.writing import as_yaml
from agentguard.text import one_line, printable


@click.group()
def policy() -> None:
    """Try policies before you apply them."""


policy.add_command(backtest)


@policy.command()
@click.argument("paths", metavar="PATH...", type=MANIFEST_PATH, nargs=-1, required=True)
@json_option
def test(paths: tuple[Path, ...], as_json: bool) -> None:
    """Type-check policies and run their examples.

    Exits 1 if an example fails, and 2 if a policy does not compile.
    """
    policies = compile_policies(load(paths))
    if not policies:
        raise InvalidInputError("There is no AgentPolicy in these files")
    results = []
    for manifest, compiled in policies:
        for trial in try_examples(compiled, [other for _, other in policies]):
            error = str(located(trial.failure, manifest)) if trial.failure else None
            call = trial.example.command or f"{trial.example.tool} {json.dumps(trial.example.arguments)}"
            results.append(error is None)
            if as_json:
                print_json({"rule": trial.rule.name, "call": call, "passed": not error, "error": error})
            else:
                mark = click.style("FAIL", fg="red") if error else click.style("ok  ", fg="green")
                click.echo(f"{mark} {trial.rule.name}: {trial.example.expect} {one_line(call, 80)}")
                if error:
                    click.echo(f"     {printable(error)}")
    if not as_json:
        untested = [rule.name for _, each in policies for rule in each.rules if not rule.spec.examples]
        if untested:
            click.echo(f"No examples: {', '.join(untested)}")
        click.echo(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    raise click.exceptions.Exit(0 if all(results) else 1)


@policy.command("built-in")
def built_in() -> None:
    """Print the built-in policy, which is always in force."""
    click.echo((files("agentguard.guard.policy") / "builtin.yaml").read_bytes(), nl=False)


@click.command()
@click.argument("decision_id", metavar="ID")
@click.option("--apply", "apply_it", is_flag=True, help="Apply it as well as printing it.")
@json_option
def exception(decision_id: str, apply_it: bool, as_json: bool) -> None:
    """Write a policy that allows what one decision stopped, and no more.

    ID is a decision's (dec_...) or a request's (req_...). The exception lifts only the rules that
    stopped the call, for the same effects in the same workspace. To let a call run just once, approve it.
    """
    with connect() as people:
        if decision_id.startswith("req_"):
            decision_id = people.hold(decision_id).decision_id
        manifest = people.exception(decision_id)
        click.echo(manifest if as_json else as_yaml(AgentPolicy.model_validate_json(manifest)).rstrip())
        if apply_it:
            click.echo(f"Applied. `{people.add_policy(json.loads(manifest))}` takes it back.", err=True)
