"""regression.jsonl, through the real stack: each skill's intent, source, tools and gate."""

import json
from pathlib import Path

import pytest

from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import People
from agentguard.investigation.record import Investigation, Question
from agentguard.investigation.skills.catalog import Catalog
from tests.investigation.skills import shop

LINES = Path(__file__).with_name("regression.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def names(stack, tmp_path_factory):
    """What stands for each `{name}` of the set."""
    folder = tmp_path_factory.mktemp("shop")
    for path, text in shop.DOCUMENTS.items():
        (folder / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "docs" / path).write_text(text, encoding="utf-8")
    added = stack.cli("kb", "add", folder / "docs")
    assert added.returncode == 0, added.stderr
    repo = shop.make_repository(folder / "repo")
    found = {"repository": str(folder / "repo"), "commit": repo.git("rev-parse", "HEAD").strip()[:10]}
    for name, text in shop.RUNS.items():
        (folder / f"{name}.json").write_text(text)
        found[name] = json.loads(stack.cli("import", "--json", folder / f"{name}.json").stdout)["id"]
    return found


def ask(stack, question):
    with People(stack.home) as people:
        client = InvestigationsClient(people)
        record, seen = Investigation.model_validate_json(client.ask(question.model_dump_json())), 0
        while record.phase.busy:
            news = json.loads(client.watch(record.id, after=seen, phase=record.phase, wait_seconds=10))
            record = Investigation.model_validate(news["investigation"])
            seen = max([seen, *(each["seq"] for each in news["events"])])
        return record


@pytest.mark.parametrize("line", LINES, ids=[f"{n}-{json.loads(x)['skill']}" for n, x in enumerate(LINES, 1)])
def test_a_question(stack, names, line):
    for name, value in names.items():
        line = line.replace(f"{{{name}}}", value)
    case = json.loads(line)
    record = ask(stack, Question(text=case["question"], repository=names["repository"]))
    answer = record.answer
    assert (record.intent, record.skill, record.phase) == (case["intent"], case["skill"], case["gate"]), (
        answer
    )
    assert [each.tool for each in record.tool_calls] == case["tools"]
    references = " ".join(each.reference for each in answer.citations)
    assert case["source"] in references if case["source"] else not references
    statements = [each for section in answer.sections for each in section.statements]
    assert {n for each in statements for n in each.citations or [0]} == {x.number for x in answer.citations}
    said = "\n".join(each.text for each in statements)
    assert [each for each in case["says"] if each not in said] == [], said
    assert [each for each in case.get("never_says", ()) if each in said] == []
    assert all(each in " ".join(answer.gaps) for each in case.get("gaps", ())), answer.gaps


def test_a_follow_up_is_about_the_earlier_commit(stack, names):
    first = ask(
        stack, Question(text=f"What does commit {names['commit']} touch?", repository=names["repository"])
    )
    second = ask(stack, Question(text="How do we roll it back?", follows=first.id))
    assert f"git revert {names['commit']}" in second.answer.model_dump_json()


def test_a_new_file_counts_from_the_next_question_and_a_bad_one_spoils_nothing(stack, names):
    folder = stack.home.path / "skills"
    folder.mkdir()
    copy = stack.cli("skills", "show", "runbook").stdout.replace("title: {en: Impact,", "title: {en: Harm,")
    (folder / "runbook.yaml").write_text(copy, encoding="utf-8")
    (folder / "bad.yaml").write_text("name: [")
    try:
        record = ask(stack, Question(text="QueueBacklog"))
        tools = stack.cli("skills", "tools", "--json")
    finally:
        for each in folder.iterdir():
            each.unlink()
    assert "Harm" in [each.title for each in record.answer.sections]
    assert "bad.yaml" in " ".join(record.degraded)
    assert "bad.yaml" in tools.stderr
    listed = {each["name"]: each["skills"] for each in map(json.loads, tools.stdout.splitlines())}
    assert listed["git_blame"] == ["pr-review"]


def test_the_set_has_each_skill_answer_and_decline(tmp_path):
    covered = {(case["skill"], case["gate"]) for case in map(json.loads, LINES)}
    skills = Catalog.load(tmp_path).all()
    assert covered == {(each.name, gate) for each in skills for gate in ("answered", "declined")}
