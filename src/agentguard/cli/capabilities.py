"""`capabilities`: what AgentGuard can see and stop in one agent client."""

from collections.abc import Iterable

import click

from agentguard.adapters.clients import DIALECTS, LIMITATIONS
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_wrapped
from agentguard.trace.terms import Enforcement, Lever, Signal


@click.command()
@click.argument("client", type=click.Choice(list(LIMITATIONS), case_sensitive=False), metavar="CLIENT")
@json_option
def capabilities(client: str, as_json: bool) -> None:
    """Say what AgentGuard can see and stop in an agent client, and what it does where it cannot.

    CLIENT is claude-code, codex or gemini-cli. Nothing needs to be running.
    """
    adapter, limitations = DIALECTS[client].adapter, LIMITATIONS[client]
    if as_json:
        print_json(
            {
                "client": client,
                "tested_version": limitations.tested_version,
                "enforcement": Enforcement.COOPERATIVE,
                "observes": adapter.observes,
                "controls": adapter.controls,
                "degradations": [each._asdict() for each in limitations.degradations],
                "blind_spots": limitations.blind_spots,
            }
        )
        return
    click.secho(f"{client}, as tested with {limitations.tested_version}", bold=True)
    print_wrapped("The guard is cooperative: the client asks, and is trusted to obey.", "")
    click.echo()
    print_wrapped(_listed(adapter.observes), "Sees:          ")
    print_wrapped(_listed(each for each in Signal if each not in adapter.observes), "Is not told:   ")
    print_wrapped(_listed(adapter.controls), "Can:           ")
    if lacking := _listed(each for each in Lever if each not in adapter.controls):
        print_wrapped(lacking, "Cannot:        ")
    click.secho("\nWhere the client falls short", bold=True)
    for name, instead in limitations.degradations:
        print_wrapped(instead, f"  {_listed([name]):21}")
    click.secho("\nBlind spots", bold=True)
    for spot in limitations.blind_spots:
        print_wrapped(spot, "  - ")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names).replace("_", " ")
