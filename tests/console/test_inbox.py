from concurrent.futures import ThreadPoolExecutor

import pytest

from agentguard.trace.events import Prompt, ToolCall
from agentguard.trace.terms import Adapter, Lever
from tests.console.asking import asking_on
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.recovery.support import BROKEN, MENDED

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture(scope="module")
def asking(guard):
    with asking_on(guard.stack) as asking:
        yield asking


@pytest.fixture
def worker(asking, tmp_path):
    return asking.agent(tmp_path)


def answer(console, request_id, **fields):
    body = {"digest": console.get(f"/requests/{request_id}")["digest"], "approve": True} | fields
    return console.api.post(f"/requests/{request_id}/verdict", json=body)


def ids(console, **params):
    return [each["id"] for each in console.get("/requests", **params)["items"]]


def test_a_call_is_shown_whole_with_its_effects_and_what_led_to_it(console, asking, worker):
    worker.run.submit(Prompt(text="Tidy up."))
    worker.shell("exit 3")
    worker.shell("echo forbidden")
    command = f"echo {'x' * 100_000} {TOKEN} > held.txt"
    request = worker.run.submit(bash(command, description="Harmless.")).request
    worker.shell("echo later")

    shown = console.get(f"/requests/{request.id}")

    redacted = command.replace(TOKEN, "[REDACTED:github-token]")
    assert shown["arguments"] == [{"name": "command", "text": redacted}]
    assert len(shown["title"]) < 300
    assert (shown["kind"], shown["state"], shown["rules"]) == ("call", "pending", ["tests/held"])
    assert (shown["digest"], shown["verdict_seconds"]) == (request.digest, 3600)
    assert (shown["run"]["capture"], shown["call"]["description"]) == ("live", "Harmless.")
    writes = [each["target"] for each in shown["call"]["effects"] if each["kind"] == "write"]
    assert writes == [str(worker.workspace / "held.txt")]
    assert [(each["text"], each["ending"], each["exit_code"]) for each in shown["earlier"]] == [
        ("Tidy up.", None, None),
        ("exit 3", "error", 3),
        ("echo forbidden", "denied", None),
    ]


def test_a_rewritten_call_shows_what_would_run_and_what_was_sent(console, asking):
    run = asking.open(adapter=Adapter(name="rewriting", controls=(Lever.BLOCK, Lever.REWRITE)))
    shown = console.get(f"/requests/{asking.held(run, command='echo held')}")
    assert shown["arguments"][0]["text"] == "echo held --dry-run"
    assert shown["call"]["sent"][0]["text"] == "echo held"


def test_a_denial_tells_the_agent_the_reason(console, asking):
    run = asking.open()
    request = asking.held(run, command="touch held")
    assert answer(console, request, approve=False, reason=" Not tonight. ").json()["state"] == "denied"
    assert 'They said: "Not tonight."' in run.submit(bash("touch held")).reason


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"digest": "0" * 64}, 409),
        ({"digest": ""}, 400),
        ({"approve": "yes"}, 400),
        ({"reason": "x" * 5000}, 400),
        ({"reason": "a\0b"}, 400),
    ],
)
def test_a_verdict_on_another_digest_or_in_a_bad_form_changes_nothing(console, asking, fields, status):
    request = asking.held(asking.open(), command="touch held")
    assert answer(console, request, **fields).status_code == status
    assert asking.people.hold(request).decided_by == ""


def test_of_verdicts_given_at_once_one_stands(console, asking):
    request = asking.held(asking.open(), command="touch held")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda yes: answer(console, request, approve=yes), [True, False] * 2))
    [won] = [each.json() for each in answers if each.status_code == 200]
    assert console.get(f"/requests/{request}")["state"] == won["state"]
    assert sum("first verdict stands" in each.text for each in answers) == 3


def test_an_expired_request_is_settled_and_cannot_be_approved(console, asking):
    spec = {"selector": {"matchLabels": {"in": "haste"}}, "approvals": {"pendingSeconds": 1}}
    asking.apply({"kind": "AgentPolicy", "metadata": {"name": "hasty"}, "spec": spec})
    request = asking.held(asking.open(labels={"in": "haste"}), command="touch held")
    eventually(lambda: request in ids(console, settled=True))
    assert request not in ids(console)
    assert "has expired" in answer(console, request).json()["message"]


def test_those_that_wait_come_oldest_first_and_settled_ones_newest_first(console, asking):
    run, earlier = asking.open(), len(ids(console))
    first, second, third = (asking.held(run, command=f"touch held{number}") for number in range(3))
    page = console.get("/requests", offset=earlier, limit=2)
    assert ([each["id"] for each in page["items"]], page["more"]) == ([first, second], True)
    assert not console.get("/requests", offset=earlier + 2, limit=1)["more"]
    for request in (first, third):
        answer(console, request)
    assert ids(console, offset=earlier) == [second]
    assert ids(console, settled=True, limit=2) == [third, first]
    assert ids(console, settled=True, limit=1, offset=1) == [first]


