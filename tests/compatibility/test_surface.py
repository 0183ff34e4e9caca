"""What each release declared is still there, and each comparison notices what it is there to notice."""

import copy
from functools import cache, reduce
from operator import getitem

import pytest
from click.testing import CliRunner
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from agentguard import __version__
from scripts.surface.protos import descriptors
from tests.compatibility import facts, record
from tests.compatibility.facts import FACTS, lost, of_protos
from tests.compatibility.release import Release, releases
from tests.compatibility.shapes import SHAPES

each_release = pytest.mark.parametrize("release", releases(), ids=lambda each: each.path.name)
FIRST = releases()[0]
GONE = object()


@cache
def today(name):
    return SHAPES[name].current()


def pinned_protos(release):
    return FileDescriptorSet.FromString(release.descriptors.read_bytes())


@each_release
@pytest.mark.parametrize("name", SHAPES)
def test_no_shape_is_broken(release, name):
    assert SHAPES[name].broken(release.read(name), today(name)) == []


@each_release
@pytest.mark.parametrize("name", FACTS)
def test_no_fact_is_lost(release, name):
    assert release.read(name)
    assert lost(release.read(name), FACTS[name]()) == []


@each_release
def test_the_wire_contract_has_only_grown(release):
    assert lost(of_protos(pinned_protos(release)), of_protos(descriptors())) == []


def changed(name, path, value):
    """What is broken if the first release's pin is edited at that path."""
    old = FIRST.read(name)
    new = copy.deepcopy(old)
    *above, last = [int(step) if step.isdigit() else step for step in path.split(" > ")]
    parent = reduce(getitem, above, new)
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    return SHAPES[name].broken(old, new)


LIST = "agentguard runs list"
SPEC = "AgentRun.v1alpha1 > taken > properties > spec"
STATUS = "AgentRun.v1alpha1 > given > properties > status"
DIAGNOSIS, TRACE = "agentguard.diagnosis.v1", "agentguard.canonical-trace.v1 > $defs"
API = "agentguard.console-api.v1"
SUBMIT = "agentguard.client.Run.submit"


@pytest.mark.parametrize(
    ("name", "path", "value", "told"),
    [
        ("commands", LIST, GONE, "runs list: is gone"),
        ("commands", "kubectl agentguard > properties > -n", GONE, ".-n: is gone"),
        ("commands", f"{LIST} > required", ["argument 1"], "argument 1: is now required"),
        ("commands", f"{LIST} > properties > --limit > default", 50, "--limit: its default changed"),
        ("commands", f"{LIST} > properties > --json > type", "string", "--json: is no longer boolean"),
        ("commands", "agentguard mcp > properties > --mode > enum", ["enforce"], "'observe' is gone"),
        ("resources", f"{SPEC} > properties > goal", GONE, ".spec.goal: is gone"),
        ("resources", f"{SPEC} > required", ["goal"], ".spec.goal: is now required"),
        ("resources", f"{SPEC} > properties > goal > maxLength", 80, "maxLength is tighter"),
        ("resources", f"{SPEC} > properties > goal > pattern", "^A", "pattern changed"),
        ("resources", f"{SPEC} > x-kubernetes-validations", [{"rule": "has(self.goal)"}], "the new rule"),
        ("resources", f"{STATUS} > required", [], ".status.phase: may now be missing"),
        ("records", f"{DIAGNOSIS} > properties > tool_calls > type", "string", "is no longer integer"),
        ("records", f"{DIAGNOSIS} > properties > source > type", ["string", "null"], "may now be null"),
        ("records", f"{DIAGNOSIS} > $defs > Place > properties > event_id", GONE, ".root.event_id: is gone"),
        ("records", f"{TRACE} > ToolCall > properties > cwd", GONE, ".cwd: is gone"),
        ("records", f"{TRACE} > RunEnd > required", ["reason"], ".reason: is now required"),
        ("console-api", f"{API} > given > properties > GET /api/v1/runs", GONE, "/runs: is gone"),
        (
            "console-api",
            f"{API} > taken > properties > GET /api/v1/runs > required",
            ["x"],
            "is now required",
        ),
        ("console-api", f"{API} > components > schemas > Memory > properties > text", GONE, ".text: is gone"),
        ("chart-values", "values > properties > gateway > properties > replicas", GONE, "replicas: is gone"),
        ("chart-values", "values > definitions > quantity > type", "string", "is no longer number"),
        ("python", "agentguard.sdk.Guard", GONE, "Guard: is gone"),
        ("python", f"{SUBMIT} > taken > properties > event > position", 2, "event: its position changed"),
        ("python", f"{SUBMIT} > taken > required", ["self", "event", "wait"], "wait: is now required"),
        ("python", f"{SUBMIT} > given > properties > result > type", "bool", "is no longer Decision"),
        (
            "python",
            "agentguard.errors.NotFoundError > given > enum",
            ["NotFoundError"],
            "'AgentGuardError' is gone",
        ),
    ],
)
def test_a_break_is_noticed(name, path, value, told):
    assert [each for each in changed(name, path, value) if told in each]


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("commands", "agentguard runs count", {"properties": {}}),
        ("commands", f"{LIST} > properties > --since", {"type": "string"}),
        ("resources", f"{SPEC} > properties > owner", {"type": "string"}),
        ("resources", f"{SPEC} > properties > goal > maxLength", 2**20),
        ("records", f"{DIAGNOSIS} > properties > cost", {"type": "number"}),
        ("chart-values", "values > properties > gateway > properties > replicas > type", "number"),
        ("python", f"{SUBMIT} > taken > properties > note", {"type": "str", "default": ""}),
    ],
)
def test_an_addition_is_no_break(name, path, value):
    assert changed(name, path, value) == []


