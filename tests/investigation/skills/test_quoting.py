"""The answer with no model."""

from pathlib import Path

import pytest

from agentguard.investigation.calls import Finding, ToolCall
from tests.investigation.skills.asking import answered, done, recalled, said
from tests.investigation.skills.shop import DOCUMENTS

PUBLIC = sorted((Path(__file__).parents[4] / "shared/data/runbooks").rglob("*.md"))


def runbook(mitigation):
    return {
        "DiskFull.md": f"# DiskFull\n\n## Meaning\n\nThe disk is full.\n\n## Mitigation\n\n{mitigation}\n"
    }


async def test_each_statement_is_in_the_lines_that_it_cites(catalog):
    answer, _ = await answered(catalog, "QueueBacklog", DOCUMENTS)
    assert [x.name for x in answer.sections][:4] == ["meaning", "impact", "diagnosis", "mitigation"]
    lines = DOCUMENTS["runbooks/QueueBacklog.md"].split("\n")
    for statement in (x for each in answer.sections for x in each.statements):
        [number] = statement.citations
        first, _, last = answer.citations[number - 1].reference.rpartition(":")[2].partition("-")
        assert statement.text in "\n".join(lines[int(first) - 1 : int(last or first)])


async def test_a_command_that_spans_chunks_stays_whole(catalog):
    script = "\n".join(
        f"# step {n}\nprune --older-than={n}d /var/cache/part-{n}\n" for n in range(60)
    ).strip()
    answer, _ = await answered(catalog, "DiskFull", runbook(f"```sh\n{script}\n```"))
    [statement] = answer.sections[1].statements
    assert (statement.code, statement.text) == (True, script)
    assert len(statement.citations) > 1


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Run **`df`** on <node>. <!-- not this -->", ["Run `df` on <node>."]),
        (
            "Read [this](https://example.com/a) and [[Disks|that]].",
            ["Read this (https://example.com/a) and that."],
        ),
        ("<details>\n<summary>More</summary>\n\nGrow it.\n\n</details>", ["Grow it."]),
        ("| size | do |\n|---|---|\n| small | grow it |", ["small: grow it"]),
        ("3. Stop it.\n4. Grow it.", ["3. Stop it.", "4. Grow it."]),
        ("Prune:\n\n```sh\n# TODO: Command needed\n```\n\nGrow it.", ["Grow it."]),
        ("```sh\ndf -h\n\n## Notes\n\nNever closed.", ["df -h"]),
        ("Clear the todo list.", ["Clear the todo list."]),
        ("### Grow\n\nTBD\n\n### Prune\n\nDrop old logs.", ["Prune: Drop old logs."]),
    ],
)
async def test_markdown_is_quoted_as_it_reads(catalog, written, shown):
    answer, _ = await answered(catalog, "DiskFull", runbook(written))
    assert said(answer, "mitigation") == shown


@pytest.mark.parametrize(
    ("question", "gap"), [("DiskFull", "only a placeholder"), ("DiskFull 怎么办", "占位符")]
)
async def test_a_placeholder_is_a_gap_in_the_language_of_the_question(catalog, question, gap):
    answer, _ = await answered(catalog, question, runbook("TODO"))
    assert said(answer, "mitigation") == []
    assert gap in " ".join(answer.gaps)


async def test_a_runbook_of_nothing_but_placeholders_is_no_answer(catalog):
    answer, _ = await answered(catalog, "DiskFull", {"DiskFull.md": "## Meaning\nTODO\n## Fix\nTBD"})
    assert (answer.sections, len(answer.gaps) > 1) == ((), True)


async def test_of_many_runbooks_in_one_file_only_the_right_one_is_quoted(catalog):
    text = "# Alerts\n" + "".join(
        f"## {name}\n### Symptoms\n{name} is seen.\n### Resolution\n{fix}\n"
        for name, fix in [("CacheCold", "Warm it."), ("DiskFull", "Grow it."), ("ClockSkew", "Sync it.")]
    )
    answer, _ = await answered(catalog, "DiskFull", {"alerts.md": text})
    assert said(answer)[-2:] == ["DiskFull is seen.", "Grow it."]
    assert not {"Warm it.", "Sync it."} & {*said(answer)}


async def test_a_section_with_a_heading_of_its_own_is_not_lost(catalog):
    answer, _ = await answered(catalog, "DiskFull", runbook("Grow it.\n\n## At night\n\nWake nobody."))
    assert said(answer, "more") == ["At night: Wake nobody."]


async def test_two_sides_in_one_document_each_get_their_own_section(catalog):
    modes = {"modes.md": "# Modes\n## Observe\nNothing is blocked.\n## Enforce\nA denied call is blocked."}
    answer, _ = await answered(catalog, "observe vs enforce", modes)
    assert said(answer) == ["observe: Nothing is blocked.", "enforce: A denied call is blocked."]


async def test_an_earlier_answer_is_neither_cited_nor_enough(catalog):
    text = "The ledger replica lags on Mondays, during the backup."
    for is_evidence in (True, False):
        memories = [recalled(text, is_evidence=is_evidence)]
        alone, _ = await answered(catalog, "ledger replica lags", DOCUMENTS, memories=memories)
        beside, _ = await answered(catalog, "QueueBacklog", DOCUMENTS, memories=memories)
        assert said(alone) == said(beside, "remembered") == [text] * is_evidence


