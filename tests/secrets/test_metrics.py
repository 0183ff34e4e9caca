"""A laptop serves no metrics, so a cluster's gateway is run in this process."""

from typing import get_args

from prometheus_client import generate_latest

from agentguard.trace.events import AgentEvent
from tests.isolation.conftest import tenants  # noqa: F401 - a fixture
from tests.secrets.planting import CONTROL, Planter


async def test_metrics_name_a_namespace_and_nothing_that_an_agent_sent(tenants):  # noqa: F811
    plant, [run] = Planter(), await tenants.runs(CONTROL)
    tenants.start_writing()

    for kind in get_args(AgentEvent):
        await tenants.send(run, kind(**plant.filled(kind, traceparent="")))

    assert plant.found_in(generate_latest()) == {CONTROL}
