"""A graph as one page with no script, in which each edge is a link."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from typing import Final
from urllib.parse import quote

from agentguard.casegraph.graph import Conclusion, Edge, Graph, Layer, Node, NodeType
from agentguard.text import printable

_POLICY: Final = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_STYLE: Final = """
:root{color-scheme:light dark;--line:#8884;--dim:light-dark(#59636e,#9ba4ae)}
body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:auto;padding:0 1rem;overflow-wrap:anywhere}
nav{position:sticky;top:0;background:Canvas;padding:.6rem 0;border-bottom:1px solid var(--line)}
nav a{margin-left:.8rem}a{color:light-dark(#0550ae,#79b8ff)}h1{font-size:1.5rem}
h3{font-size:1rem;margin:0}p,ul{margin:.3rem 0}small{color:var(--dim)}[id]{scroll-margin-top:5rem}
article{border-top:1px solid var(--line);padding:.6rem}article:target{outline:2px solid Highlight}
pre{white-space:pre-wrap;background:#8881;padding:.5rem;margin:.3rem 0;font-size:13px}
b{border:1px solid var(--line);border-radius:.3rem;padding:0 .35rem;font-size:.85em;white-space:nowrap}
"""


def as_html(graph: Graph, digest: str) -> str:
    return "\n".join(_Page(graph).lines(digest)) + "\n"


def _text(text: str) -> str:
    """Isolated, so that right-to-left words cannot move their neighbours."""
    return f"<bdi>{escape(printable(text))}</bdi>"


def _list(items: Iterable[str], otherwise: str = "", tag: str = "ul") -> str:
    rows = "".join(f"<li>{each}</li>" for each in items)
    return f"<{tag}>{rows}</{tag}>" if rows else otherwise and f"<p>{otherwise}</p>"


class _Page:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.edges: dict[str, list[Edge]] = defaultdict(list)
        for edge in graph.edges:
            if not (edge.basis == "run" and edge.source.startswith("run:")):  # the event's own card says so
                self.edges[edge.source].append(edge)
            self.edges[edge.target].append(edge)

    def lines(self, digest: str) -> Iterator[str]:
        graph = self.graph
        yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        yield '<meta name="viewport" content="width=device-width,initial-scale=1">'
        yield f"<title>{escape(printable(graph.title))}</title><style>{_STYLE}</style></head><body>"
        links = " ".join(f'<a href="#_{each}">{each.title()}</a>' for each in Layer)
        yield f"<nav><b>{graph.capture}</b> {links}</nav><main><h1>{_text(graph.title)}</h1>"
        yield f"<p><small>This page embeds the data of {_text(graph.id)}. Graph SHA-256 {digest}</small></p>"
        yield from self._summary()
        for layer in Layer:
            nodes = [each for each in graph.nodes if each.layer is layer]
            counts = Counter(each.type for each in nodes)
            yield f'<h2 id="_{layer}">{layer.title()}</h2>'
            yield f"<p>{', '.join(f'{counts[t]:,} {t}' for t in NodeType if counts[t]) or 'Nothing yet.'}</p>"
            nodes.sort(key=lambda n: (n.record.kind == "event", n.record.of, n.record.seq, n.id))
            yield from map(self._card, nodes)
        yield "</main></body></html>"

    def _summary(self) -> Iterator[str]:
        graph = self.graph
        yield "<h2>Claims</h2>"
        yield _list(
            (
                f"<b>{_text(graph.by_id[each.node].status)}</b> {self._link(each.node)} "
                f"<small>{_footing(each, graph.by_id[each.node])}</small>"
                for each in graph.conclusions
            ),
            "Nothing has been claimed.",
        )
        yield "<h2>Frontier</h2>"
        yield _list(
            (
                f"<b>{_text(graph.by_id[each.node].status)}</b> {self._link(each.node)} "
                f"<small>{_text(' '.join(blocker.why for blocker in each.blocked_by))}</small>"
                for each in graph.frontier
            ),
            "No step has been planned.",
        )
        if graph.tracks.schedule:
            yield "<h2>A possible schedule</h2><p>Dependencies allow it. It may not be the best.</p>"
            yield _list((" · ".join(map(self._link, wave)) for wave in graph.tracks.schedule), tag="ol")

    def _link(self, name: str) -> str:
        node = self.graph.by_id.get(name)
        return f'<a href="#{_anchor(name)}">{_text(node.title)}</a>' if node else f"{_text(name)} (missing)"

    def _card(self, node: Node) -> str:
        record = node.record
        about = [
            node.id,
            node.capture,
            f"{node.voice} {node.author}".strip(),
            f"{record.kind} {record.seq or record.of}",
            record.time.isoformat(timespec="seconds") if record.time else "",
            record.source,
            f"targets: {', '.join(node.targets)}" if node.targets else "",
            *(f"{name}: {value}" for name, value in sorted(node.facts.items())),
        ]
        badges = " ".join(f"<b>{_text(each)}</b>" for each in dict.fromkeys([node.type, node.status]) if each)
        return (
            f'<article id="{_anchor(node.id)}"><h3>{badges} {_text(node.title)}</h3>'
            f"<p><small>{' · '.join(_text(each) for each in about if each)}</small></p>"
            f"{node.text and f'<pre>{_text(node.text)}</pre>'}"
            f"{_list(self._edge(node, each) for each in self.edges[node.id])}</article>"
        )

    def _edge(self, node: Node, edge: Edge) -> str:
        source, target = ("this" if end == node.id else self._link(end) for end in (edge.source, edge.target))
        basis = f"{edge.voice} {edge.author}" if edge.basis == "entry.edge" else edge.basis
        note = _text(f"{edge.note} ({basis.strip()})".strip())
        return f"{source} <em>{edge.relation.replace('_', ' ')}</em> {target} <small>{note}</small>"


def _footing(claim: Conclusion, node: Node) -> str:
    footing = "checked" if claim.checked else "has evidence" if claim.has_evidence else "no evidence"
    return f"from the {node.voice}, {footing}"


def _anchor(name: str) -> str:
    return quote(name, safe=":")