@pytest.mark.parametrize(
    ("edit", "breaks"),
    [
        pytest.param(lambda file: file.message_type[0].field.pop(), True, id="a field removed"),
        pytest.param(
            lambda file: setattr(file.message_type[0].field[0], "number", 99), True, id="renumbered"
        ),
        pytest.param(lambda file: setattr(file.message_type[0].field[0], "type", 8), True, id="retyped"),
        pytest.param(lambda file: setattr(file.message_type[0].field[0], "label", 3), True, id="repeated"),
        pytest.param(lambda file: file.enum_type[0].value.pop(), True, id="a value removed"),
        pytest.param(lambda file: file.service[0].method.pop(), True, id="a method removed"),
        pytest.param(
            lambda file: setattr(file.service[0].method[0], "server_streaming", True), True, id="streamed"
        ),
        pytest.param(
            lambda file: file.message_type[0].field.add(name="new", number=99), False, id="a field added"
        ),
    ],
)
def test_a_change_to_the_wire_is_judged(edit, breaks):
    def joined():
        by_name = {file.name.rpartition("/")[2]: file for file in pinned_protos(FIRST).file}
        by_name["agent.proto"].enum_type.extend(by_name["events.proto"].enum_type)
        return FileDescriptorSet(file=[by_name["agent.proto"]])

    new = joined()
    edit(new.file[0])
    assert bool(lost(of_protos(joined()), of_protos(new))) == breaks


def test_an_edited_migration_is_noticed(monkeypatch, tmp_path):
    first = facts.MIGRATIONS[1]
    (edited := tmp_path / first.name).write_bytes(first.read_bytes() + b"-- an afterthought\n")
    monkeypatch.setitem(facts.MIGRATIONS, 1, edited)
    assert lost(FIRST.read("migrations"), FACTS["migrations"]())[0].startswith(first.name)


def test_a_dropped_label_is_noticed(monkeypatch):
    monkeypatch.setattr("agentguard.gateway.metrics.DECISIONS._labelnames", ("namespace", "outcome"))
    assert lost(FIRST.read("metrics"), FACTS["metrics"]()) == [
        "agentguard_decisions_total has the label mode"
    ]


def test_a_dropped_word_of_cel_is_noticed(monkeypatch):
    monkeypatch.setattr(facts.cel, "VOCABULARY", {})
    assert "effect.kind may be 'write'" in lost(FIRST.read("cel"), FACTS["cel"]())


def test_a_release_is_not_recorded_again_by_accident(monkeypatch, tmp_path):
    (tmp_path / __version__).mkdir()
    monkeypatch.setattr(record, "RELEASES", tmp_path)
    done = CliRunner().invoke(record.record)
    assert (done.exit_code, "is pinned already" in done.output) == (1, True)


def test_a_path_of_this_machine_is_found_even_in_bytes(tmp_path):
    (tmp_path / "dump.sql").write_text("\\\\x" + __file__.encode().hex())
    assert record.traces_of_the_machine(Release(tmp_path))
