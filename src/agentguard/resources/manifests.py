"""Reads YAML into resources, and points at the line of whatever is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from agentguard.errors import InvalidInputError
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.base import Resource
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.trace.validation import dotted, reword

MAX_MANIFEST_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000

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
    with _as_yaml(data, source):
        match list(_documents(data, source)):
            case []:
                return None
            case [(node, fields)]:
                return _validated(model, fields, source, node)
    raise InvalidInputError("holds several documents", place=source, fix="Merge them, with no `---`.")


def _read(data: bytes, source: str, kinds: Mapping[str, type[R]], default_kind: str) -> list[Located[R]]:
    with _as_yaml(data, source):
        documents = _documents(data, source)
        return [_manifest(node, fields, source, kinds, default_kind) for node, fields in documents]


@contextmanager
def _as_yaml(data: bytes, source: str) -> Iterator[None]:
    if len(data) > MAX_MANIFEST_BYTES:
        raise InvalidInputError("is over 1 MiB", place=source, fix="Split it into several files.")
    try:
        _check_depth(data, source)
        yield
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidInputError(
            f"is not valid YAML ({error.problem})",
            place=source + line,
            fix="Indent with spaces, and quote text that holds `: ` or starts with a quote or `!`.",
        ) from None
    except yaml.YAMLError:
        raise InvalidInputError("is not UTF-8 text", place=source, fix="Save it as UTF-8.") from None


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


class _Loader(yaml.CSafeLoader):
    """Leaves dates as they were typed: a resource holds only what JSON can."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _documents(data: bytes, source: str) -> Iterator[tuple[yaml.Node, Any]]:
    loader = _Loader(data)
    while loader.check_node():
        node = loader.get_node()
        assert node is not None
        _check_nodes(node, source)
        try:
            fields = loader.construct_document(node)
        except (ValueError, KeyError) as error:
            raise InvalidInputError(f"holds a bad value ({error})", place=source, fix="Quote it.") from None
        if (
            isinstance(fields, dict)
            and fields.get("kind") == "List"
            and isinstance(fields.get("items"), list)
        ):
            items = (
                value.value for key, value in node.value if key.value == "items"
            )  # `kubectl get -o yaml`
            yield from zip(next(items, [node] * len(fields["items"])), fields["items"], strict=True)
        elif fields is not None:
            yield node, fields


def _check_depth(data: bytes, source: str) -> None:
    """Runs on the parser's events, since composing very deep YAML overflows the C stack."""
    depth = 0
    for event in yaml.parse(data, Loader=_Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InvalidInputError(
                f"is nested more than {MAX_DEPTH} levels deep",
                place=f"{source}:{event.start_mark.line + 1}" if event.start_mark else source,
                fix="Flatten it.",
            )


def _check_nodes(root: yaml.Node, source: str) -> None:
    """Counts aliases as they expand, and refuses a repeated key, which YAML would drop in silence."""
    pending, count, size = [root], 0, 0
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            size += len(node.value)
            if size > MAX_MANIFEST_BYTES:
                raise InvalidInputError(
                    "is over 1 MiB once its aliases are expanded", place=source, fix="Split it."
                )
            continue
        count += len(node.value)
        if count > MAX_VALUES:
            raise InvalidInputError(f"holds more than {MAX_VALUES:,} values", place=source, fix="Split it.")
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
            continue
        seen = set()
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else key
            if name in seen:
                place = f"{source}:{key.start_mark.line + 1}"
                raise InvalidInputError(f"`{name}` appears twice", place=place, fix="Merge the two.")
            seen.add(name)
            pending.append(value)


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
            f"is {kind[:60] or 'missing'}",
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
