"""The nodes from the question to its documents: route, recall, plan, retrieve, verify and rewrite."""

from contextlib import suppress

from agentguard.errors import NotFoundError
from agentguard.investigation import routing
from agentguard.investigation.graph.acting import first_batch, may_consult_model
from agentguard.investigation.graph.state import Move, State
from agentguard.investigation.graph.work import Work, worded
from agentguard.investigation.record import Node
from agentguard.investigation.skills import planning
from agentguard.investigation.steering import record_of
from agentguard.investigation.workflow import MAX_REWRITES
from agentguard.knowledge.evidence import Evidence
from agentguard.ledger.investigations import Investigations
from agentguard.text import clipped, counted


async def route(state: State, work: Work) -> Move:
    question = state.question
    if question.follows:
        with suppress(NotFoundError):  # deleted meanwhile, and then `recall` finds no notes either
            earlier = await Investigations(work.database).find(question.follows, work.record.namespace)
            question = routing.following(question, record_of(earlier).question)
    found = routing.route(question, work.catalog)
    return Move(
        f"{found.skill.name}, since {found.why}",
        Node.RECALL,
        {"question": found.question, "intent": found.intent, "skill": found.skill.name},
        tuple(f"A skill was left out. {each}" for each in work.catalog.problems),
    )


async def recall(state: State, work: Work) -> Move:
    question = state.question
    try:
        memories = await work.services.memories.recall(
            work.record.namespace,
            question.text,
            task=state.skill,
            follows=question.follows,
            run=question.run if work.stored.run_names is None else "",
        )
    except Exception as error:
        return Move("Memory failed", Node.PLAN, degraded=(f"Nothing was recalled. {worded(error)}",))
    return Move(counted(len(memories), "memory", "memories"), Node.PLAN, {"memories": tuple(memories)})


async def plan(state: State, work: Work) -> Move:
    skill = work.skill(state)
    queries = tuple(planning.queries_for(skill, state.question, ()))
    steps = first_batch(skill, planning.next_steps(skill, state.question, ()))
    search = [f"Search for {_quoted(queries)}"] if queries else []
    calls = [f"Call {', '.join(step.tool for step in steps)}"] if steps else []
    return Move(
        ". ".join([*search, *calls]),
        Node.RETRIEVE,
        {"planned_queries": queries, "next_queries": queries, "next_steps": steps},
    )


async def retrieve(state: State, work: Work) -> Move:
    if not state.next_queries:
        return Move("Nothing to search for", Node.VERIFY, {"evidence": None})
    searcher, kinds = work.services.searcher, work.skill(state).kinds
    searched = {"queries": (*state.queries, *state.next_queries), "next_queries": ()}
    try:
        evidence = planning.joined(
            [await searcher.gather(work.record.namespace, each, kinds=kinds) for each in state.next_queries]
        )
    except Exception as error:
        lack = f"The knowledge base was not searched. {worded(error)}"
        return Move("The search failed", Node.VERIFY, searched | {"evidence": None}, (lack,))
    return Move(_found(evidence), Node.VERIFY, searched | {"evidence": evidence})


async def verify(state: State, work: Work) -> Move:
    """Where a tool reads what the question is about, a poor search only costs the answer its documents."""
    skill, evidence = work.skill(state), state.evidence
    quality = planning.enough(skill, evidence, state.calls, state.memories)
    needed = planning.needs_documents(skill, state.question)
    judged = evidence.quality if evidence else quality
    verdict = "Enough" if judged.sufficient else "Too little" if needed else "No document fits"
    says = f"{verdict} ({judged.score:.2f}). {judged.why}" if evidence else "No documents"
    if not judged.sufficient and _rewritten(state, work):
        to = Node.REWRITE
    elif needed and not quality.sufficient:
        to = Node.ANSWER
    elif state.next_steps:
        to = Node.ACT
    else:
        to = Node.REFLECT if may_consult_model(state, work, quality) else Node.ANSWER
    return Move(says, to, {"quality": quality})


async def rewrite(state: State, work: Work) -> Move:
    queries = (_rewritten(state, work) or state.planned_queries[0],)
    return Move(
        f"Try {_quoted(queries)}", Node.RETRIEVE, {"next_queries": queries, "rewrites": state.rewrites + 1}
    )


def _rewritten(state: State, work: Work) -> str | None:
    """An empty knowledge base has nothing for other words either."""
    if not (state.evidence and state.evidence.passages) or len(state.planned_queries) > 1:
        return None
    if state.rewrites >= MAX_REWRITES:
        return None
    [planned] = state.planned_queries
    if planning.needs_documents(work.skill(state), state.question):
        query = work.services.searcher.rewrite(planned, state.evidence, state.rewrites + 1)
    else:  # all of a tool's leads at once may drown its best one
        best = (lead for call in state.calls for lead in call.observation.leads[:1])
        query = next((lead for lead in best if planned.startswith(lead)), None)
    return None if query in state.queries else query


def _found(evidence: Evidence) -> str:
    if not evidence.passages:
        return "Nothing"
    documents = counted(len({each.document_id for each in evidence.passages}), "document")
    return f"{counted(len(evidence.passages), 'passage')} of {documents}, first {evidence.passages[0].path}"


def _quoted(queries: tuple[str, ...]) -> str:
    return " and ".join(f"“{clipped(each, 80)}”" for each in queries)
