"""Routes are public for ever, so a new one must look like the others."""

import json
import re

from agentguard.console.app import openapi

DOCUMENT = openapi()
LISTS = {
    route["operationId"]: route
    for methods in DOCUMENT["paths"].values()
    for route in methods.values()
    if route["operationId"].startswith(("list_", "find_", "count_"))
}


def fields_of(route):
    model = route["responses"]["200"]["content"]["application/json"]["schema"]["$ref"]
    return DOCUMENT["components"]["schemas"][model.rpartition("/")[2]]["properties"]


def test_every_list_is_an_object_with_items():
    assert "list_requests" in LISTS
    assert not [name for name, route in LISTS.items() if "items" not in fields_of(route)]


def test_a_list_with_a_limit_says_if_there_is_more_and_can_give_it():
    for name, route in LISTS.items():
        taken = {each["name"] for each in route["parameters"]}
        assert ("limit" in taken) == ("more" in fields_of(route)) == bool(taken & {"offset", "after"}), name


def test_no_schema_is_named_after_a_module():
    """Two classes with one name do that. Name both in `schema_names`."""
    assert [name for name in DOCUMENT["components"]["schemas"] if not name.isalnum()] == []


def test_every_reference_names_a_schema():
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(DOCUMENT)))
    assert named == set(DOCUMENT["components"]["schemas"])
