"""Backtests YAML from a page. The baseline comes from the gateway, where `policy backtest` takes files."""

from collections.abc import Iterator, Sequence
from functools import partial

from agentguard.client.people import BasePeople
from agentguard.console.sampling import LatestRuns
from agentguard.console.views.policies import BacktestResult, Whence, resource_of, rule_changes
from agentguard.errors import InvalidInputError
from agentguard.evaluation.backtesting import Candidate
from agentguard.guard.examples import checked, checked_for_cluster, try_cluster_examples, try_examples
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.guard.policy_files import compile_policies, located
from agentguard.replay.scoring import Scorer
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.manifests import Manifest, read_manifests

_SOURCE = "yaml"


def backtest_of(people: BasePeople, yaml: str, runs: int) -> BacktestResult:
    if people.namespace == "":
        raise InvalidInputError("A policy binds the runs of its own namespace", fix="Choose one.")
    baseline = _baseline(people)
    own = _compiled(yaml, baseline, people.namespace)
    candidate = Candidate([policy for _, policy in own], baseline or ())
    latest, scorer, whence = LatestRuns(people, runs), Scorer(None), {}
    for recording in latest:
        judged = list(candidate.judge(recording))
        scorer.take(recording.source, judged)
        for each in judged:
            if each.change:
                whence[recording.source, each.event.seq] = Whence(
                    event_id=each.event.id, capture=each.event.capture, was_judged=bool(each.recorded)
                )
    report = scorer.report()
    return BacktestResult(
        coverage=latest.coverage,
        judged=report.judged,
        redacted=report.redacted,
        changes=rule_changes(report, whence),
        failed_examples=tuple(_failed_examples(own, baseline)),
    )


def _baseline(people: BasePeople) -> list[CompiledPolicy] | None:
    """None on a laptop, and where it is withheld: then nothing can be said of what it would refuse."""
    policies = people.policies()
    if people.namespace is None or policies.baseline_withheld:
        return None
    return [CompiledPolicy(resource_of(each)) for each in policies.baseline]


def _compiled(
    yaml: str, baseline: Sequence[CompiledPolicy] | None, namespace: str | None
) -> list[tuple[Manifest, CompiledPolicy]]:
    manifests = read_manifests(yaml.encode(errors="replace"), source=_SOURCE)
    check = checked if baseline is None else partial(_checked_in, namespace, baseline)
    policies = compile_policies(manifests, check)
    if manifests and not policies:
        raise InvalidInputError("holds no AgentPolicy", place=_SOURCE, fix="Add one, or leave it empty.")
    return policies


def _checked_in(
    namespace: str | None, baseline: Sequence[CompiledPolicy], policy: AgentPolicy
) -> CompiledPolicy:
    metadata = policy.metadata.model_copy(update={"namespace": namespace})
    return checked_for_cluster(policy.model_copy(update={"metadata": metadata}), baseline)


def _failed_examples(
    own: Sequence[tuple[Manifest, CompiledPolicy]], baseline: Sequence[CompiledPolicy] | None
) -> Iterator[str]:
    peers = [policy for _, policy in own]
    for manifest, policy in own:
        trials = (
            try_examples(policy, peers) if baseline is None else try_cluster_examples(policy, peers, baseline)
        )
        yield from (str(located(each.failure, manifest)) for each in trials if each.failure)
