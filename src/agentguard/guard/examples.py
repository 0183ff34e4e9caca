"""Proves a policy before it is applied: it compiles, its examples hold, and it can judge ordinary calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentguard.guard.decide import decide
from agentguard.guard.offline import imagined_run
from agentguard.guard.policy import Policy
from agentguard.guard.policy.baseline import check_baseline, check_local, how_to_waive
from agentguard.guard.policy.compiled import (
    BUILT_IN,
    CompiledPolicy,
    CompiledRule,
    PolicyError,
    built_in_policy,
)
from agentguard.guard.policy.rulebook import NAMESPACE_LABEL
from agentguard.guard.policy.ruling import rule_on
from agentguard.guard.state import RunState, advance
from agentguard.resources.agent_policy import AgentPolicy, Example, ExampleCall
from agentguard.resources.manifests import Location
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


def admitted(
    resource: AgentPolicy, *, own: Sequence[CompiledPolicy], baseline: Sequence[CompiledPolicy] | None
) -> CompiledPolicy:
    """For a cluster. `own` are the policies of its namespace, and `baseline` is None if it is one itself.

    A laptop uses `checked` and `require_examples`.
    """
    compiled = checked_for_cluster(resource, baseline)
    _require(try_cluster_examples(compiled, own, baseline))
    return compiled


def require_examples(compiled: CompiledPolicy, others: Sequence[CompiledPolicy] = ()) -> None:
    _require(try_examples(compiled, others))


def checked(resource: AgentPolicy) -> CompiledPolicy:
    return _checked(resource, {})


def checked_for_cluster(resource: AgentPolicy, baseline: Sequence[CompiledPolicy] | None) -> CompiledPolicy:
    labels = cluster_labels(resource)
    compiled = _checked(resource, labels)
    if baseline is None:
        check_baseline(resource)
    else:
        check_local(compiled, Policy([], baseline).rulebook(labels))
    return compiled


def try_examples(compiled: CompiledPolicy, others: Sequence[CompiledPolicy] = ()) -> Iterator[Trial]:
    return _trials(compiled, Policy(_with_overridden(compiled, others)), {})


def try_cluster_examples(
    compiled: CompiledPolicy, own: Sequence[CompiledPolicy], baseline: Sequence[CompiledPolicy] | None
) -> Iterator[Trial]:
    policy = Policy(_with_overridden(compiled, own), baseline)
    return _trials(compiled, policy, cluster_labels(compiled.resource))


def cluster_labels(resource: AgentPolicy) -> dict[str, str]:
    """What the gateway sets on the runs of the policy's namespace."""
    return {NAMESPACE_LABEL: resource.metadata.namespace or "default"}


def _require(trials: Iterator[Trial]) -> None:
    for trial in trials:
        if trial.failure:
            raise trial.failure


def _checked(resource: AgentPolicy, labels: dict[str, str]) -> CompiledPolicy:
    if resource.name == BUILT_IN:
        raise PolicyError(resource, ("metadata", "name"), "is taken", fix="Choose another name.")
    compiled = CompiledPolicy(resource)
    _check_rule_names(compiled)
    state = imagined_run(SITE, labels=labels | resource.spec.selector.match_labels)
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


def _with_overridden(compiled: CompiledPolicy, others: Sequence[CompiledPolicy]) -> list[CompiledPolicy]:
    """Of a policy's peers, its examples meet only those that a rule of it overrides."""
    if compiled is built_in_policy():
        return []
    overridden = {
        name.partition("/")[0] for rule in compiled.rules for name in rule.spec.overrides if "/" in name
    }
    return [
        compiled,
        *(each for each in others if each.resource.name in overridden - {compiled.resource.name}),
    ]


def _trials(compiled: CompiledPolicy, policy: Policy, labels: dict[str, str]) -> Iterator[Trial]:
    for rule in compiled.rules:
        for number, example in enumerate(rule.spec.examples):
            selected = labels | compiled.resource.spec.selector.match_labels | example.labels
            state = _run_before(policy, example, selected)
            failure = None
            if problem := _fault(policy, state, rule, example):
                location = ("spec", "rules", rule.position, "examples", number)
                failure = PolicyError(
                    compiled.resource, location, problem, fix=_fix(policy, state, rule, example)
                )
            yield Trial(rule, example, failure)


def _check_rule_names(compiled: CompiledPolicy) -> None:
    policy = compiled.resource
    known = {rule.name for rule in (*built_in_policy().rules, *compiled.rules)}
    mentions: list[tuple[Location, str]] = [(("spec", "waivable"), name) for name in policy.spec.waivable]
    for rule in compiled.rules:
        mentions += [(("spec", "rules", rule.position, "overrides"), name) for name in rule.spec.overrides]
    for location, name in mentions:
        owner, slash, _ = name.partition("/")
        if name not in known and (not slash or owner in (policy.name, BUILT_IN)):
            raise PolicyError(
                policy,
                location,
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


def _fix(policy: Policy, state: RunState, rule: CompiledRule, example: Example) -> str:
    book = policy.rulebook(state.labels)
    if rule in book.local_rules and (rule.spec.decision is Outcome.ALLOW or rule.rewrite):
        for match in rule_on(book, state, _call(example)).matches:
            stops = match.outcome in (Outcome.HOLD, Outcome.DENY) and match.outcome is not example.expect
            if stops and not book.may_answer(rule, match.rule):
                return how_to_waive(match.rule.name)
    return "Mend the rule or the example: `agentguard check --explain` shows a call's effects."
