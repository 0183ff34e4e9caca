"""A run's diagnosis, its review and bisect, through the real console, gateway and worker."""

import getpass

import pytest

from agentguard.trace.events import Claim
from tests.console.failed_runs import broken_live, cut_short, diagnosed, rate_limited
from tests.console.recorded_runs import break_the_check, calls, imported
from tests.eventually import eventually


def confirm(console, run, case, **correction):
    body = {"case_id": case["id"], "revision": case["revision"], **correction}
    return console.api.post(f"/runs/{run}/diagnosis/confirmation", json=body)


def test_a_confirmed_diagnosis_is_found_by_the_next_like_run(console, stack):
    first = rate_limited(stack)
    view = diagnosed(console, first)
    assert view["diagnosis"]["failure_class"] == "provider_transport_failure"
    assert (view["diagnosis"]["root"]["event_id"], view["case"]["state"]) == ("refusal", "candidate")

    assert confirm(console, first, view["case"], resolution="Raised the quota").is_success
    assert getpass.getuser() in diagnosed(console, first)["case"]["confirmed"]["by"]
    best = diagnosed(console, rate_limited(stack))["diagnosis"]["similar"]["cases"][0]
    assert (best["case"]["id"], best["case"]["resolution"]) == (view["case"]["id"], "Raised the quota")
    assert best["stages"]["reranked"]["rank"] == 1


def test_an_abstention_says_what_it_lacks_and_can_be_corrected(console, stack):
    run = cut_short(stack)
    view = diagnosed(console, run)
    assert view["diagnosis"]["verdict"] == "abstained"
    assert view["diagnosis"]["missing"]
    assert confirm(console, run, view["case"]).status_code == 400
    named = {"failure_class": "tool_execution_failure"}
    assert confirm(console, run, view["case"], **named, root="event 99").status_code == 400
    case = confirm(console, run, view["case"], **named, root="event 3").json()
    assert (case["state"], case["root"]["event_id"]) == ("confirmed", "listing")


def test_only_the_case_that_was_shown_is_confirmed(console, stack):
    run, other = rate_limited(stack), rate_limited(stack)
    shown = diagnosed(console, run)["case"]
    assert confirm(console, other, shown).status_code == 409
    assert confirm(console, run, shown, resolution="Waited").is_success
    assert confirm(console, run, shown, resolution="Overwritten").status_code == 409
    assert diagnosed(console, run)["case"]["resolution"] == "Waited"


def test_a_healthy_run_has_no_case(console, stack):
    view = diagnosed(console, imported(stack, [*calls(2)[:-1], Claim(seq=9, text="Counted.")]))
    assert (view["diagnosis"]["verdict"], view["case"], view["may_bisect"]) == ("healthy", None, False)


def test_a_run_that_goes_on_is_diagnosed_on_request(console, guard, agent):
    run = break_the_check(guard, agent)
    fresh = console.get(f"/runs/{run}/diagnosis", fresh=True)
    assert (fresh["running"], fresh["events"]) == (True, console.get(f"/runs/{run}")["events"])
    assert fresh["diagnosis"]["evidence"]
    assert console.get(f"/runs/{run}/diagnosis")["diagnosis"] is None


def test_bisect_names_the_call_and_the_run_keeps_its_finding(console, guard, agent):
    run = broken_live(guard, agent)
    token = console.post(f"/runs/{run}/bisections")["token"]
    result = eventually(lambda: console.get(f"/runs/{run[:12]}/bisections/{token}")["result"])
    [suspect] = result["suspects"]
    assert "echo wrong" in suspect["excerpt"]
    assert "+wrong" in result["diff"]
    view = diagnosed(console, run)
    assert view["bisection"]["calls"] == [suspect["event_id"]]
    assert view["diagnosis"]["root"]["event_id"] == suspect["event_id"]


def test_a_run_that_cannot_be_bisected_is_told_why(console, stack):
    run = cut_short(stack)
    token = console.post(f"/runs/{run}/bisections")["token"]
    refusal = eventually(lambda: console.api.get(f"/runs/{run}/bisections/{token}").json().get("message"))
    assert "declares no check" in refusal


@pytest.mark.parametrize(
    "path", ["run_ffffffffff/diagnosis", "{run}/bisections/bisect.1.forged", "{run}/bisections/calls.1.x"]
)
def test_what_is_not_there_is_refused(console, stack, path):
    assert console.api.get("/runs/" + path.format(run=cut_short(stack))).is_client_error
