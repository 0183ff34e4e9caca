import pytest
import yaml

from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.writing import as_yaml


def written(reason):
    rule = {"name": "a", "when": "true", "decision": "deny", "reason": reason}
    text = as_yaml(AgentPolicy.model_validate({"metadata": {"name": "a"}, "spec": {"rules": [rule]}}))
    assert yaml.safe_load(text)["spec"]["rules"][0]["reason"] == reason
    return text


@pytest.mark.parametrize("reason", ["先问值班的人。", "Données \U0001f600", "第一行\n第二行"])
def test_any_script_is_written_as_it_was_typed(reason):
    assert all(line in written(reason) for line in reason.splitlines())


@pytest.mark.parametrize("hidden", ["\u202e", "\u200b", "\u2028", "\x85", "\x1b", "\U000e0041"])
def test_what_could_hide_or_reorder_text_is_escaped(hidden):
    assert hidden not in written(f"先问{hidden}值班") + written(f"先问\n{hidden}值班")
