"""The graph's shape and the investigator's description, as plain data. The graph is built from it."""

from typing import Final

from pydantic import JsonValue

from agentguard.investigation.calls import Effect
from agentguard.investigation.record import Node
from agentguard.trace.terms import Model

DESCRIBE_JOB: Final = "describe_investigator"
MAX_REWRITES = 2
MAX_REFLECTIONS = 6
MAX_CALLS = 24


class NodeInfo(Model):
    name: Node
    does: str


class Edge(Model):
    source: Node
    target: Node
    when: str = ""
    """Empty if it is the only way on."""


class Workflow(Model):
    nodes: tuple[NodeInfo, ...]
    """It starts at the first, and ends after the last."""
    edges: tuple[Edge, ...]


class SkillInfo(Model):
    name: str
    description: str
    tools: tuple[str, ...]
    input_schema: dict[str, JsonValue]
    output_schema: dict[str, JsonValue]


class ToolInfo(Model):
    name: str
    description: str
    effect: Effect
    input_schema: dict[str, JsonValue]
    compensation: str = ""
    """The tool that takes its change back."""


class Investigator(Model):
    workflow: Workflow
    skills: tuple[SkillInfo, ...]
    tools: tuple[ToolInfo, ...]
    model: str = ""
    """The language model's name, if one is configured."""
    problems: tuple[str, ...] = ()
    """Each skill's file or MCP server that could not be used."""


_NODES = {
    Node.ROUTE: "Finds the question's intent, and the run or revision that it names.",
    Node.RECALL: "Recalls what is remembered of such questions.",
    Node.PLAN: "Takes up the skill, and lays out its first search and calls.",
    Node.RETRIEVE: "Searches the knowledge base.",
    Node.VERIFY: "Judges whether the evidence bears on the question.",
    Node.REWRITE: "Words the search anew.",
    Node.ACT: "Calls tools, each through the gateway.",
    Node.OBSERVE: "Takes in what the tools found, and which of them failed.",
    Node.REFLECT: "Chooses more calls, a search for what the tools found, or the answer.",
    Node.ANSWER: "Writes the answer with its citations, or declines.",
}
_EDGES = (
    (Node.ROUTE, Node.RECALL, ""),
    (Node.RECALL, Node.PLAN, ""),
    (Node.PLAN, Node.RETRIEVE, ""),
    (Node.RETRIEVE, Node.VERIFY, ""),
    (Node.VERIFY, Node.REWRITE, "weak evidence"),
    (Node.VERIFY, Node.ACT, "calls are planned"),
    (Node.VERIFY, Node.REFLECT, "a model may choose calls"),
    (Node.VERIFY, Node.ANSWER, "nothing more to try"),
    (Node.REWRITE, Node.RETRIEVE, ""),
    (Node.ACT, Node.OBSERVE, ""),
    (Node.OBSERVE, Node.REFLECT, ""),
    (Node.REFLECT, Node.ACT, "more calls"),
    (Node.REFLECT, Node.RETRIEVE, "new leads"),
    (Node.REFLECT, Node.ANSWER, "done, or at its limit"),
)
WORKFLOW: Final = Workflow(
    nodes=tuple(NodeInfo(name=name, does=does) for name, does in _NODES.items()),
    edges=tuple(Edge(source=source, target=target, when=when) for source, target, when in _EDGES),
)