async def test_a_tool_that_failed_has_not_shown_that_there_is_nothing(catalog):
    calls = [
        done("git_diff", ("change", "It changes one file."), ("limit", "One file is binary.")),
        ToolCall(tool="find_tests", outcome="denied", problem="Not in this namespace."),
        done("read_run", ("change", "This tool is not the skill's.")),
    ]
    answer, _ = await answered(catalog, "What does HEAD touch?", {}, calls=calls)
    assert said(answer) == ["It changes one file."]
    assert answer.gaps == ("find_tests was denied. Not in this namespace.", "One file is binary.")


async def test_documents_cannot_stand_in_for_a_run_that_was_not_read(catalog):
    calls = [ToolCall(tool="read_diagnosis", outcome="failed", problem="No such run.")]
    answer, _ = await answered(catalog, "run_1234 QueueBacklog", DOCUMENTS, calls=calls)
    assert (answer.sections, answer.gaps) == ((), ("read_diagnosis: No such run.",))


@pytest.mark.skipif(not PUBLIC, reason="needs the public runbooks")
async def test_no_public_runbook_gives_markup_or_a_placeholder(catalog):
    for file in PUBLIC:
        answer, degraded = await answered(catalog, file.stem, {file.name: file.read_text()})
        prose = [x.text for each in answer.sections for x in each.statements if not x.code]
        assert (bool(prose), degraded) == (True, []), file
        assert not [x for x in prose if any(y in x for y in ("TODO", "](", "```", "{{<", "weight: "))], file


async def test_a_run_that_gives_no_lead_gets_no_runbook_for_the_words_of_the_question(catalog):
    documents = {"RunFailed.md": "# Run failed\n## Meaning\nWhy did a run fail?\n## Fix\nDelete the Job."}
    calls = [done("read_diagnosis", ("verdict", "It is healthy."))]
    answer, _ = await answered(catalog, "Why did this run fail?", documents, calls=calls)
    assert said(answer) == ["It is healthy."]


ERROR = '`tar czf /srv/out/release.tgz dist` found the disk full: "No space left on device".'
FULL = "Why did run_5e1f07 fail?"


def diagnosed(*more, lead=ERROR):
    verdict = ("verdict", f"It failed. {ERROR} The agent gave up.")
    root = ("root_cause", f"It went wrong at event 4 (`tar`). {ERROR}")
    call = done("read_diagnosis", verdict, root, leads=(lead,))
    seen = call.observation.model_copy(update={"findings": (*call.observation.findings, *more)})
    return [call.model_copy(update={"observation": seen})]


async def test_a_cause_says_its_error_once(catalog):
    answer, _ = await answered(catalog, FULL, {}, calls=diagnosed())
    assert said(answer, "cause")[1] == "It went wrong at event 4 (`tar`)."
    assert ERROR in said(answer, "cause")[0]


@pytest.mark.parametrize(
    ("meaning", "named"),
    [("The disk is nearly full, with little space left.", True), ("A disk is slow.", False)],
)
async def test_a_runbook_that_comes_near_a_failure_is_named_and_not_quoted(catalog, meaning, named):
    documents = {"Volume.md": f"# Volume\n\n## Meaning\n\n{meaning}\n\n## Mitigation\n\nGrow it.\n"}
    answer, _ = await answered(catalog, FULL, documents, calls=diagnosed())
    assert not said(answer, "runbook")
    assert any("The nearest is Volume" in each for each in answer.gaps) == named
    assert ("No runbook fits this run." in answer.gaps) != named


async def test_the_runbook_that_a_diagnosis_links_is_shown_whatever_the_search_finds(catalog):
    linked = Finding(topic="runbook", says="It links DiskFull.", reference="runbooks/DiskFull.md:3-5")
    answer, _ = await answered(catalog, FULL, {}, calls=diagnosed(linked, lead="DiskFull"))
    assert said(answer, "runbook") == ["It links DiskFull."]


async def test_a_component_is_explained_by_its_page_before_its_code(catalog):
    documents = {
        "rate_limiter.py": "class RateLimiter:\n    burst = 5\n",
        "design.md": "# Design\n\n## RateLimiter\n\nThe RateLimiter gives each client a bucket.\n",
    }
    answer, _ = await answered(catalog, "What is a RateLimiter?", documents)
    assert "gives each client a bucket" in " ".join(said(answer, "overview"))
    assert "burst = 5" in " ".join(said(answer, "code"))


async def test_a_chinese_refusal_is_chinese(catalog):
    answer, _ = await answered(catalog, "红烧肉怎么做", runbook("Grow it."))
    assert not answer.sections
    assert not any("document" in each for each in answer.gaps)


@pytest.mark.parametrize(("title", "quoted"), [("Past cases", False), ("A check that failed", True)])
async def test_a_manual_is_not_a_failed_runs_runbook(catalog, title, quoted):
    documents = {"page.md": f"# {title}\n\n## Failed check\n\nA failed check is listed with its run.\n"}
    answer, _ = await answered(catalog, FULL, documents, calls=diagnosed(lead="failed check"))
    assert bool(said(answer, "runbook")) == quoted


async def test_a_name_is_explained_by_the_opening_and_not_by_each_use(catalog):
    page = "# Limits\n\nA RateLimiter keeps buckets.\n\n## Logs\n\nEach RateLimiter logs hourly.\n"
    answer, _ = await answered(catalog, "What is a RateLimiter?", {"limits.md": page})
    assert said(answer, "overview") == ["A RateLimiter keeps buckets."]
