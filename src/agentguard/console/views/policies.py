"""The policies in force, what their rules did, and what other ones would have done."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import AwareDatetime, Field

from agentguard.console.views.coverage import MAX_RUNS, Coverage
from agentguard.replay.backtest import Change
from agentguard.replay.scoring import Backtest, Listed
from agentguard.resources.agent_policy import AgentPolicy, Rule
from agentguard.resources.writing import as_yaml
from agentguard.trace.events import Outcome
from agentguard.trace.terms import Capture, Model
from agentguard.v1 import policies_pb2 as pb
from agentguard.wire import to_fields

CALLS_A_RULE = 20
Standing = Literal["own", "baseline", "built_in"]


class PolicyRule(Model):
    name: str
    """As decisions cite it."""
    does: Literal["deny", "hold", "allow", "rewrite", "tell"]
    when: str
    reason: str
    context: str
    overrides: tuple[str, ...]
    rewrite: dict[str, str]


class PolicyInForce(Model):
    name: str
    standing: Standing
    selector: dict[str, str]
    """The labels that a run must have. Empty for every run."""
    rules: tuple[PolicyRule, ...]
    error: str
    """Why the stored policy cannot be loaded. What is shown then stands in for it."""
    yaml: str


class PoliciesInForce(Model):
    items: tuple[PolicyInForce, ...]
    baseline_withheld: bool
    """A cluster's baseline applies too, and you may not read it."""


class RuleHits(Model):
    """Decisions that cite the rule. A held call counts once, however often it was sent."""

    rule: str
    denied: int
    held: int
    observed: int
    """Would have been denied or held, in enforce mode."""
    allowed: int
    """By an exception or a rewrite."""
    approved: int
    """Of those held."""
    refused: int
    runs: int
    last: AwareDatetime


class HitsByRule(Model):
    items: tuple[RuleHits, ...]
    """The most hits first. A name such as `drift:loop` is a detector's, and in no policy."""
    runs: int
    runs_left_out: int
    """The oldest of the period, past what one request reads."""


class RuleHit(Model):
    run_id: str
    event_id: str
    call: str
    effect: Literal["denied", "held", "observed", "allowed"]
    time: AwareDatetime
    capture: Capture


class LatestHits(Model):
    items: tuple[RuleHit, ...]
    """The newest first."""


class BacktestRequest(Model):
    yaml: str
    """AgentPolicies, in place of your applied ones. Empty tries the baseline and built-in ones alone."""
    runs: int = Field(ge=1, le=MAX_RUNS)
    """How many of the latest to judge."""


class ChangedCall(Model):
    run_id: str
    event_id: str
    capture: Capture
    call: str
    before: Outcome
    after: Outcome
    reason: str
    redacted: bool
    """It was judged without a part of its arguments."""


class RuleChange(Model):
    change: Change
    rule: str
    calls: int
    runs: int
    unguarded: int
    """Calls that no policy had judged, since their runs were read from files."""
    examples: tuple[ChangedCall, ...]


class BacktestResult(Model):
    coverage: Coverage
    judged: int
    """Calls, and claims to be done."""
    redacted: int
    changes: tuple[RuleChange, ...]
    failed_examples: tuple[str, ...]
    """Each with its line. Applying the YAML would be refused for them."""


def resource_of(policy: pb.Policies.InForce) -> AgentPolicy:
    return AgentPolicy.model_validate_json(policy.manifest_json)


def policies_in_force(policies: pb.Policies) -> PoliciesInForce:
    groups: dict[Standing, Sequence[pb.Policies.InForce]] = {
        "own": policies.own,
        "baseline": policies.baseline,
        "built_in": [policies.built_in],
    }
    return PoliciesInForce(
        items=tuple(
            policy
            for standing, group in groups.items()
            for policy in sorted((_policy(each, standing) for each in group), key=lambda each: each.name)
        ),
        baseline_withheld=policies.baseline_withheld,
    )


def hits_by_rule(counts: pb.HitCounts) -> HitsByRule:
    rules = (RuleHits.model_validate(to_fields(each, defaults=True)) for each in counts.rules)
    return HitsByRule(items=tuple(rules), runs=counts.runs, runs_left_out=counts.runs_left_out)


def rule_hit(hit: pb.Hit) -> RuleHit:
    return RuleHit.model_validate(to_fields(hit, defaults=True))


class Whence(Model):
    """What a page needs of a changed call, and a backtest's report does not say."""

    event_id: str
    capture: Capture
    was_judged: bool


def rule_changes(report: Backtest, whence: Mapping[tuple[str, int], Whence]) -> tuple[RuleChange, ...]:
    """`whence` is by run and seq."""
    groups: dict[tuple[Change | None, str], list[Listed]] = {}
    for call in report.calls:
        groups.setdefault((call.change, call.rule), []).append(call)
    unguarded = Counter(
        (call.change, call.rule) for call in report.calls if not whence[call.run, call.seq].was_judged
    )
    return tuple(
        RuleChange(
            **count.model_dump(),
            unguarded=unguarded[count.change, count.rule],
            examples=tuple(
                _changed(call, whence[call.run, call.seq])
                for call in groups[count.change, count.rule][:CALLS_A_RULE]
            ),
        )
        for count in report.rules
    )


def _changed(call: Listed, whence: Whence) -> ChangedCall:
    told = call.model_dump(include={"call", "before", "after", "reason", "redacted"})
    return ChangedCall(run_id=call.run, event_id=whence.event_id, capture=whence.capture, **told)


def _policy(policy: pb.Policies.InForce, standing: Standing) -> PolicyInForce:
    resource = resource_of(policy)
    prefix = "" if standing == "built_in" else f"{resource.name}/"
    unstored = resource.model_copy(update={"metadata": resource.metadata.model_copy(update={"uid": ""})})
    return PolicyInForce(
        name=resource.name,
        standing=standing,
        selector=resource.spec.selector.match_labels,
        rules=tuple(_rule(each, prefix) for each in resource.spec.rules),
        error=policy.error,
        yaml=as_yaml(unstored),
    )


def _rule(rule: Rule, prefix: str) -> PolicyRule:
    does = rule.decision or ("rewrite" if rule.rewrite else "tell")
    told = rule.model_dump(include={"when", "reason", "context", "overrides", "rewrite"})
    return PolicyRule.model_validate({"name": prefix + rule.name, "does": str(does), **told})
