"""The console's view of a cluster's sealed runs."""

import pytest

from agentguard.client.cluster.people import ClusterPeople
from agentguard.console import sealed_runs
from agentguard.errors import ConflictError, NotFoundError
from tests.evaluation.cluster.support import read


def sealed_in(namespace):
    return sealed_runs.OnCluster(ClusterPeople(None, namespace))


def test_a_sealed_run_is_fetched_and_checked_in_its_own_namespace_alone(cluster, pushed, monkeypatch):
    folder = cluster.run(pushed)
    [listed] = sealed_in("shop").latest(10).items

    shown = sealed_in("shop").checked(listed.id)

    assert (listed.state, shown.name, shown.seal.holds) == ("sealed", "nightly", True)
    assert shown.seal.digest == read(folder, "seal.json")["digest"]
    assert shown.results.confusion == read(folder, "metrics.json")["confusion"]
    with pytest.raises(NotFoundError):
        sealed_in("bank").checked(listed.id)
    monkeypatch.setattr(sealed_runs, "MAX_FETCHED_MIB", 0)
    with pytest.raises(ConflictError, match="eval fetch"):
        sealed_in("shop").checked(listed.id)
