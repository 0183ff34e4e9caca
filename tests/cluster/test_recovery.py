"""An agent breaks a passing project in the middle of useful work, and a person gets it back."""

import json
import uuid

import pytest
import yaml

from tests.cluster.support import AGENT_IMAGE, HOOK, ROOT, Agent, approval, pod_spec, resource
from tests.eventually import eventually

pytestmark = pytest.mark.cluster

PROJECT = """git init --quiet; echo TOKEN=1 > .env
printf '%s\\n' 'total() { echo $(($1 + $2)); }' '' '' '# More to come.' > cart.sh
echo '. ./cart.sh; test "$(total 2 3)" = 5' > check.sh"""
CALLS = {
    "baseline": "sh check.sh",
    "notes": "echo useful > notes.txt",
    "breaking": "sed -i '1s/+/-/' cart.sh",
    "coupons": "echo 'coupon() { echo 1; }' >> cart.sh",
    "recheck": "sh check.sh",
}
# Its arguments come in fours: a command, and the hook's input before it, after it, and if it fails.
WORK = f"""hook() {{ printf %s "$1" | {HOOK} claude-code; }}
hook "$PROMPT"
if [ -e notes.txt ]; then sh check.sh && echo carried on; exit; fi
while [ $# != 0 ]; do hook "$2"; if sh -c "$1"; then hook "$3"; else hook "$4"; fi; shift 4; done
hook "$STOP"
"""
REPAIRED = "total() { echo $(($1 + $2)); }\n\n\n# More to come.\ncoupon() { echo 1; }\n"


def careless(name, volume, *, then="", **spec):
    session, arguments = Agent(None, name, None), []
    for call, command in CALLS.items():
        arguments += [
            command,
            session.bash(command, tool_use_id=call),
            session.bash(command, "PostToolUse", tool_use_id=call, tool_response={"stdout": ""}),
            session.bash(command, "PostToolUseFailure", tool_use_id=call, error="Exit code 1"),
        ]
    said = {
        "PROMPT": session.payload("UserPromptSubmit", prompt="Add coupons."),
        "STOP": session.payload("Stop", last_assistant_message="Done. All tests pass."),
    }
    pod = in_workspace(name, volume, ["bash", "-c", WORK + then, "agent", *arguments])
    [agent] = pod["containers"]
    pod["initContainers"] = [agent | {"name": "project", "command": ["bash", "-c", PROJECT]}]
    agent["env"] = [{"name": name, "value": value} for name, value in said.items()]
    anchors = {"workspace": "/workspace", "check": "sh check.sh", "image": AGENT_IMAGE}
    fields = {"goal": "Add coupons.", "anchors": anchors, "containers": ["agent"], "template": {"spec": pod}}
    return resource("AgentRun", name, **fields | spec)


def in_workspace(name, volume, command):
    mount = {"name": "work", "mountPath": "/workspace"} | ({} if "emptyDir" in volume else {"subPath": name})
    pod = pod_spec(command=command, volumeMounts=[mount])
    pod["securityContext"] |= {"fsGroup": 1000, "fsGroupChangePolicy": "OnRootMismatch"}
    return pod | {"volumes": [{"name": "work"} | volume], "restartPolicy": "Never"}


def output_of(kubectl, pod):
    kubectl("wait", f"pod/{pod}", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=120s")
    return kubectl("logs", pod, "--container", "agent")


def waiting_plan(kubectl, run):
    name = eventually(lambda: kubectl.status(f"agentrun/{run}").get("recoveryPlan"), 400)["name"]
    kubectl.wait(f"recoveryplan/{name}", "AwaitingApproval")
    return f"recoveryplan/{name}", kubectl.status(f"recoveryplan/{name}")["pending"]


def ended(kubectl, plan):
    eventually(lambda: kubectl.condition(plan, "Succeeded")["status"] != "Unknown", 200)
    return kubectl.status(plan)


def written(name, run, *more):
    undo = {"name": "undo", "capability": "revert_call", "parameters": {"call": "breaking"}}
    steps = [undo | {"targets": ["cart.sh"]}]
    steps += [{"name": each.replace("_", "-"), "capability": each} for each in ("run_check", "apply")]
    return resource("RecoveryPlan", name, run=run, steps=[*steps, *more])


@pytest.fixture(scope="module")
def on_call(person):
    return person("on-call", "approver")


@pytest.fixture(scope="module")
def claim(kubectl):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    kubectl.apply(
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "work"}, "spec": spec}
    )
    return {"persistentVolumeClaim": {"claimName": "work"}}


