"""Writes the narrowest policy that would have let one stopped call through."""

import json
from collections.abc import Sequence

from agentguard.errors import ConflictError
from agentguard.guard.examples import try_cluster_examples, try_examples
from agentguard.guard.policy import Policy
from agentguard.guard.policy.baseline import how_to_waive
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.guard.policy.ruling import Match, rule_on
from agentguard.guard.sealing import shows_marks
from agentguard.guard.state import RunState
from agentguard.resources.agent_policy import AgentPolicy, AgentPolicySpec, Example, Rule
from agentguard.resources.base import Metadata
from agentguard.shell.effects import Effect, Kind, Scope
from agentguard.trace.events import Decision, Outcome, ToolCall
from agentguard.trace.terms import Anchors

_FILE_KINDS = (Kind.READ, Kind.WRITE, Kind.DELETE)
_LONGEST_CONDITION = 16_000


def exception_for(
    policies: Sequence[CompiledPolicy],
    state: RunState,
    call: ToolCall,
    decision: Decision,
    baseline: Sequence[CompiledPolicy] | None = None,
) -> AgentPolicy:
    """`state` is the run's state just before the call. On a cluster, `policies` are its namespace's."""
    if decision.rule.startswith(("drift:", "run:")):
        raise ConflictError(
            f"The call was stopped by {decision.rule}, which is not a rule",
            fix="Change the run's anchors or budgets, or the policy's `drift` settings.",
        )
    if decision.rule.startswith("tool:"):
        raise ConflictError(
            f"The call was stopped by {decision.rule}, which is not a rule",
            fix="Correct a call that does not fit its tool, and approve any other.",
        )
    book = Policy(policies, baseline).rulebook(state.labels)
    ruling = rule_on(book, state, call)
    stopping = [match for match in ruling.matches if match.outcome in (Outcome.HOLD, Outcome.DENY)]
    if not stopping:
        raise ConflictError("No rule in force stops this call, so it needs no exception")
    if failed := next((match for match in stopping if match.error), None):
        raise ConflictError(f"{failed.rule.name} fails on this call ({failed.error})", fix="Mend that rule.")
    for rule in (match.rule for match in stopping):
        if baseline is not None and rule not in book.local_rules and rule.name not in book.waivable:
            raise ConflictError(f"The baseline does not waive {rule.name}", fix=how_to_waive(rule.name))
    call = call.model_copy(update={"arguments": ruling.rewrite or call.arguments})
    lifts: dict[str, dict[str, None]] = {}
    for match in stopping:
        lifts.setdefault(_condition(match, state, call, ruling.effects), {})[match.rule.name] = None
    rules = [
        Rule(name=f"allow-{number}", when=when, decision=Outcome.ALLOW, overrides=tuple(names))
        for number, (when, names) in enumerate(lifts.items(), 1)
    ]
    name = f"exception-{decision.id.removeprefix('dec_')[:10]}"
    metadata = Metadata(name=name, namespace=None if baseline is None else state.namespace)
    shown = _policy(metadata, [rules[0].model_copy(update={"examples": _examples(state, call)}), *rules[1:]])
    # An example runs with another home and no history, where the same call may mean something else.
    trials = (
        try_examples(CompiledPolicy(shown), policies)
        if baseline is None
        else try_cluster_examples(CompiledPolicy(shown), policies, baseline)
    )
    return _policy(metadata, rules) if any(trial.failure for trial in trials) else shown


def _policy(metadata: Metadata, rules: Sequence[Rule]) -> AgentPolicy:
    return AgentPolicy(metadata=metadata, spec=AgentPolicySpec(rules=tuple(rules)))


def _examples(state: RunState, call: ToolCall) -> tuple[Example, ...]:
    anchors = Anchors(workspace=state.terms.anchors.workspace)
    return (Example(tool=call.tool, arguments=call.arguments, expect=Outcome.ALLOW, anchors=anchors),)


def _condition(match: Match, state: RunState, call: ToolCall, effects: Sequence[Effect]) -> str:
    """Pins the effect, not the text, so that a wrapper or other quoting needs no second exception."""
    pinned: dict[str, object] = {"run.workspace": state.terms.anchors.workspace}
    effect = match.effect
    if effect:
        fields = ["kind", "program", "action", "target", "scope", "tags"]
        if effect.kind not in _FILE_KINDS or effect.scope is Scope.REMOTE:
            fields.append("args")
        pinned |= {f"effect.{field}": getattr(effect, field) for field in fields}
    if effect is None or not _speaks_for_itself(effect):
        pinned |= {
            "call.tool": call.tool,
            "call.cwd": state.site(call.cwd).cwd,
            "call.arguments": call.arguments,
        }
    clauses = [f"{name} == {_literal(value)}" for name, value in pinned.items()]
    if effect and effect.kind is Kind.HISTORY:  # its folder says which repository
        folders = sorted({e.target for e in effects if (e.kind, e.program) == (Kind.EXEC, effect.program)})
        runs_it = f'e.kind == "exec" && e.program == {_literal(effect.program)}'
        clauses.append(f"effects.filter(e, {runs_it}).all(e, e.target in {_literal(folders)})")
    when = "\n&& ".join(clauses)
    if len(when) > _LONGEST_CONDITION or shows_marks(when):
        raise ConflictError(
            "The call is too long, or holds a secret, so its record cannot be matched exactly",
            fix="Write the rule yourself: `agentguard check --explain` shows the call's effects.",
        )
    return when


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _speaks_for_itself(effect: Effect) -> bool:
    """Otherwise only the very same call will do: the effect leaves out the SQL, the host or the account."""
    elsewhere = effect.scope is Scope.REMOTE and effect.via
    local = effect.kind in (*_FILE_KINDS, Kind.EXEC, Kind.HISTORY)
    return local and not elsewhere and effect.scope is not Scope.UNRESOLVED
