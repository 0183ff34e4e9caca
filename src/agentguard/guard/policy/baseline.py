"""Refuses what a policy asks for and a cluster would not grant. The rulebook holds the floor regardless."""

from agentguard.guard.policy.compiled import CompiledPolicy, PolicyError, built_in_policy
from agentguard.guard.policy.rulebook import NAMESPACE_LABEL, Rulebook
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.trace.events import Outcome


def check_baseline(policy: AgentPolicy) -> None:
    for label in sorted(policy.spec.selector.match_labels.keys() - {NAMESPACE_LABEL}):
        raise PolicyError(
            policy,
            ("spec", "selector", "matchLabels", label),
            "is a label that a run's author sets, and so could leave out",
            fix=f"A baseline policy may select only by {NAMESPACE_LABEL}.",
        )


def check_local(compiled: CompiledPolicy, floor: Rulebook) -> None:
    policy = compiled.resource
    if any(each.resource.name == policy.name for each in floor.policies):
        raise PolicyError(
            policy,
            ("metadata", "name"),
            "is a baseline policy's, and decisions could not tell the two apart",
            fix="Choose another name.",
        )
    if policy.spec.waivable:
        raise PolicyError(
            policy,
            ("spec", "waivable"),
            "counts only in a baseline policy",
            fix=f"Remove it. {how_to_waive(policy.spec.waivable[0])}",
        )
    waives_built_in = any(rule.name in floor.waivable for rule in built_in_policy().rules)
    for rule in compiled.rules:
        for name in rule.spec.overrides:
            if name in floor.floor_rules and name not in floor.waivable:
                raise PolicyError(
                    policy,
                    ("spec", "rules", rule.position, "overrides"),
                    f"names {name}, which the baseline does not waive",
                    fix=how_to_waive(name),
                )
        if rule.spec.decision is Outcome.ALLOW and not (rule.spec.overrides or waives_built_in):
            raise PolicyError(
                policy,
                ("spec", "rules", rule.position, "decision"),
                "makes an exception to the built-in rules, and the baseline waives none of them",
                fix=how_to_waive("the rule that stops the call"),
            )


def how_to_waive(rule: str) -> str:
    return (
        f"Ask the cluster's administrator to add {rule} to `spec.waivable` "
        "of an AgentPolicy in AgentGuard's own namespace."
    )
