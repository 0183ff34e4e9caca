import pytest
from pydantic import ValidationError

from agentguard.errors import InvalidInputError
from agentguard.investigation.skills.catalog import read_skill
from agentguard.investigation.tools.settings import Compensation
from tests.investigation.graph.scene import add_skill, skill
from tests.secrets.planting import Planter


def test_a_secret_in_a_step_is_refused_by_its_place_and_not_repeated(tmp_path):
    plant = Planter()
    path = add_skill(
        tmp_path, skill("s", [{"tool": "desk.look", "arguments": {"topic": plant.word("step")}}])
    )

    with pytest.raises(InvalidInputError, match=r"steps\[0\]\.arguments.*holds a secret") as refused:
        read_skill(path)

    assert not plant.found_in(str(refused.value))


def test_a_reference_under_a_telling_name_is_no_secret(tmp_path):
    step = {"tool": "desk.look", "arguments": {"page_token": "${title}"}}
    assert read_skill(add_skill(tmp_path, skill("s", [step]))).steps[0].arguments == step["arguments"]


def test_a_secret_in_a_compensation_is_refused():
    with pytest.raises(ValidationError, match="holds a secret"):
        Compensation(tool="close", arguments={"note": Planter().word("compensation")})
