import pytest

from tests.chart.support import environment, pods, render, template

CONSOLE = {
    "enabled": True,
    "url": "https://guard.example.com:8443/",
    "existingSecret": "console",
    "oidc": {"issuer": "https://id.example.com/realms/team", "clientId": "1234"},
}


def test_it_is_off_by_default():
    assert [name for name in render() if "console" in name] == []


def test_its_pod_is_given_no_credential_of_the_clusters_or_the_ledgers():
    objects = render(console=CONSOLE)
    variables = environment(pods(objects)["console"]).values()
    assert {each for each in variables if isinstance(each, tuple)} == {
        ("console", "session-key"),
        ("console", "client-secret"),
    }
    assert objects["ServiceAccount/agentguard-console"]["automountServiceAccountToken"] is False
    assert "agentguard-console" not in str([each.get("subjects") for each in objects.values()])
    assert "console" not in str(objects["NetworkPolicy/agentguard-postgres"])


def test_no_role_can_impersonate_or_give_itself_that_right():
    roles = [each for each in render(console=CONSOLE).values() if each["kind"].endswith("Role")]
    verbs = {verb for role in roles for rule in role["rules"] for verb in rule["verbs"]}
    assert "approve" in verbs
    assert not verbs & {"impersonate", "*", "escalate", "bind"}


def test_the_ingress_is_for_the_urls_host_and_its_controller_can_be_the_only_caller():
    assert "Ingress/agentguard-console" not in render(console=CONSOLE)
    ingress = {"enabled": True, "className": "edge", "tlsSecret": "tls", "annotations": {"a": "b"}}
    controller = {"namespaceSelector": {"matchLabels": {"team": "edge"}}}
    objects = render(console=CONSOLE | {"ingress": ingress}, networkPolicy={"consoleFrom": [controller]})
    made = objects["Ingress/agentguard-console"]
    assert made["spec"]["tls"] == [{"hosts": ["guard.example.com"], "secretName": "tls"}]
    assert (made["spec"]["ingressClassName"], made["metadata"]["annotations"]) == ("edge", {"a": "b"})
    assert made["spec"]["rules"][0]["host"] == "guard.example.com"
    assert objects["NetworkPolicy/agentguard-console"]["spec"]["ingress"] == [
        {"ports": [{"port": 8080}], "from": [controller]}
    ]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"url": ""}, "Set console.url"),
        ({"url": "http://guard.example.com"}, "console/url"),
        ({"url": "https://example.com/guard"}, "console/url"),
        ({"existingSecret": ""}, "Set console.existingSecret"),
        ({"oidc": {"issuer": "https://id.example.com"}}, "Set console.oidc.clientId"),
        ({"oidc": {"issuer": "http://id.example.com", "clientId": "a"}}, "console/oidc/issuer"),
        ({"oidc": {"issuer": "https://id/.well-known/openid-configuration", "clientId": "a"}}, "Leave out"),
    ],
)
def test_a_console_that_could_not_work_is_refused(change, named):
    done = template({"console": CONSOLE | change})
    assert done.returncode != 0
    assert named in done.stderr
