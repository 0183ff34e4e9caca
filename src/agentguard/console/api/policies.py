from typing import Annotated

from fastapi import APIRouter, Query

from agentguard.console.backtests import backtest_of
from agentguard.console.caller import Caller
from agentguard.console.sampling import heavy_work
from agentguard.console.views.policies import (
    BacktestRequest,
    BacktestResult,
    HitsByRule,
    LatestHits,
    PoliciesInForce,
    hits_by_rule,
    policies_in_force,
    rule_hit,
)

router = APIRouter(prefix="/policies", tags=["policies"])
Days = Annotated[int, Query(ge=1, le=365, description="How far back to look.")]


@router.get("")
def list_policies(people: Caller) -> PoliciesInForce:
    """Your own, a cluster's baseline and the built-in one. For all namespaces, only the last two."""
    return policies_in_force(people.policies())


@router.get("/hits")
def count_hits(people: Caller, days: Days = 7) -> HitsByRule:
    return hits_by_rule(people.hit_counts(days))


@router.get("/hits/latest")
def list_latest_hits(
    people: Caller, rule: Annotated[str, Query(max_length=1024)], days: Days = 7
) -> LatestHits:
    """The latest 20 decisions that cite a rule."""
    return LatestHits(items=tuple(map(rule_hit, people.hits(rule, days))))


@router.post("/backtest")
def backtest_policies(people: Caller, body: BacktestRequest) -> BacktestResult:
    """What these policies, enforced, would have changed in the latest runs. Nothing is applied or run."""
    with heavy_work():
        return backtest_of(people, body.yaml, body.runs)