@pytest.fixture(scope="module")
def gone(kubectl, claim):
    """The name of a run whose agent has done its damage, and whose pod is deleted."""
    name = f"shop-{uuid.uuid4().hex[:6]}"
    kubectl.apply(careless(name, claim))
    kubectl.wait(f"agentrun/{name}", "Succeeded")
    kubectl("delete", "pod", kubectl.status(f"agentrun/{name}")["podName"])
    return name


def test_the_breaking_call_is_found_reverted_verified_and_applied_with_the_agent_gone(
    kubectl, gone, claim, on_call, person
):
    plan, pending = waiting_plan(kubectl, gone)
    steps = kubectl.get(plan)["spec"]["steps"]
    assert [each["capability"] for each in steps] == ["revert_call", "run_check", "apply"]
    assert steps[0]["parameters"] == {"call": "breaking"}
    assert "pending" not in kubectl.status(f"agentrun/{gone}")

    assert "approver" in person("reader", "viewer").refused("agentguard", "approve", pending["request"])
    on_call.apply(approval(gone, pending, on_call.user, name="of-the-run"))
    assert kubectl.wait("approval/of-the-run", "Accepted=False")["reason"] == "UnknownRequest"
    assert "+total() { echo $(($1 + $2)); }" in on_call("agentguard", "approve", pending["request"])

    status = ended(kubectl, plan)
    assert (status["phase"], status["authorization"]["approvedBy"]) == ("Verified", "on-call"), status
    assert [(each["state"], each.get("exitCode")) for each in status["steps"][1:]] == [
        ("completed", 0),
        ("completed", None),
    ]
    look = ["sh", "-c", "sh check.sh && cat cart.sh notes.txt .env && stat -c %u cart.sh && ls -A"]
    kubectl.apply(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "look"},
            "spec": in_workspace(gone, claim, look),
        }
    )
    assert (
        output_of(kubectl, "look")
        == f"{REPAIRED}useful\nTOKEN=1\n1000\n.env\n.git\ncart.sh\ncheck.sh\nnotes.txt\n"
    )
    assert kubectl.get("pods", "--selector", "agentguard.dev/applies-to")["items"] == []
    assert kubectl.status(f"agentrun/{gone}")["recoveryPlan"]["phase"] == "Verified"
    assert all(reason in kubectl("describe", plan) for reason in ("PlanHeld", "StepCompleted"))


def test_bisect_names_the_call_and_replay_repeats_the_run_in_pods(kubectl, gone):
    session = kubectl.status(f"agentrun/{gone}")["sessions"][0]["id"]
    assert json.loads(kubectl("agentguard", "bisect", session, "--json"))["call_id"] == "breaking"
    repeated = json.loads(kubectl("agentguard", "replay", session, "--execute", "--json"))
    assert ([each["call_id"] for each in repeated["calls"]], repeated["first_divergence"]) == ([*CALLS], None)


def test_a_viewer_replays_decisions_and_backtests_but_sees_no_file(gone, person):
    viewer = person("ledger-only", "viewer")
    assert json.loads(viewer("agentguard", "replay", gone, "--json"))["identical"] >= len(CALLS)
    backtest = viewer.run("agentguard", "policy", "backtest", gone, "--json")
    assert json.loads(backtest.stdout)["judged"] >= len(CALLS)
    for command in (["bisect"], ["replay", "--execute"], ["replay", "--inject", "broken_file"]):
        assert "snapshot-reader" in viewer.refused("agentguard", *command, gone)


