# ruff: noqa: RUF001
import pytest

from agentguard.errors import InvalidInputError
from agentguard.investigation.record import Question
from agentguard.investigation.routing import following, route
from agentguard.investigation.skills.inputs import inputs_of

HEAD = {"revision": "HEAD"}


@pytest.mark.parametrize(
    ("text", "skill", "inputs"),
    [
        ("etcd has no leader. What do I do?", "runbook", {}),
        ("What is the impact of etcdNoLeader?", "explain-component", {}),
        ("etcd commit durations are high on member 8e9e05c52164694d", "runbook", {}),
        ("Pod web-7d9f8c6b5-xk2 is affected by errors and does not start", "runbook", {}),
        ("Prometheus has failed to evaluate 3 rules: the last evaluation took too long", "runbook", {}),
        ("caller=scrape.go:1234 msg=append failed, it does not use the WAL", "runbook", {}),
        ("The node does not respond... what now?", "runbook", {}),
        ("Waiting...done, but the volume does not mount", "runbook", {}),
        ("Deployment rollback is stuck", "runbook", {}),
        ("The last run of the CronJob failed", "runbook", {}),
        ("Pod 一直重启怎么办", "runbook", {}),
        ("why did this run fail, and what does our runbook say?", "incident-triage", {"run": "last-failed"}),
        ("Why did run nightly-upgrade fail?", "incident-triage", {"run": "nightly-upgrade"}),
        ("RUN_5E1F07", "incident-triage", {"run": "run_5e1f07"}),
        ("run_5e1f07为什么失败了", "incident-triage", {"run": "run_5e1f07"}),
        ("Why is my pod crashing?", "incident-triage", {}),
        ("what does this change touch?", "impact-analysis", HEAD),
        ("What changed in 4f2a91c?", "impact-analysis", {"revision": "4f2a91c"}),
        ("What does commit 1234567 do?", "impact-analysis", {"revision": "1234567"}),
        ("Which tests should I run for HEAD~2?", "impact-analysis", {"revision": "HEAD~2"}),
        ("What does v1.2.0..v1.3.0 affect?", "impact-analysis", {"revision": "v1.2.0..v1.3.0"}),
        ("What imports shop.cart?", "impact-analysis", {"paths": ["shop.cart"]}),
        ("提交4f2a91c影响了哪些模块？", "impact-analysis", {"revision": "4f2a91c"}),
        ("Review my changes", "pr-review", {"revision": "uncommitted"}),
        ("Review main...feature/tax.", "pr-review", {"revision": "main...feature/tax"}),
        ("Is branch fix-tax safe to merge?", "pr-review", {"revision": "HEAD...fix-tax"}),
        ("How do we verify it, and how do we roll it back?", "validation-plan", {}),
        ("这次改动如何验证和回滚？", "validation-plan", HEAD),
        ("总结一下最近一次运行", "evidence-summary", {"run": "last"}),
        ("Explain shop/cart.py", "explain-component", {"paths": ["shop/cart.py"]}),
        ("Explain how Node.js agents connect", "explain-component", {}),
        ("网关是如何工作的？", "explain-component", {}),
        ("How do I rotate the signing key?", "plan-task", {}),
        ("制定一个升级 etcd 的计划", "plan-task", {}),
        ("hold vs. deny", "compare", {"sides": ["hold", "deny"]}),
        ("比较一下观察模式和强制模式的区别", "compare", {"sides": ["观察模式", "强制模式"]}),
        ("Compare 4f2a91c and 9b0c1de", "compare", {"revision": "4f2a91c", "other_revision": "9b0c1de"}),
        ("What did the official evaluation show?", "read-evaluation", {"evaluation": "official"}),
        ("What does the evaluation report say?", "read-evaluation", {}),
    ],
)
def test_a_question_finds_its_skill_and_subjects(catalog, text, skill, inputs):
    found = route(Question(text=text), catalog)
    assert (found.skill.name, inputs_of(found.question)) == (skill, inputs)
    assert route(found.question, catalog).question == found.question


def test_what_the_asker_gives_counts_before_the_text(catalog):
    found = route(Question(text="Why did this run fail?", run="run_1234"), catalog)
    assert found.question.run == "run_1234"
    assert route(Question(text="anything wrong?", skill="pr-review"), catalog).question.revision == "HEAD"


def test_standing_in_a_repository_makes_no_question_one_about_code(catalog):
    assert route(Question(text="Does salt affect pasta?", repository="/src"), catalog).skill.name == "runbook"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"skill": "runbok"}, "Did you mean `runbook`"),
        ({"skill": "compare"}, "sides"),
        ({"skill": "runbook", "run": "run_1234"}, "'run' was unexpected"),
        ({"skill": "pr-review", "inputs": {"paths": "cart.py"}}, r"inputs\.paths does not fit"),
        ({"inputs": {"pahts": ["cart.py"]}}, "'pahts' was unexpected"),
    ],
)
def test_inputs_are_held_against_the_schema(catalog, fields, message):
    with pytest.raises(InvalidInputError, match=message):
        route(Question(text="well?", **fields), catalog)


@pytest.mark.parametrize(
    ("text", "earlier", "inputs"),
    [
        ("How do we roll it back?", {"revision": "4f2a91c"}, {"revision": "4f2a91c"}),
        ("Review this change", {"revision": "4f2a91c"}, {"revision": "4f2a91c"}),
        ("Review the last commit", {"revision": "4f2a91c"}, {}),
        ("And what about a full disk?", {"run": "run_1234"}, {}),
        ("How do I verify the fix?", {}, {"topic": "QueueBacklog"}),
        ("如何回滚？", {}, {"topic": "QueueBacklog"}),
    ],
)
def test_a_follow_up_keeps_its_subject_until_it_moves_on(text, earlier, inputs):
    before = Question(text="QueueBacklog is firing", **earlier)
    assert inputs_of(following(Question(text=text), before)) == inputs
