"""Reads YAML into resources, and points at the line of whatever is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from agentguard.errors import InvalidInputError
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.base import Resource
from agentguard.resources.documents import documents_in
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.trace.validation import dotted, reword

AnyResource = AgentPolicy | AgentRun
KINDS: dict[str, type[AnyResource]] = {"AgentPolicy": AgentPolicy, "AgentRun": AgentRun}
Location = Sequence[int | str]
R = TypeVar("R", bound=Resource)
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Located(Generic[R]):
    resource: R
    source: str
    node: yaml.Node

    def place(self, location: Location) -> str:
        return _place(self.source, self.node, location)


Manifest = Located[AnyResource]


def read_manifests(data: bytes, *, source: str, default_kind: str = "") -> list[Manifest]:
    return _read(data, source, KINDS, default_kind)


def read_applicable(data: bytes, *, source: str) -> list[Located[AnyResource | RecoveryPlan]]:
    kinds: dict[str, type[AnyResource | RecoveryPlan]] = {**KINDS, "RecoveryPlan": RecoveryPlan}
    return _read(data, source, kinds, "")


def read_recovery_plan(data: bytes, *, source: str) -> Located[RecoveryPlan]:
    found = _read(data, source, {"RecoveryPlan": RecoveryPlan}, "RecoveryPlan")
    if len(found) != 1:
        raise InvalidInputError(f"holds {len(found)} plans", place=source, fix="Give it one RecoveryPlan.")
    return found[0]


def read_settings(data: bytes, model: type[M], *, source: str) -> M | None:
    """A file of one document that is no resource. None if it holds nothing."""
    match documents_in(data, source):
        case []:
            return None
        case [(node, fields)]:
            return _validated(model, fields, source, node)
    raise InvalidInputError("holds several documents", place=source, fix="Merge them, with no `---`.")


def _read(data: bytes, source: str, kinds: Mapping[str, type[R]], default_kind: str) -> list[Located[R]]:
    return [_manifest(node, fields, source, kinds, default_kind) for node, fields in _items(data, source)]


def read_agent_run(data: bytes, *, source: str) -> AgentRun:
    """For a hook's `--run`, where every field is optional."""
    found = [manifest.resource for manifest in read_manifests(data, source=source, default_kind="AgentRun")]
    match found:
        case []:
            return AgentRun()
        case [AgentRun() as run]:
            return run
    raise InvalidInputError("should hold one AgentRun, and nothing else", place=source)


def check_applicable(resources: Sequence[AnyResource]) -> None:
    seen = set()
    for resource in resources:
        place = f"{resource.kind} {resource.name}".strip()
        if not resource.name:
            raise InvalidInputError("has no name", place=place, fix="Add `metadata.name`.")
        if place in seen:
            raise InvalidInputError("appears twice", place=place, fix="Merge the two, or rename one.")
        seen.add(place)
        if isinstance(resource, AgentRun) and not resource.spec.anchors.workspace.startswith("/"):
            raise InvalidInputError(
                "needs an absolute `spec.anchors.workspace`",
                place=place,
                fix="Sessions that start in that folder take its terms.",
            )


def _items(data: bytes, source: str) -> Iterator[tuple[yaml.Node, Any]]:
    for node, fields in documents_in(data, source):
        match fields:
            case {"kind": "List", "items": list(items)}:  # `kubectl get -o yaml`
                nodes = (value.value for key, value in node.value[::-1] if key.value == "items")
                yield from zip(next(nodes), items, strict=False)
            case _:
                yield node, fields


def _manifest(
    node: yaml.Node, fields: Any, source: str, kinds: Mapping[str, type[R]], default_kind: str
) -> Located[R]:
    if not isinstance(fields, dict):
        raise InvalidInputError(
            "is not a manifest", place=_place(source, node, ()), fix="Give it a kind, metadata and a spec."
        )
    kind = str(fields.get("kind") or default_kind)
    if kind not in kinds:
        raise InvalidInputError(
            f"is `{kind[:60]}`" if kind else "is missing",
            place=_place(source, node, ["kind"]),
            fix=f"Use {' or '.join(kinds)}.",
        )
    fields.pop("status", None)
    return Located(_validated(kinds[kind], fields, source, node), source, node)


def _validated(model: type[M], fields: Any, source: str, node: yaml.Node) -> M:
    try:
        # By alias alone: the API server knows `waitSeconds`, and not `wait_seconds`.
        return model.model_validate(_without_blanks(fields), by_name=False)
    except ValidationError as error:
        details = error.errors()[:10]
        raise InvalidInputError(
            "\n".join(f"{_place(source, node, detail['loc'])}: {reword(detail)}" for detail in details)
        ) from None


def _without_blanks(value: Any) -> Any:
    """`budgets:` with nothing after it means the same as no `budgets`, as it does to the API server."""
    if isinstance(value, list):
        return [_without_blanks(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items() if item is not None}
    return value


def _place(source: str, node: yaml.Node, location: Location) -> str:
    line = node.start_mark.line
    for part in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode) and (pair := [p for p in node.value if p[0].value == part]):
            line, node = pair[0][0].start_mark.line, pair[0][1]
        else:
            break
    return ": ".join(filter(None, [f"{source}:{line + 1}", dotted(location)]))
