"""A rolling upgrade under load, and the way back."""

from contextlib import ExitStack

import pytest

from tests.cluster.caller import Caller, assert_all_recorded
from tests.cluster.release import Release
from tests.cluster.support import HELD, Agent, answer, approval, keys, pod_spec, pod_uids
from tests.eventually import eventually

pytestmark = pytest.mark.cluster
REPLACED = ("gateway", "worker", "operator")
CHANGES = [f"{component}.resources.requests.cpu=101m" for component in REPLACED]


def replace_every_pod(admin, callers, change):
    old, calls = pod_uids(admin, *REPLACED), [len(each.allowed) for each in callers]
    assert len(old) == 4
    change()
    eventually(lambda: not old & pod_uids(admin, *REPLACED), seconds=120)
    assert min(len(each.allowed) - before for each, before in zip(callers, calls, strict=True)) > 10
    for each in callers:
        each.goes_on()


def test_an_upgrade_and_its_rollback_fail_no_call_and_keep_a_held_one_waiting(admin, kubectl, agent):
    template = {"spec": pod_spec(resources={"requests": {"cpu": "300m"}})}  # or starting pods starve them
    release, pods = Release(admin), [agent(mode="enforce", template=template) for _ in range(2)]
    held, kept = pods[0], (pod_uids(admin, "postgres"), keys(admin))
    hook = held.start(held.bash(HELD), wait=800)
    pending = held.pending(HELD)

    with ExitStack() as load:
        sessions = [Agent(kubectl, each.run, each.pod) for each in pods * 2]
        callers = [load.enter_context(Caller(each, pause=0.2)) for each in sessions]
        try:
            replace_every_pod(admin, callers, lambda: release.install(*CHANGES))
        finally:
            replace_every_pod(admin, callers, lambda: release("rollback", "agentguard", "--wait"))

    assert [reason for each in callers for reason in each.blocked] == []
    assert (pod_uids(admin, "postgres"), keys(admin)) == kept
    assert (hook.poll(), held.pending(HELD)) == (None, pending)
    kubectl.apply(approval(held.run, pending, kubectl.user))
    assert answer(hook) is None
    assert_all_recorded(*callers)
    print(f"{sum(len(each.allowed) for each in callers)} calls")
