"""The names of the API's schemas, which generated clients keep as the names of their types."""

import json
import re
from typing import Any

# Where two classes share a name, pydantic calls both by their module's path. The older keeps the plain name.
NAMES = {
    "casegraph.graph.Edge": "Edge",
    "casegraph.graph.Node": "Node",
    "casegraph.graph.Standing": "TaskStanding",
    "diagnosis.cases.case.Source": "CaseSource",
    "diagnosis.cases.case.State": "CaseState",
    "diagnosis.cases.similar.Standing": "StageStanding",
    "diagnosis.result.Citation": "Citation",
    "investigation.answer.Citation": "AnswerCitation",
    "investigation.calls.Finding": "ToolFinding",
    "investigation.memory.record.Kind": "MemoryKind",
    "investigation.memory.record.Stats": "MemoryStats",
    "investigation.record.Node": "WorkflowNode",
    "investigation.record.Phase": "InvestigationPhase",
    "investigation.workflow.Edge": "WorkflowEdge",
    "knowledge.documents.Kind": "DocumentKind",
    "knowledge.documents.Source": "DocumentSource",
    "knowledge.documents.Stats": "KnowledgeStats",
    "plans.record.Phase": "Phase",
    "plans.tasks.State": "TaskState",
    "shell.effects.Kind": "Kind",
    "trace.events.Finding": "Finding",
    "trace.events.Source": "EventSource",
    # Or, if only one of the two is ever in a request, by that.
    "Answer-Input": "Answer",
    "Answer-Output": "InvestigationAnswer",
    "Kind-Input": "DocumentKind",
    "Node-Input": "WorkflowNode",
}
_REFERENCE = re.compile(r'(?<="#/components/schemas/)[^"]+')


def with_plain_names(document: dict[str, Any]) -> dict[str, Any]:
    renamed: dict[str, Any] = json.loads(_REFERENCE.sub(lambda name: _plain(name[0]), json.dumps(document)))
    schemas: dict[str, Any] = {}
    for name, schema in renamed["components"]["schemas"].items():
        if schemas.setdefault(_plain(name), schema) != schema:
            raise ValueError(f"Two schemas would be named {_plain(name)}")
    renamed["components"]["schemas"] = dict(sorted(schemas.items()))
    return renamed


def _plain(name: str) -> str:
    return NAMES.get(name.removeprefix("agentguard__").replace("__", "."), name)
