"""A recovery that really ran, in its run's case graph."""

import json

from tests.recovery.support import REPAIR


def test_a_recovery_goes_from_blocked_to_completed_and_lints_clean(site, agent):
    def graph():
        assert site.cli("case", "lint", agent.run.id, "--strict").exit_code == 0
        return json.loads(site.cli("case", "export", agent.run.id, "--format", "json").stdout)

    manifest = agent.breaks_it().manifest(*REPAIR)
    site.cli("apply", "-f", "-", stdin=json.dumps(manifest))
    plan = site.settled(site.people.plan(manifest["metadata"]["name"]))
    assert {each["state"] for each in graph()["frontier"]} == {"blocked"}

    site.carried_out(plan)
    done = graph()
    steps = {each["node"] for each in done["frontier"] if each["state"] == "completed"}
    assert len(steps) == len(REPAIR)
    assert steps <= {each["source"] for each in done["edges"] if each["relation"] == "approved_by"}
    assert steps <= {each["node"] for each in done["tracks"]["observed"] if each["ended"]}
    assert [each["status"] for each in done["nodes"] if each["type"] == "approval"] == ["used"]
