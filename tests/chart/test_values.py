import json

import pytest
import yaml

from tests.chart.support import CHART, template

SCHEMA = json.loads((CHART / "values.schema.json").read_text())
DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_text())


def settings(schema=SCHEMA, defaults=DEFAULTS, prefix=""):
    """Each value's name and schema. It fails unless values.yaml and the schema have the same ones."""
    described = {name: each for name, each in schema["properties"].items() if name != "global"}
    assert described.keys() == defaults.keys(), prefix
    assert schema["additionalProperties"] is False, prefix
    for name, each in described.items():
        if "properties" in each and defaults[name]:
            yield from settings(each, defaults[name], f"{prefix}{name}.")
        else:
            yield prefix + name, each


def test_every_value_is_described_in_the_schema():
    assert [name for name, schema in settings() if not schema.get("description")] == []


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"gatway": {}}, "gatway"),
        ({"gateway": {"replica": 3}}, "replica"),
        ({"gateway": {"replicas": 0}}, "gateway/replicas"),
        ({"gateway": {"retentionDays": -1}}, "gateway/retentionDays"),
        ({"gateway": {"resources": {"limit": {}}}}, "gateway/resources"),
        ({"sidecar": {"resources": {"limits": {"memory": "1GB"}}}}, "sidecar/resources/limits/memory"),
        ({"image": {"registry": "https://example.com"}}, "image/registry"),
        ({"image": {"pullPolicy": "always"}}, "image/pullPolicy"),
        ({"image": {"pullSecrets": [{"name": "key"}]}}, "image/pullSecrets"),
        ({"image": {"tag": 1.10}}, "image/tag"),
        ({"postgres": {"storage": "lots"}}, "postgres/storage"),
        ({"externalDatabase": {"secret": "postgresql://host/db"}}, "externalDatabase/secret"),
        ({"notifications": {"format": "xml"}}, "notifications/format"),
        ({"externalDatabase": {"gatewaySecret": "b", "gatewayRole": "r"}}, "Set externalDatabase.secret"),
        ({"externalDatabase": {"secret": "a", "gatewaySecret": "b"}}, "Set both"),
        ({"externalDatabase": {"secret": "a", "gatewayRole": "r"}}, "Set both"),
        ({"externalDatabase": {"secret": "a", "gatewaySecret": "a", "gatewayRole": "r"}}, "of its own"),
        ({"externalDatabase": {"secret": "a"}, "postgres": {"storageClass": "fast"}}, "Unset one"),
        ({"worker": {"languageModel": {"url": "llm:8080", "name": "m"}}}, "worker/languageModel/url"),
        (
            {"worker": {"languageModel": {"url": "https://me:key@llm", "name": "m"}}},
            "worker/languageModel/url",
        ),
        ({"worker": {"languageModel": {"url": "http://llm/v1"}}}, "Set worker.languageModel.name"),
        ({"worker": {"languageModel": {"existingSecret": "llm"}}}, "Set worker.languageModel.url"),
        ({"worker": {"models": {"embedding": "/models/small"}}}, "Set worker.models.volume"),
        ({"worker": {"models": {"volume": {"claimName": "shelf"}}}}, "worker/models/volume"),
        ({"tls": {"certManager": {"enabled": True}}}, "Set tls.certManager.issuerRef.name"),
        ({"networkPolicy": {"enabled": False, "metricsFrom": [{"podSelector": {}}]}}, "restricts nothing"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, named):
    done = template(values)
    assert done.returncode != 0
    assert named in done.stderr


def test_it_can_be_another_charts_dependency():
    assert template({"global": {"anything": 1}}).returncode == 0
