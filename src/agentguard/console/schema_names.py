"""The names of the API's schemas, which generated clients keep as the names of their types."""

import json
import re
from typing import Any

# Where two classes share a name, pydantic calls both by their module's path. The older keeps the plain name.
NAMES = {
    "casegraph.graph.Standing": "TaskStanding",
    "diagnosis.cases.case.Source": "CaseSource",
    "diagnosis.cases.case.State": "CaseState",
    "diagnosis.cases.similar.Standing": "StageStanding",
    "plans.tasks.State": "TaskState",
    "trace.events.Source": "EventSource",
}
_QUALIFIED = re.compile(r"agentguard__(\w+)")


def with_plain_names(document: dict[str, Any]) -> dict[str, Any]:
    def plain(found: re.Match[str]) -> str:
        return NAMES.get(found[1].replace("__", "."), found[0])

    renamed: dict[str, Any] = json.loads(_QUALIFIED.sub(plain, json.dumps(document)))
    schemas = renamed["components"]["schemas"]
    if len(schemas) < len(document["components"]["schemas"]):
        raise ValueError("A name in NAMES is also another schema's")
    renamed["components"]["schemas"] = dict(sorted(schemas.items()))
    return renamed
