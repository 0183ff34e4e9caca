"""A mistake in a plan's file is answered with its line and its fix."""

from pathlib import Path

import pytest

from agentguard.errors import InvalidInputError
from agentguard.plans.form import check_form
from agentguard.plans.registry import REGISTRY, VERSION, registry_digest, targets_of
from agentguard.plans.scope import targets_for
from agentguard.resources.manifests import read_recovery_plan
from agentguard.resources.recovery_plan import CapabilityName
from tests.plans.support import REVERT, manifest, plan, read

UNDO = "- {name: undo, capability: revert_call, parameters: {call: bad}, targets: [src]}\n"
VERIFY = "- {name: verify, capability: run_check}\n"
APPLY = "- {name: apply, capability: apply}\n"


def test_steps_wait_for_the_one_above_and_apply_takes_their_targets():
    spec = plan(REVERT + "- {name: tell, capability: escalate, parameters: {reason: Look.}, after: []}")
    assert spec.waits == {"undo": (), "verify": ("undo",), "apply": ("verify",), "tell": ()}
    assert targets_of(spec, spec.step("apply")) == ("src",)


def test_a_file_from_windows_is_the_same_plan():
    saved = "\ufeff\r\n" + manifest(REVERT).replace("\n", "\r\n\r\n")
    assert read_recovery_plan(saved.encode(), source="plan.yaml").resource.spec == plan(REVERT)


def test_the_manual_lists_every_capability():
    page = (Path(__file__).parents[2] / "docs/reference/plans.md").read_text()
    assert all(f"| `{name}` |" in page for name in CapabilityName)


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        (
            UNDO.replace("[src]", "[src], after: [verify]") + VERIFY,
            "cycle: undo waits for verify waits for undo",
        ),
        ("- {name: a, capability: run_check, after: [a]}", "cycle: a waits for a"),
        (
            UNDO + VERIFY.replace("}", ", after: [und]}"),
            "no step und, which verify waits for. Its other steps: undo",
        ),
        (VERIFY.replace("verify", "run_check"), "steps[0].name: should be lower-case letters and digits"),
        (VERIFY * 2, "2 steps named verify"),
        (UNDO.replace("src", "../x"), "plan.yaml:5: spec.steps[0].targets[0]: leaves the workspace"),
        (UNDO.replace("src", "src/../../x"), "leaves the workspace"),
        (UNDO.replace("src", "/etc"), "leaves the workspace"),
        (UNDO.replace("src", "~/.ssh"), "leaves the workspace"),
        (UNDO.replace("src", "lib/.GIT/config"), "is in .git"),
        (UNDO.replace("src", "src/*.py"), "is a pattern"),
        (UNDO.replace("src", '"a\\0b"'), "cannot be shown"),
        ("".join(VERIFY.replace("verify", f"v{n}") for n in range(33)), "at most 32 items"),
        (UNDO.replace("bad", "x" * 300_000), "is over 256 KiB"),
        (UNDO.replace("revert_call", "revert"), "not a registered capability. Use revert_call"),
        (
            UNDO.replace("call: bad", "cal: bad") + VERIFY,
            "plan.yaml:5: spec.steps[0].parameters.call: is required",
        ),
        (
            UNDO + VERIFY.replace("}", ", parameters: {command: 'true'}}"),
            "parameters.command: is not a known",
        ),
        (UNDO.replace(", targets: [src]", "") + VERIFY, "spec.steps[0].targets: is required"),
        (VERIFY.replace("}", ", targets: [src]}"), "changes no file"),
        (UNDO, "is never verified"),
        (UNDO + APPLY, "plan.yaml:6: spec.steps[1].capability: would apply what nothing verified"),
        (VERIFY + UNDO + APPLY, "would apply what nothing verified"),
        (VERIFY + APPLY, "has nothing to apply"),
        (UNDO + VERIFY.replace("}", ", after: []}") + APPLY, "must include undo"),
        (UNDO + VERIFY + APPLY.replace("}", ", targets: [src/a.py]}"), "leaves out src"),
        (UNDO + VERIFY + APPLY + VERIFY.replace("verify", "again"), "uses the copy after `apply`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(steps, told):
    with pytest.raises(InvalidInputError) as error:
        check_form(read(steps))
    assert told in str(error.value)


def test_a_change_to_the_registry_needs_a_new_version():
    assert REGISTRY.keys() == set(CapabilityName)
    assert (VERSION, registry_digest()[:12]) == (1, "1c85ab49acdd")


def test_many_or_odd_paths_are_named_by_their_folders():
    assert targets_for(["a/b", "a/b/c", "d"]) == ("a/b", "d")
    assert targets_for(["README", *(f"src/gen/{n}.py" for n in range(500))]) == ("README", "src/gen")
    assert targets_for(["src/caf\udce9", "lib/a*b"]) == ("lib", "src")
    assert targets_for(["~backup", "a"]) == (".",)
