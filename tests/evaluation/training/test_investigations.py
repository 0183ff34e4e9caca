import json
import re
from types import SimpleNamespace

import pytest
import yaml

from agentguard.errors import NotFoundError
from agentguard.evaluation.training.answers import row_of
from agentguard.evaluation.training.export import exporting, is_exported
from agentguard.evaluation.training.frozen import FrozenAssets
from agentguard.evaluation.training.investigations import Examiner
from agentguard.evaluation.training.summary import Settings
from agentguard.home import Home
from agentguard.investigation.answer import Answer, Citation, Section, Statement
from agentguard.investigation.calls import Finding, Observation, ToolCall
from agentguard.investigation.memory.record import Memory, Recalled
from agentguard.v1.investigations_pb2 import Investigation
from tests.evaluation.training.support import Folder
from tests.investigation.memory.support import QUESTION, SAID, SECRET, answered

FINDINGS = [Finding(topic="file", says=f"File {n} changed.", reference=f"f{n}.py") for n in range(200)]
DIFF = ToolCall(tool="git_diff", outcome="done", observation=Observation(findings=FINDINGS))
DENIED = ToolCall(tool="desk.close", arguments={"token": SECRET}, outcome="denied", problem="Not allowed.")
FROZEN = "a" * 64


def with_tools():
    citations = [
        *answered().answer.citations,
        Citation(number=2, kind="tool", id="git_diff", reference="f7.py", excerpt="File 7 changed.\n+ x"),
    ]
    statements = [Statement(text=SAID, citations=[1]), Statement(text="+ x", code=True, citations=[2])]
    answer = Answer(sections=[Section(name="a", title="A", statements=statements)], citations=citations)
    return answered(f"What of {SECRET}?", answer=answer, tool_calls=[DIFF, DENIED])


def export(out, *investigations):
    """Of a ledger that holds no run, and knows one fingerprint to be frozen."""

    def listed(_, request):
        page = investigations[request.offset :][: request.limit]
        return [Investigation(investigation_json=each.model_dump_json()) for each in page]

    def gone(run_id):
        raise NotFoundError(run_id)

    people = SimpleNamespace(namespace=None, _many=listed, run=gone, frozen=lambda asked, _: asked & {FROZEN})
    frozen = FrozenAssets(Home(out.parent / "home"), [], people)
    with exporting(out, Settings(), frozen) as job:
        job.take_investigations(Examiner(people, frozen, 64_000).rows())
        job.finish()
    return Folder(out)


def test_a_row_has_in_its_prompt_all_that_its_completion_cites():
    row = row_of(with_tools(), 64_000)
    assert [each["role"] for each in row["prompt"]] == ["system", "user", *["assistant", "tool"] * 2]
    asked, diff, denied = (row["prompt"][place]["content"] for place in (1, 3, 5))
    assert re.findall(r"\[\d\]", row["completion"][0]["content"]) == ["[1]", "[2]"]
    assert f"[1] db.md:1-3\n{SAID}" in asked
    assert diff.startswith("[2] f7.py\nFile 7 changed.\n+ x\n\nf0.py")
    assert "Not allowed." in denied
    assert [each["function"]["name"] for each in json.loads(row["tools"])] == ["git_diff"]
    assert not any(each in json.dumps(row) for each in (SECRET, "someone"))


def test_uncited_findings_make_room_and_cited_ones_are_never_cut():
    assert row_of(with_tools(), 2000)["prompt"][3]["content"].endswith("+ x\n\n[199 findings are left out]")
    assert row_of(with_tools(), 500) == "too_long"


def test_investigations_alone_make_an_export_whatever_their_order(tmp_path):
    declined = answered("Bread?", phase="declined", answer=Answer(gaps=["No document fits."]))
    asked = [declined, *(answered(f"{QUESTION} {number}") for number in range(120))]
    folder = export(tmp_path / "one", *asked)
    assert folder.files == export(tmp_path / "two", *reversed(asked)).files
    assert folder.summary["investigations"]["outcomes"] == {"answered": 120, "declined": 1}
    [info] = yaml.safe_load(folder.files["README.md"].decode().split("---")[1])["dataset_info"]
    assert [each["name"] for each in info["features"]] == list(folder.rows("investigations")[0])
    assert is_exported(str(folder.path / "investigations.jsonl"))


def recalling_a_frozen_run():
    fields = {"kind": "procedural", "origin": "recovery", "created": "2024-01-01T00:00:00Z"}
    memory = Memory(id="m", source_id="plan", text="x", fingerprints=[FROZEN], **fields)
    parts = dict.fromkeys(["score", "relevance", "recency", "task", "importance"], 1)
    return [Recalled(memory=memory, is_evidence=True, **parts)]


@pytest.mark.parametrize(
    ("reason", "fields"),
    [
        ("repeated", {}),
        ("unanswered", {"phase": "failed"}),
        ("unchecked", {"run": "run_" + "1" * 20}),
        ("test_data", {"memories": recalling_a_frozen_run()}),
        ("test_data", {"tool_calls": [DIFF.model_copy(update={"tool": "read_evaluation"})]}),
        ("marked", {"answer": Answer(gaps=[f"Nothing tells of {SECRET}."])}),
    ],
)
def test_what_is_left_out_is_counted_and_explained(out, reason, fields):
    folder = export(out, answered(), answered(**fields))
    assert (len(folder.rows("investigations")), folder.summary["left_out"]["investigations"]) == (
        1,
        {reason: 1},
    )
    assert f"`{reason}`" in folder.files["README.md"].decode()
