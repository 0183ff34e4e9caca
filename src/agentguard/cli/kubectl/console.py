"""`console` on a cluster: the page is served on this machine, and acts with the caller's kubeconfig."""

import click

from agentguard.cli.console import serve_to, serving_options
from agentguard.cli.kubectl.flags import Flags
from agentguard.client.cluster.kubectl import Kubectl
from agentguard.client.cluster.proxy import proxied
from agentguard.console.caller import Visitor
from agentguard.console.cluster.connections import connections
from agentguard.console.settings import Settings


@click.command()
@serving_options
@click.pass_context
def console(ctx: click.Context, port: int | None, no_browser: bool, as_json: bool) -> None:
    """Open the web console: the inbox, runs, cases, policies and evaluations.

    It serves this machine alone, until Ctrl-C, and may do what your roles allow. The link holds a token, and
    whoever has that may approve in your name. With --json it prints `url`, `address` and `token`, and opens
    no browser.
    """
    flags = Flags.of(ctx)
    kubectl = Kubectl(flags.passed_on)
    name = kubectl.whoami()["username"]  # while a login program can still use the terminal
    with proxied(flags.passed_on) as api:
        connect = connections(api, flags.chosen_namespace(kubectl.default_namespace))
        connect(None).require_install()
        serve_to(Visitor(name, connect), Settings(), port=port, no_browser=no_browser, as_json=as_json)