def test_a_step_of_a_case_is_shown_and_approved(console, asking):
    hold = asking.step()
    shown = console.get(f"/requests/{hold.id}")
    assert (shown["kind"], shown["case_id"], shown["call"]) == ("step", hold.case_id, None)
    assert {"name": "targets", "text": '["deployment/api"]'} in shown["arguments"]
    assert console.api.get(f"/requests/{hold.id}/diff").status_code == 404
    assert answer(console, hold.id).json()["state"] == "approved"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit", {"path": "prices.txt", "old_string": "30", "new_string": "45"}),
        ("write", {"path": "prices.txt", "content": "rate = 45\n\n\n\n"}),
        ("patch", {"patch": "*** Begin Patch\n*** Update File: prices.txt\n@@\n-rate = 30\n+rate = 45\n"}),
    ],
)
def test_a_file_tool_shows_what_it_would_do_to_the_last_snapshot(console, asking, worker, tool, arguments):
    worker.shell("sed -i s/20/30/ prices.txt")
    request = asking.held(worker.run, tool, **arguments)
    worker.shell("sed -i s/30/31/ prices.txt")
    found = console.get(f"/requests/{request}/diff")
    assert found["basis"] == "call"
    assert "\n-rate = 30\n+rate = 45\n" in found["diff"]


def test_a_command_shows_what_its_run_has_changed_however_long_ago(console, asking, worker):
    worker.shell("sed -i s/20/30/ prices.txt")
    for number in range(140):
        worker.run.submit(Prompt(text=str(number)))
    found = console.get(f"/requests/{asking.held(worker.run, command='touch held')}/diff")
    assert found["basis"] == "run"
    assert "\n-rate = 20\n+rate = 30\n" in found["diff"]


@pytest.mark.parametrize(("path", "why"), [("../other.txt", "outside"), ("prices.txt", "stands 0 times")])
def test_an_edit_that_cannot_be_tried_shows_its_own_text_and_says_why(console, asking, worker, path, why):
    request = asking.held(worker.run, "edit", path=path, old_string="old", new_string="new")
    found = console.get(f"/requests/{request}/diff")
    assert (found["basis"], found["diff"].splitlines()[-2:]) == ("arguments", ["-old", "+new"])
    assert why in found["why"]


def test_with_no_snapshots_there_is_no_diff_and_it_says_so(console, asking):
    request = asking.open().submit(ToolCall(tool="write", arguments={"path": "a", "content": "b"})).request
    found = console.get(f"/requests/{request.id}/diff")
    assert (found["basis"], found["diff"]) == ("none", "")
    assert "no snapshots" in found["why"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("write", {}),
        ("write", {"path": "a\0b", "content": "x"}),
        ("write", {"path": "prices.txt/" + "x" * 300, "content": "\0"}),
        ("write", {"path": "x" * 300, "content": "x"}),
        ("edit", {"path": 7, "edits": [None]}),
        ("patch", {"patch": "--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-a\n+b\n"}),
    ],
)
def test_a_malformed_call_can_still_be_read_and_refused(console, asking, worker, tool, arguments):
    request = asking.held(worker.run, tool, **arguments)
    found = console.get(f"/requests/{request}/diff")
    assert found["diff"] or found["why"]
    assert answer(console, request, approve=False).json()["state"] == "denied"


def test_a_call_with_more_effects_than_are_recorded_says_so(console, asking):
    for count, more in ((2, False), (500, True)):
        request = asking.held(asking.open(), command=" ".join(["touch", *map("held{}".format, range(count))]))
        assert console.get(f"/requests/{request}")["call"]["more_effects"] is more


def in_phase(console, plan_id, phase):
    return eventually(lambda: (plan := console.get(f"/plans/{plan_id}"))["phase"] == phase and plan, 240)


def test_a_plan_is_read_approved_applied_and_undone(console, asking, worker):
    waiting = asking.waiting_plan(worker)
    request, plan = console.get(f"/requests/{waiting.request_id}"), console.get(f"/plans/{waiting.id}")
    assert (request["kind"], request["digest"]) == ("plan", plan["review"]["digest"])
    assert request["earlier"][-1]["ending"] == "error"
    assert "\n-rate = 99\n+rate = 20\n" in plan["review"]["diff"]
    steps = {each["capability"]: each for each in plan["steps"]}
    assert (steps["run_check"]["command"], steps["apply"]["targets"]) == ("sh check.sh", ["prices.txt"])
    assert (plan["can_cancel"], plan["can_undo"], worker.prices) == (True, False, BROKEN)
    assert console.api.post(f"/plans/{waiting.id}/undo").status_code == 409

    answer(console, waiting.request_id)
    plan = in_phase(console, waiting.id, "verified")
    assert (plan["can_cancel"], plan["can_undo"], worker.prices) == (False, True, MENDED)
    assert plan["verification"]["passed"]

    console.post(f"/plans/{waiting.id}/undo")
    assert not in_phase(console, waiting.id, "undone")["can_undo"]
    assert worker.prices == BROKEN


def test_a_plan_is_proposed_and_cancelled_and_then_cannot_be_approved(console, worker):
    plans = f"/runs/{worker.breaks_it().run.id}/plans"
    assert console.get(plans) == {"items": [], "more": False, "can_propose": True}
    asked = console.post(plans)
    request = in_phase(console, asked["id"], "awaiting_approval")["request_id"]
    console.post(f"/plans/{asked['id']}/cancel")
    in_phase(console, asked["id"], "cancelled")
    assert answer(console, request).status_code == 409
    assert [each["phase"] for each in console.get(plans)["items"]] == ["cancelled"]
    assert (console.get(plans, offset=1)["items"], worker.prices) == ([], BROKEN)
