"""A case's graph, for a terminal."""

from collections import Counter, defaultdict

import click

from agentguard.casegraph.brief import in_brief
from agentguard.casegraph.entries import LONGEST_TITLE
from agentguard.casegraph.graph import Edge, Graph, Layer, Node, Relation, Voice
from agentguard.cli.output import print_block, print_wrapped
from agentguard.plans.tasks import Gate, State
from agentguard.text import one_line


def print_overview(graph: Graph, *, everything: bool) -> None:
    click.echo(f"{click.style(graph.id, bold=True)}  {graph.capture}  {one_line(graph.title)}")
    shown = graph.nodes if everything else in_brief(graph)
    ids, leaving = {each.id for each in shown}, defaultdict(list)
    for edge in graph.edges:
        implied = edge.relation is Relation.CONTAINS and edge.basis != "entry.edge"
        if edge.target in ids and not implied:
            leaving[edge.source].append(edge)
    for layer in Layer:
        nodes = sorted((each for each in shown if each.layer is layer), key=_as_recorded)
        if nodes:
            click.secho(f"\n{layer.capitalize()}", bold=True)
        for node in nodes:
            standing = ", ".join(filter(None, [node.type, node.status, f"by {_whose(node)}"]))
            click.echo(f"  {click.style(one_line(node.id, 1000), bold=True)}  {one_line(standing)}")
            print_block(one_line(node.title, LONGEST_TITLE), indent="    ")
            for edge in leaving[node.id]:
                click.secho(f"    {_onward(edge)}", dim=True)
    if graph.frontier:
        counts = Counter(each.state for each in graph.frontier)
        click.echo(f"\nSteps: {', '.join(f'{count} {state}' for state, count in counts.items())}.")
    if hidden := len(graph.nodes) - len(shown):
        click.echo(f"Nodes that only --all shows: {hidden:,}.")


def print_node(graph: Graph, node: Node) -> None:
    click.echo(
        f"{click.style(one_line(node.id, 1000), bold=True)}  {node.type}  {one_line(node.status)}".rstrip()
    )
    record = node.record
    lines = {
        "title": node.title,
        "by": _whose(node),
        "capture": node.capture,
        "record": f"{record.kind} {record.seq or ''} of {record.of}",
        "source": record.source,
        "targets": ", ".join(node.targets),
        **node.facts,
    }
    for label, text in lines.items():
        if text:
            print_wrapped(text, f"  {one_line(label):10} ")
    if node.text:
        print_block(node.text)
    for edge in graph.edges:
        if node.id in (edge.source, edge.target):
            click.echo(f"  {one_line(edge.source, 1000)} {_onward(edge)}")


def print_frontier(graph: Graph) -> None:
    by_state = defaultdict(list)
    for standing in graph.frontier:
        by_state[standing.state].append(standing)
    for state in sorted(by_state, key=list(State).index):
        for standing in by_state[state]:
            node = graph.by_id[standing.node]
            click.echo(f"{state:10}{click.style(one_line(node.id, 1000), bold=True)}  {one_line(node.title)}")
            for blocker in standing.blocked_by:
                print_wrapped(blocker.why, f"{'':10}{blocker.gate}: ")
                if blocker.gate is Gate.APPROVAL and node.record.kind == "entry":
                    click.echo(f"{'':20}Get its request with `case ask {graph.id} {node.id}`.")


def _as_recorded(node: Node) -> tuple[bool, str, int, str]:
    return node.record.kind != "entry", node.record.of, node.record.seq, node.id


def _whose(node: Node) -> str:
    return (node.voice is Voice.PERSON and node.author) or node.voice


def _onward(edge: Edge) -> str:
    whose = ", says the agent" if edge.voice is Voice.AGENT else ""
    return f"{edge.relation.replace('_', ' ')} {one_line(edge.target, 1000)}{whose}"