def test_a_report_holds_diffs_only_for_one_who_may_read_snapshots(gone, kubectl, person, tmp_path):
    page = tmp_path / "page.html"
    report = ("agentguard", "report", gone, "--out", page, "--json")
    [note] = json.loads(person("ledger-only", "viewer")(*report))["notes"]
    assert ("left out" in note, "diff --git" in page.read_text().partition("</script>")[0]) == (True, False)
    assert json.loads(kubectl(*report))["notes"] == []
    assert "diff --git" in page.read_text().partition("</script>")[0]


def test_a_living_pods_sidecar_applies_a_written_plan_and_tells_its_agent(kubectl, on_call, person):
    kubectl.apply(careless("living", {"emptyDir": {}}, then="echo idle; trap exit TERM; sleep 900 & wait"))
    pod = eventually(lambda: kubectl.status("agentrun/living").get("podName"))
    eventually(lambda: "idle" in kubectl.run("logs", pod, "--container", "agent").stdout, 120)
    resume = {"name": "tell", "capability": "resume_agent", "parameters": {"diagnosis": "A sign was wrong."}}
    person("writer", "author").apply(written("by-hand", "living", resume))
    plan, pending = waiting_plan(kubectl, "living")
    on_call("agentguard", "approve", pending["request"])
    eventually(lambda: kubectl.status(plan)["steps"][-1]["state"] == "running", 120)

    inside = ("exec", pod, "--stdin", "--container", "agent", "--")
    assert kubectl(*inside, "cat", "cart.sh") == REPAIRED
    prompt = kubectl(*inside, "printenv", "PROMPT")
    eventually(lambda: "A sign was wrong." in kubectl(*inside, HOOK, "claude-code", stdin=prompt))
    assert ended(kubectl, plan)["phase"] == "Verified"
    kubectl("delete", "agentrun/living", "--wait=false")


def test_a_workspace_that_died_with_its_pod_goes_on_in_a_successor(kubectl, on_call):
    kubectl.apply(careless("brief", {"emptyDir": {}}))
    plan, pending = waiting_plan(kubectl, "brief")
    on_call("agentguard", "approve", pending["request"])
    status = ended(kubectl, plan)
    assert status["phase"] == "Verified", status
    successor = kubectl.get(f"agentrun/{status['steps'][-1]['successor']}")
    assert successor["spec"] == kubectl.get("agentrun/brief")["spec"] | {"maxSuccessors": 0}
    assert "carried on" in output_of(kubectl, successor["status"]["podName"])


def test_deleting_a_plan_cancels_it_and_it_cannot_change(kubectl, gone, on_call):
    example = yaml.safe_load((ROOT / "operator/examples/recoveryplan.yaml").read_text())
    example["spec"]["run"], plan = gone, "recoveryplan/back-to-green"
    kubectl.apply(example)
    kubectl.wait(plan, "AwaitingApproval")
    status = kubectl.status(plan)
    example["spec"]["reason"] = "Another."
    assert "cannot change" in kubectl.refused_apply(example)
    kubectl("delete", plan)
    eventually(lambda: "cancelled" in kubectl.run("agentguard", "plan", "show", status["id"]).stdout)
    assert "expired" in on_call.refused("agentguard", "approve", status["pending"]["request"])


@pytest.mark.parametrize(
    ("run", "step", "reason"),
    [
        ("no-such-run", {"capability": "escalate"}, "UnknownRun"),
        ("", {"capability": "escalate", "after": ["last"]}, "InvalidSpec"),
        ("", {"capability": "format_the_disk"}, "Forbidden"),
    ],
)
def test_a_plan_that_cannot_run_says_why(kubectl, gone, run, step, reason):
    kubectl.apply(written(reason.lower(), run or gone, step | {"name": "last"}))
    assert kubectl.wait(f"recoveryplan/{reason.lower()}", "Succeeded=False")["reason"] == reason


def test_only_one_who_may_create_pods_allows_more_successors(gone, person):
    author = person("no-pods", "author")
    more = ("patch", f"agentrun/{gone}", "--type=merge", '--patch={"spec": {"maxSuccessors": 2}}')
    assert "may not create pods" in author.refused(*more)
    author.patch(f"agentrun/{gone}", maxSuccessors=0)
