"""One AgentPolicy, compiled: which of its rules could match a call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

from agentguard.errors import InvalidInputError
from agentguard.guard.policy.cel import Condition, Expression, ExpressionError, Screen
from agentguard.resources.agent_policy import AgentPolicy, Rule
from agentguard.resources.manifests import Location, read_manifests
from agentguard.shell.effects import Effect, Kind, Scope
from agentguard.trace.validation import dotted

BUILT_IN = "built-in"
E = TypeVar("E", bound=Expression)
_LONGEST_SORT = 256  # characters of a program and its action that are worth remembering


class PolicyError(InvalidInputError):
    """Keeps the path to the field, so that whoever has the file can name the line."""

    def __init__(self, policy: AgentPolicy, location: Location, problem: str, *, fix: str = "") -> None:
        super().__init__(problem, place=f"AgentPolicy {policy.name}: {dotted(location)}", fix=fix)
        self.location = location


@dataclass(frozen=True, eq=False)
class CompiledRule:
    name: str  # as decisions cite it
    policy: str
    spec: Rule
    built_in: bool
    position: int
    condition: Condition
    rewrite: Mapping[str, Expression]


class CompiledPolicy:
    def __init__(self, resource: AgentPolicy, *, built_in: bool = False) -> None:
        self.resource = resource
        self.rules = list(_compile_rules(resource, built_in))
        expressions = [each for rule in self.rules for each in (rule.condition, *rule.rewrite.values())]
        self.reads_arguments = any(
            "call" in each.reads and "arguments" in each.source for each in expressions
        )
        self.steps = sum(each.steps for each in expressions)
        self._screens = {
            rule: Screen(rule.condition, "effect") for rule in self.rules if "effect" in rule.condition.reads
        }
        self._call_screens = {
            rule: Screen(rule.condition, "call") for rule in self.rules if rule not in self._screens
        }
        self._candidates = lru_cache(maxsize=4096)(self._screened)
        self.rules_on_call = lru_cache(maxsize=1024)(self._screened_by_tool)

    def selects(self, labels: Mapping[str, str]) -> bool:
        return self.resource.spec.selector.match_labels.items() <= labels.items()

    def rules_on(self, effect: Effect) -> Sequence[CompiledRule]:
        """The rules that could match it."""
        if len(effect.program) + len(effect.action) > _LONGEST_SORT:
            return list(self._screens)
        return self._candidates(effect.kind, effect.program, effect.action, effect.scope, effect.tags)

    def _screened(
        self, kind: Kind, program: str, action: str, scope: Scope, tags: tuple[str, ...]
    ) -> list[CompiledRule]:
        sort = {
            "effect.kind": str(kind),
            "effect.program": program,
            "effect.action": action,
            "effect.scope": str(scope),
            "effect.tags": [str(tag) for tag in tags],
        }
        return [rule for rule, screen in self._screens.items() if not screen.rules_out(sort)]

    def _screened_by_tool(self, tool: str) -> Sequence[CompiledRule]:
        """Of the rules about a whole call, those that could match one of this tool."""
        sort = {"call.tool": tool}
        return [rule for rule, screen in self._call_screens.items() if not screen.rules_out(sort)]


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
            policy=policy.name,
            spec=rule,
            built_in=built_in,
            position=position,
            condition=compiled(Condition, rule.when, position, "when"),
            rewrite={
                name: compiled(Expression, source, position, "rewrite", name)
                for name, source in rule.rewrite.items()
            },
        )
