"""One AgentPolicy, compiled: which of its rules match a call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

from agentguard.errors import InvalidInputError
from agentguard.guard.policy.cel import Condition, Conditions, Expression, ExpressionError, Variables
from agentguard.resources.agent_policy import AgentPolicy, Rule
from agentguard.resources.manifests import Location, read_manifests
from agentguard.trace.validation import dotted
from agentguard.v1 import rules_pb2

BUILT_IN = "built-in"
E = TypeVar("E", bound=Expression)
_LARGEST_REMEMBERED_EFFECT = 512  # bytes


class PolicyError(InvalidInputError):
    """Keeps the path to the field, so that whoever has the file can name the line."""

    def __init__(self, policy: AgentPolicy, location: Location, problem: str, *, fix: str = "") -> None:
        super().__init__(problem, place=f"AgentPolicy {policy.name}: {dotted(location)}", fix=fix)
        self.location = location


@dataclass(frozen=True, eq=False)
class CompiledRule:
    name: str  # as decisions cite it
    spec: Rule
    built_in: bool
    position: int
    condition: Condition
    rewrite: Mapping[str, Expression]


Hit = tuple[CompiledRule, ExpressionError | None]


class _Group:
    def __init__(self, rules: Sequence[CompiledRule]) -> None:
        self._rules = rules
        self._conditions = Conditions([rule.condition for rule in rules])

    def hits(self, variables: Variables) -> list[Hit]:
        return [
            (rule, None if outcome is True else outcome)
            for rule, outcome in zip(self._rules, self._conditions.outcomes(variables), strict=True)
            if outcome is not False
        ]


class CompiledPolicy:
    def __init__(self, resource: AgentPolicy, *, built_in: bool = False) -> None:
        self.resource = resource
        self.rules = list(_compile_rules(resource, built_in))
        self.reads_arguments = any(
            "call" in expression.reads and "arguments" in expression.source
            for rule in self.rules
            for expression in (rule.condition, *rule.rewrite.values())
        )
        per_effect = [rule for rule in self.rules if "effect" in rule.condition.reads]
        self._whole_call = _Group([rule for rule in self.rules if rule not in per_effect])
        self._in_context = _Group([rule for rule in per_effect if rule.condition.reads != {"effect"}])
        self._effect_alone = _Group([rule for rule in per_effect if rule.condition.reads == {"effect"}])
        self._remembered = lru_cache(maxsize=2048)(self._hits_on_serialized)

    def selects(self, labels: Mapping[str, str]) -> bool:
        return self.resource.spec.selector.match_labels.items() <= labels.items()

    def hits_on_call(self, variables: Variables) -> list[Hit]:
        return self._whole_call.hits(variables)

    def hits_on_effect(self, variables: Variables) -> list[Hit]:
        effect = variables["effect"].SerializeToString()
        small = len(effect) <= _LARGEST_REMEMBERED_EFFECT
        alone = self._remembered(effect) if small else self._effect_alone.hits(variables)
        return alone + self._in_context.hits(variables)

    def _hits_on_serialized(self, effect: bytes) -> list[Hit]:
        return self._effect_alone.hits({"effect": rules_pb2.Effect.FromString(effect)})


@cache
def built_in_policy() -> CompiledPolicy:
    [manifest] = read_manifests((files(__package__) / "builtin.yaml").read_bytes(), source=BUILT_IN)
    assert isinstance(manifest.resource, AgentPolicy)
    return CompiledPolicy(manifest.resource, built_in=True)


def _compile_rules(policy: AgentPolicy, built_in: bool) -> Iterator[CompiledRule]:
    def compiled(kind: type[E], source: str, *location: int | str) -> E:
        try:
            return kind(source)
        except ExpressionError as error:
            raise PolicyError(policy, ("spec", "rules", *location), str(error)) from None

    for position, rule in enumerate(policy.spec.rules):
        yield CompiledRule(
            name=rule.name if built_in else f"{policy.name}/{rule.name}",
            spec=rule,
            built_in=built_in,
            position=position,
            condition=compiled(Condition, rule.when, position, "when"),
            rewrite={
                name: compiled(Expression, source, position, "rewrite", name)
                for name, source in rule.rewrite.items()
            },
        )
