"""Proves a policy before it is applied: it compiles, its examples hold, and it can judge ordinary calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentguard.guard.decide import decide
from agentguard.guard.offline import imagined_run
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import (
    BUILT_IN,
    CompiledPolicy,
    CompiledRule,
    PolicyError,
    built_in_policy,
)
from agentguard.guard.policy.ruling import rule_on
from agentguard.guard.state import RunState, advance
from agentguard.resources.agent_policy import AgentPolicy, Example, ExampleCall
from agentguard.shell.effects import Site
from agentguard.trace.events import Decision, Outcome, ToolCall, ToolResult
from agentguard.trace.terms import Terms

SITE = Site(workspace="/workspace", cwd="/workspace", home="/home/user", guard_home="/home/user/.agentguard")
_ORDINARY = (
    ToolCall(tool="bash", arguments={"command": "ls"}),
    ToolCall(tool="read", arguments={"path": "README.md"}),
)


@dataclass(frozen=True)
class Trial:
    rule: CompiledRule
    example: Example
    failure: PolicyError | None


def require_examples(compiled: CompiledPolicy, others: Sequence[CompiledPolicy] = ()) -> None:
    for trial in try_examples(compiled, others):
        if trial.failure:
            raise trial.failure


def checked(resource: AgentPolicy) -> CompiledPolicy:
    if resource.name == BUILT_IN:
        raise PolicyError(resource, ("metadata", "name"), "is taken", fix="Choose another name.")
    compiled = CompiledPolicy(resource)
    _check_overrides(compiled)
    state = imagined_run(SITE, labels=resource.spec.selector.match_labels)
    book = Policy([compiled]).rulebook(state.labels)
    for call in _ORDINARY:
        for match in rule_on(book, state, call).matches:
            if match.error:
                raise PolicyError(
                    resource,
                    ("spec", "rules", match.rule.position, "when"),
                    f"fails on an ordinary {call.tool} call ({match.error}), and so would deny it",
                    fix='Ask first whether a value is there: `call.tool == "pay" && ...`, '
                    '`has(call.arguments.amount) && ...` or `"--force" in effect.args`.',
                )
    return compiled


def try_examples(compiled: CompiledPolicy, others: Sequence[CompiledPolicy] = ()) -> Iterator[Trial]:
    """Examples meet the built-in policy, and of `others` only those that a rule here overrides."""
    overridden = {
        name.partition("/")[0] for rule in compiled.rules for name in rule.spec.overrides if "/" in name
    }
    beside = [other for other in others if other.resource.name in overridden - {compiled.resource.name}]
    policy = Policy([] if compiled is built_in_policy() else [compiled, *beside])
    for rule in compiled.rules:
        for number, example in enumerate(rule.spec.examples):
            labels = {**compiled.resource.spec.selector.match_labels, **example.labels}
            problem = _fault(policy, _run_before(policy, example, labels), rule, example)
            location = ("spec", "rules", rule.position, "examples", number)
            fix = "Mend the rule or the example: `agentguard check --explain` shows a call's effects."
            yield Trial(
                rule, example, PolicyError(compiled.resource, location, problem, fix=fix) if problem else None
            )


def _check_overrides(compiled: CompiledPolicy) -> None:
    known = {rule.name for rule in (*built_in_policy().rules, *compiled.rules)}
    for rule in compiled.rules:
        for name in rule.spec.overrides:
            owner, slash, _ = name.partition("/")
            if name not in known and (not slash or owner in (compiled.resource.name, BUILT_IN)):
                raise PolicyError(
                    compiled.resource,
                    ("spec", "rules", rule.position, "overrides"),
                    f"names {name}, and there is no such rule",
                    fix="Name it as a decision does. `agentguard policy built-in` shows the built-in ones.",
                )


def _call(example: ExampleCall) -> ToolCall:
    arguments = (
        example.arguments if example.command is None else {**example.arguments, "command": example.command}
    )
    return ToolCall(tool=example.tool or "bash", arguments=arguments)


def _run_before(policy: Policy, example: Example, labels: dict[str, str]) -> RunState:
    state = imagined_run(SITE, Terms(anchors=example.anchors), labels)
    for earlier in example.after:
        call = _call(earlier)
        effects = decide(policy, state, call, ask=False).decision.effects
        state = advance(state, call, Decision(effects=effects))  # it ran, whatever the policy says of it
        status = "error" if earlier.exit_code else "ok"
        state = advance(state, ToolResult(call_id=call.call_id, status=status, exit_code=earlier.exit_code))
    return state


def _fault(policy: Policy, state: RunState, rule: CompiledRule, example: Example) -> str:
    call = _call(example)
    decision = decide(policy, state, call, ask=False).decision
    matches = rule_on(policy.rulebook(state.labels), state, call).matches
    if failed := next((match for match in matches if match.error), None):
        return f"makes {failed.rule.name} fail ({failed.error})"
    if decision.outcome is not example.expect:
        return f"expects {example.expect}, and gets {decision.outcome} from {decision.rule or 'no rule'}"
    if example.expect is rule.spec.decision is not Outcome.ALLOW and all(m.rule is not rule for m in matches):
        return f"gets {decision.outcome} from {decision.rule}, and {rule.name} does not match it"
    wanted = example.rewritten or {}
    if any((decision.rewrite or {}).get(name) != value for name, value in wanted.items()):
        return f"expects the rewrite {wanted}, and gets {decision.rewrite or 'none'}"
    return ""
