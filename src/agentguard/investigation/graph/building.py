"""The LangGraph graph, built from `workflow.WORKFLOW`, and one waking of it.

A resume carries nothing. Whether a breakpoint was met already, and a person's verdict, are read from the
ledger, so a worker that crashed and one that was asked to continue start in the same way.
"""

import asyncio
import contextvars
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from agentguard.diagnosis.graph import keep_langsmith_off
from agentguard.investigation.graph import acting, answering, searching
from agentguard.investigation.graph.saver import LeasedSaver
from agentguard.investigation.graph.state import Move, State
from agentguard.investigation.graph.work import Work
from agentguard.investigation.record import Node
from agentguard.investigation.workflow import MAX_REFLECTIONS, MAX_REWRITES, WORKFLOW

NODES: dict[Node, Callable[[State, Work], Coroutine[Any, Any, Move]]] = {
    Node.ROUTE: searching.route,
    Node.RECALL: searching.recall,
    Node.PLAN: searching.plan,
    Node.RETRIEVE: searching.retrieve,
    Node.VERIFY: searching.verify,
    Node.REWRITE: searching.rewrite,
    Node.ACT: acting.act,
    Node.OBSERVE: acting.observe,
    Node.REFLECT: acting.reflect,
    Node.ANSWER: answering.answer,
}
_MOST_NODES = len(Node) * (1 + MAX_REWRITES + MAX_REFLECTIONS)  # a backstop: the nodes keep their own bounds


@dataclass(frozen=True)
class Halt:
    state: State
    why: Literal["done", "breakpoint", "approval"]


async def advance(work: Work) -> Halt:
    """From the last checkpoint, until the graph ends or has to wait for a person."""
    keep_langsmith_off()
    config: RunnableConfig = {"configurable": {"thread_id": work.record.id}, "recursion_limit": _MOST_NODES}
    saver = LeasedSaver(work.lease)
    begun = await saver.aget_tuple(config)
    start: Any = None if begun else State(question=work.record.question).model_dump(mode="json")
    graph = _graph().compile(checkpointer=saver)
    values = await graph.ainvoke(start, config, context=work, durability="sync")
    interrupts = values.get("__interrupt__")
    return Halt(State.model_validate(values), interrupts[0].value if interrupts else "done")


@cache
def _graph() -> StateGraph[State, Work, State, State]:
    graph = StateGraph(State, context_schema=Work)
    graph.add_edge(START, WORKFLOW.nodes[0].name.value)
    for node in NODES:
        targets = [edge.target.value for edge in WORKFLOW.edges if edge.source is node]
        graph.add_node(node.value, partial(_visit, node))
        graph.add_conditional_edges(node.value, _next, targets or [END])
    return graph


def _next(state: State) -> str:
    return state.next.value if state.next else END


async def _visit(node: Node, state: State, runtime: Runtime[Work]) -> dict[str, Any]:
    work = runtime.context
    if node in work.record.breakpoints and work.stored.paused_at != len(state.path):
        interrupt("breakpoint")
    work.node, began = node, time.monotonic()
    await work.begin(node)
    try:
        # In our context, a tool's own graph would count as a subgraph, and take our checkpoints for its own.
        move = await asyncio.create_task(NODES[node](state, work), context=contextvars.Context())
    except acting.HeldError:
        interrupt("approval")
    changes = move.changes | {
        "path": (*state.path, node),
        "next": move.to,
        "degraded": tuple(dict.fromkeys((*state.degraded, *move.degraded))),
    }
    state = state.model_copy(update=changes)
    await work.finish(node, state, move.says, time.monotonic() - began)
    return state.model_dump(mode="json", include=set(changes))
