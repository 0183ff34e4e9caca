"""The generator of crds/. tests/cluster/test_schemas.py gives what it writes to an API server."""

import json
from typing import Annotated

import pytest
import yaml
from pydantic import BaseModel, Field

from agentguard.errors import InvalidInputError
from agentguard.resources.base import Part
from agentguard.resources.crd.definitions import KINDS, definition
from agentguard.resources.crd.files import files
from agentguard.resources.crd.rules import RULES
from agentguard.resources.crd.structural import structural
from agentguard.resources.manifests import read_manifests
from tests.resources.manifests import BAD, GOOD, ROOT

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.plural)


def version(kind):
    return definition(kind)["spec"]["versions"][0]


def fields(schema, path=""):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields(field, f"{path}.{name}")


def fields_of(kind):
    return dict(fields(version(kind)["schema"]["openAPIV3Schema"]))


def subclasses(model):
    return [each for child in model.__subclasses__() for each in (child, *subclasses(child))]


def test_the_chart_installs_what_the_models_say():
    installed = {path.name: path.read_text() for path in (ROOT / "charts/agentguard/definitions").iterdir()}
    assert installed == files(), "Run `make generate`."


@each_kind
def test_each_field_says_what_it_is_and_who_sets_it(kind):
    for path, field in fields_of(kind).items():
        if path not in (".apiVersion", ".kind", ".metadata"):
            meaning, _, owner = field["description"].rpartition(" Set by ")
            assert meaning, path
            assert (owner == "the operator.") == path.startswith(".status"), path


def test_a_field_below_one_that_cannot_change_says_so():
    described = {path: field.get("description", "") for path, field in fields_of(KINDS[0]).items()}
    assert described[".spec.template.spec.containers.image"].endswith("Cannot be updated.")
    assert described[".spec.budgets.calls"].endswith("Can be updated.")


@each_kind
def test_each_column_shows_a_field_of_its_type(kind):
    known = fields_of(kind) | {".metadata.creationTimestamp": {"type": "date"}}
    for column in version(kind)["additionalPrinterColumns"]:
        before, _, rest = column["jsonPath"].partition("[")
        assert known[before + rest.partition("]")[2]]["type"] == column["type"]


def test_each_model_with_a_validator_has_rules_for_the_api_server():
    validated = {
        model.__name__
        for model in subclasses(BaseModel)
        if model.__pydantic_decorators__.model_validators or model.__pydantic_decorators__.field_validators
    }
    used = {name for kind in KINDS for name in kind.model.model_json_schema()["$defs"]}
    assert (validated & used) - RULES.keys() == {"AgentPolicySpec"}  # its rules are a keyed list


def test_no_rule_is_left_behind_by_a_renamed_model():
    written = json.dumps([yaml.safe_load(text) for text in files().values()])
    for model, rules in RULES.items():
        assert json.dumps(rules) in written, model


def test_a_default_is_described_and_never_set():
    class Lamp(Part):
        colour: str = "red"
        """Its colour."""
        most_watts: int | None = Field(default=None, lt=100)

    assert structural(Lamp)["properties"] == {
        "colour": {"type": "string", "description": "Its colour. Default: red."},
        "mostWatts": {"type": "integer", "format": "int64", "maximum": 99},
    }


@pytest.mark.parametrize("annotation", [Annotated[int, Field(multiple_of=2)], int | str])
def test_a_constraint_that_would_be_lost_stops_the_generator(annotation):
    class Odd(Part):
        value: annotation

    with pytest.raises(NotImplementedError, match="no structural form"):
        structural(Odd)


@pytest.mark.parametrize("case", GOOD)
def test_a_laptop_reads_what_the_api_server_admits(case):
    (read,) = read_manifests(json.dumps(GOOD[case]).encode(), source="case")
    assert read.resource.kind == GOOD[case]["kind"]


@pytest.mark.parametrize("case", BAD)
def test_a_laptop_refuses_what_the_api_server_refuses(case):
    with pytest.raises(InvalidInputError, match="case:1: spec"):
        read_manifests(json.dumps(BAD[case][0]).encode(), source="case")
