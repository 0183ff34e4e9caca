"""Every YAML example loads with the reader that would get it."""

import json

import jsonschema
import pytest
import yaml

from agentguard.guard.examples import checked, require_examples
from agentguard.investigation.skills.catalog import read_skill
from agentguard.investigation.tools.settings import Settings
from agentguard.plans.form import check_form
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.manifests import read_agent_run, read_applicable, read_settings
from agentguard.resources.recovery_plan import RecoveryPlan
from tests.docs.pages import ROOT, all_blocks

CHART = ROOT / "charts/agentguard"
DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_text())


def load_resources(data, source):
    for manifest in read_applicable(data, source=source):
        if isinstance(manifest.resource, AgentPolicy):
            require_examples(checked(manifest.resource))
        elif isinstance(manifest.resource, RecoveryPlan):
            check_form(manifest)


def merged(defaults, values):
    if not (isinstance(defaults, dict) and isinstance(values, dict)):
        return values
    return defaults | {name: merged(defaults.get(name), value) for name, value in values.items()}


@pytest.mark.parametrize("block", all_blocks("yaml"), ids=str)
def test_an_example_loads(block, tmp_path):
    data, source = block.text.encode(), str(block)
    match next(yaml.safe_load_all(block.text)):
        case {"apiVersion": str(version)} if version.startswith("agentguard.dev/"):
            load_resources(data, source)
        case {"apiVersion": _, "kind": _, "metadata": _}:
            pass  # Kubernetes' own, which only an API server can judge
        case {"version": "agentguard.skill.v1"}:
            (tmp_path / "skill.yaml").write_bytes(data)
            read_skill(tmp_path / "skill.yaml")
        case {"version": "agentguard.tools.v1"}:
            read_settings(data, Settings, source=source)
        case {"spec": _}:
            read_agent_run(data, source=source)
        case [{"name": _, "when": _}, *_] as rules:
            policy = {"kind": "AgentPolicy", "metadata": {"name": "example"}, "spec": {"rules": rules}}
            load_resources(json.dumps(policy).encode(), source)
        case dict(values) if values.keys() <= DEFAULTS.keys():
            schema = json.loads((CHART / "values.schema.json").read_text())
            jsonschema.validate(merged(DEFAULTS, values), schema)
        case _:
            pytest.fail("It is no resource, rule, skill, tools' settings or chart values.")
