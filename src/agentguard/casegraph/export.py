"""A graph as bytes, with a receipt. The same graph always gives the same bytes."""

import json
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from typing import Final, Literal

from pydantic import ConfigDict, Field

from agentguard.casegraph.graph import Graph
from agentguard.casegraph.mermaid import as_mermaid
from agentguard.casegraph.page import as_html
from agentguard.trace.terms import Capture, Model

SCHEMA: Final = "agentguard.case-receipt.v1"


class Format(StrEnum):
    JSON = "json"
    MERMAID = "mermaid"
    HTML = "html"


class Receipt(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.case-receipt.v1"] = Field(default=SCHEMA, alias="schema")
    case_id: str
    capture: Capture
    format: Format
    sha256: str
    """Of the export, as `sha256sum` prints it."""
    size: int
    """In bytes."""
    graph_sha256: str
    """Of the JSON export. Every format of one graph has the same."""
    nodes: int
    edges: int


@dataclass(frozen=True)
class Export:
    content: bytes
    receipt: Receipt


def export(graph: Graph, format_: Format) -> Export:
    # ASCII only, so that no control in an agent's text reaches a terminal.
    content = (json.dumps(graph.model_dump(mode="json"), sort_keys=True) + "\n").encode()
    digest = sha256(content).hexdigest()
    if format_ != Format.JSON:
        content = (as_mermaid if format_ == Format.MERMAID else as_html)(graph, digest).encode()
    receipt = Receipt(
        case_id=graph.id,
        capture=graph.capture,
        format=format_,
        sha256=sha256(content).hexdigest(),
        size=len(content),
        graph_sha256=digest,
        nodes=len(graph.nodes),
        edges=len(graph.edges),
    )
    return Export(content, receipt)
