"""`eval push`, `list`, `fetch` and `remove`."""

import json

import pytest
import yaml

from agentguard.cli.kubectl import transfers
from agentguard.client.cluster.people import ClusterPeople
from agentguard.diagnosis.cases.case import Case
from agentguard.diagnosis.cases.review import Review
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.evaluation.adjudication.judge import adjudicate
from agentguard.evaluation.cluster.folders import append
from agentguard.ledger import evaluation_folders
from agentguard.ledger.cases import Cases
from agentguard.ledger.ledger import Ledger
from agentguard.resources.frozen_evaluation import FrozenEvaluation
from agentguard.v1 import evaluations_pb2 as pb
from tests.evaluation.runner.support import dying


def stored_files(cluster):
    return len(cluster.owner.do(cluster.owner.database.rows("SELECT 1 FROM evaluation_files")))


def test_a_push_prints_a_manifest_that_runs_the_set(cluster, frozen):
    folder = frozen.path.rename(frozen.path.with_name("My Incidents_2026"))

    printed = FrozenEvaluation.model_validate(yaml.safe_load(cluster.cli("push", folder).stdout))

    assert (printed.name, printed.metadata.namespace) == ("my-incidents-2026", "shop")
    assert printed.spec.set == frozen.digest


def test_a_push_that_was_cut_off_cannot_be_run_and_goes_on_where_it_stopped(cluster, frozen, monkeypatch):
    monkeypatch.setattr(transfers, "_FILES_A_CALL", 1)
    with dying(ClusterPeople, "push_set_files", at=3):
        cluster.cli("push", frozen.path)
    assert "incomplete" in cluster.cli("list").stdout
    assert not cluster.start(uid := cluster.add(frozen))

    assert [cluster.json("push", frozen.path)["created"] for _ in range(2)] == [True, False]

    assert cluster.calls.count("PushSetFiles") == len(frozen.manifest.files)
    assert cluster.start(uid)


def test_an_edited_set_is_refused_here_and_by_the_gateway(cluster, pushed):
    (pushed.path / "labels.jsonl").write_bytes(edited := pushed.read("labels.jsonl") + b"\n")

    assert "labels.jsonl" in cluster.cli("push", pushed.path, code=2).stderr
    with pytest.raises(InvalidInputError, match="not one of those"):
        cluster.answer("shop", "PushSetFiles", pb.PushSetFilesRequest(digest=pushed.digest, files=[edited]))


def test_a_file_past_the_limit_is_named_before_anything_is_sent(cluster, frozen, monkeypatch):
    monkeypatch.setattr(transfers, "MAX_FILE_BYTES", 100)
    assert "manifest.json: is over" in cluster.cli("push", frozen.path, code=2).stderr
    assert cluster.calls == []


def test_a_namespace_has_only_so_much_room(cluster, frozen):
    cluster.room = (frozen.path / "manifest.json").stat().st_size
    assert "eval remove" in cluster.cli("push", frozen.path, code=1).stderr
    assert stored_files(cluster) == 1


def test_a_set_is_refused_while_the_case_index_holds_one_of_its_runs(cluster, frozen, case):
    case, database = Case.model_validate(case), cluster.owner.database

    async def index():
        await Review(Ledger(database)).take_in([case], "shop", "on-call")

    cluster.owner.do(index())
    marks = [case.run.fingerprint.content]

    assert case.id in cluster.cli("push", frozen.path, code=1).stderr
    cluster.cli("push", frozen.path, namespace="other")

    assert [cluster.owner.do(Cases(database).frozen(each, marks)) for each in ("shop", "other")] == [
        set(),
        {*marks},
    ]


def test_files_larger_than_a_call_come_whole(cluster, pushed, monkeypatch):
    monkeypatch.setattr(evaluation_folders, "_PAGE_BYTES", 3000)
    run = cluster.run(pushed)
    assert (run / "metrics.json").stat().st_size > 6000
    assert (run / "audits.jsonl").read_bytes() == b""
    assert adjudicate(run).holds


def test_a_folder_that_was_changed_in_the_ledger_is_not_kept(cluster, pushed):
    cluster.run(pushed)
    change = (
        "UPDATE evaluation_files SET data = data || '\\x0a' WHERE position('agentguard.metrics' IN data) > 0"
    )
    cluster.owner.do(cluster.owner.database.rows(change))
    (parent := cluster.folder / "fetched").mkdir()

    assert "does not have its seal" in cluster.cli("fetch", "nightly", parent / "run", code=1).stderr
    assert list(parent.iterdir()) == []


def test_a_fetch_fills_an_empty_folder_and_overwrites_nothing(cluster, pushed):
    cluster.run(pushed)
    (folder := cluster.folder / "copy").mkdir()

    cluster.cli("fetch", "frozenevaluation/nightly", folder)

    assert "is there already" in cluster.cli("fetch", "nightly", folder, code=2).stderr
    assert adjudicate(folder).holds


@pytest.mark.parametrize("name", ["../beside", "set/../../beside"])
def test_no_file_is_written_outside_the_folder(tmp_path, name):
    with pytest.raises(ConflictError):
        append(tmp_path / "run", name, b"")
    assert list(tmp_path.iterdir()) == []


def test_removing_a_set_frees_its_room_and_keeps_its_attempts(cluster, pushed):
    uid = cluster.apply(pushed)
    list(cluster.shard(uid))
    assert "nightly is reading it" in cluster.cli("remove", pushed.digest, code=1).stderr
    cluster.delete(uid)

    assert cluster.json("remove", pushed.digest)["sealed_runs"] == 1

    assert stored_files(cluster) == 0
    assert "was removed" in cluster.cli("fetch", "nightly", cluster.folder / "gone", code=1).stderr
    listed = cluster.json("list")
    assert (listed["pushed"], [each["seal"] for each in listed["attempts"]]) == ([], [cluster.get(uid).seal])
    cluster.cli("push", pushed.path)
    assert json.loads((cluster.run(pushed) / "run.json").read_text())["attempt"]["kind"] == "development"


def test_a_set_cannot_take_more_of_a_nodes_disk_than_of_its_namespaces_room(cluster, pushed):
    files = pushed.manifest.files
    copies = {f"objects/{number:064x}": files["labels.jsonl"] for number in range(3)}
    manifest = pushed.manifest.model_copy(update={"files": files | copies}).as_file()

    with pytest.raises(InvalidInputError, match="under two names"):
        cluster.answer("shop", "PushSet", pb.PushSetRequest(manifest=manifest))
