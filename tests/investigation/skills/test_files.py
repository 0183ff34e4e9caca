"""Users' own skills, and the commands for them. The skill is the one that the manual shows."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from agentguard.cli.main import main
from agentguard.investigation.record import Question
from agentguard.investigation.routing import route
from agentguard.investigation.skills import planning
from agentguard.investigation.skills.catalog import Catalog
from tests.investigation.skills.asking import answered, done

MANUAL = (Path(__file__).parents[3] / "docs/guides/investigator.md").read_text(encoding="utf-8")
SKILL = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]


def skills(*arguments):
    return CliRunner().invoke(main, ["skills", *map(str, arguments)], catch_exceptions=False)


def test_every_builtin_passes_its_own_evaluation(folder):
    result = skills("test", "--json")
    cases = [json.loads(each) for each in result.stdout.splitlines()]
    assert [each for each in cases if not each["passed"]] == []
    assert (result.exit_code, len({each["skill"] for each in cases})) == (0, 10)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_skill_of_the_manual_works_however_it_is_saved(folder, encoding):
    (folder / "Owner.YML").write_text(SKILL, encoding=encoding, newline="\r\n")
    assert skills("test", "service-owner").exit_code == 0
    assert "service-owner" in skills("list").stdout
    assert skills("show", "service-owner").stdout == SKILL


def test_a_step_waits_for_the_value_that_it_needs(folder):
    (folder / "owner.yaml").write_text(SKILL)
    found = route(Question(text="Who owns checkout?"), Catalog.load())
    [first] = planning.next_steps(found.skill, found.question, [])
    calls = [done(first.tool, values={"team": "payments"})]
    [second] = planning.next_steps(found.skill, found.question, calls)
    assert (first.arguments, second.arguments) == ({"name": "checkout"}, {"team": "payments"})
    assert planning.next_steps(found.skill, found.question, [*calls, done(second.tool)]) == []
    assert planning.next_steps(found.skill, found.question, [done(first.tool)]) == []


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("skill.v1", "skill.v2", r":1: version: should be 'agentguard.skill.v1'"),
        ("instructions:", "instruction:", r":\d+: instruction: is not a known field"),
        ("(?P<service>", "((?P<service>", r":\d+: when.phrases\[0\]: is not an RE2 pattern"),
        (
            "catalog.*]",
            "catalog.service]",
            r":\d+: steps\[1\].tool: `catalog.on_call` is not allowed. Add it",
        ),
        ("catalog.*]", "catalog.*, git_dif]", r":\d+: tools\[1\]: .* Did you mean `git_diff`"),
        ("${service}", "${servise}", r"steps\[0\]: `servise` is no input"),
        ("${catalog.service.team}", "${catalog.x.team}", "needs an earlier step"),
        (
            "{type: string}",
            "{type: text}",
            r"input_schema: is not a JSON Schema. Mend `properties.service.type`",
        ),
        ("required: [owner]", "required: [owners]", "`owners` is no section"),
        ("headings: [escalation]", "limit: 2", "draws on nothing"),
        (SKILL, "", "is empty"),
        (SKILL, "- a list", "should be a mapping"),
        (SKILL, "\0\1", "is not UTF-8 text"),
    ],
)
def test_a_bad_file_is_named_with_its_place_and_spoils_no_other(folder, good, bad, message):
    assert good in SKILL
    (folder / "bad.yaml").write_text(SKILL.replace(good, bad).replace("service-owner", "bad"))
    (folder / "good.yaml").write_text(SKILL)
    catalog = Catalog.load()
    [problem] = catalog.problems
    assert problem.startswith(str(folder / "bad.yaml"))
    assert re.search(message, problem), problem
    assert len(catalog.all()) == 11
    assert skills("check").exit_code == skills("check", folder).exit_code == 2


def test_two_files_of_one_name_and_a_missing_folder_are_reported(folder):
    for name in "ab":
        (folder / f"{name}.yaml").write_text(SKILL)
    assert "as a.yaml is" in Catalog.load().problems[0]
    assert "No such file" in Catalog.load(folder / "gone").problems[0]


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("says: [payments", "says: [billing", "does not say “billing"),
        ("who owns", "who runs", "'service' is a required property"),
        ("tools: [catalog.service, catalog.on_call]", "tools: []", "It called catalog.service"),
    ],
)
def test_an_evaluation_can_fail(folder, tmp_path, good, bad, message):
    (tmp_path / "draft.yaml").write_text(SKILL.replace(good, bad))
    result = skills("test", "--json", tmp_path / "draft.yaml")
    assert result.exit_code == 1
    assert message in " ".join(json.loads(result.stdout)["failures"])


async def test_an_answer_that_breaks_the_output_schema_says_so(folder):
    calls = [done("catalog.service", ("other", "It exists.")), done("catalog.on_call", ("result", "Ring 5."))]
    (folder / "owner.yaml").write_text(SKILL.replace("required: [owner]", "required: [escalation]"))
    answer, [degraded] = await answered(Catalog.load(), "Who owns checkout?", {}, calls=calls)
    assert answer.sections
    assert "'escalation' is a required property" in degraded
