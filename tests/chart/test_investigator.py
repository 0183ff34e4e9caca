import pytest

from agentguard.gateway.cluster.rights import teaching_accounts
from agentguard.investigation.tools.settings import ANY_REPOSITORY_VARIABLE, FILE_VARIABLE, Settings
from agentguard.kube.names import TOKEN_AUDIENCE, WORKER
from agentguard.kube.pod import Layout
from tests.chart.support import environment, pods, render, template

CODE = {"name": "shop", "namespaces": ["shop"], "path": "/mnt/code/shop"}
DESK = {"name": "desk", "namespaces": ["shop"], "url": "https://desk.example.com/mcp"}
VOLUMES = {
    "code": {"persistentVolumeClaim": {"claimName": "clones"}},
    "desk": {"secret": {"secretName": "d"}},
}


def mounted(pod):
    """Each volume, and whether it is read-only, by where it is."""
    volumes = {each.pop("name"): each for each in pod["volumes"]}
    mounts = pod["containers"][0]["volumeMounts"]
    return {each["mountPath"]: (volumes[each["name"]], each.get("readOnly")) for each in mounts}


def settings_of(objects, tmp_path, monkeypatch):
    (path := tmp_path / "tools.yaml").write_text(objects["ConfigMap/agentguard-worker"]["data"]["tools.yaml"])
    monkeypatch.setenv(FILE_VARIABLE, str(path))
    return Settings.load()


def test_by_default_it_has_an_identity_and_no_repository_or_server(tmp_path, monkeypatch):
    objects = render()
    worker = pods(objects)["worker"]
    assert worker["serviceAccountName"] == WORKER
    identity, _ = mounted(worker)[str(Layout().gateway_token.parent)]
    token = {"audience": TOKEN_AUDIENCE, "path": Layout().gateway_token.name}
    assert identity["projected"]["sources"] == [{"serviceAccountToken": token}]
    assert ANY_REPOSITORY_VARIABLE not in environment(worker)
    assert settings_of(objects, tmp_path, monkeypatch) == Settings.none()


def test_its_values_reach_the_worker_as_the_tools_own_settings(tmp_path, monkeypatch):
    undo = {"tool": "close", "arguments": {"id": "${result.id}"}}
    desk = DESK | {
        "headers": {"Authorization": {"file": "/mnt/desk/token", "prefix": "Bearer "}},
        "timeoutSeconds": 5,
        "tools": {"open": {"compensation": undo}, "look": {"effect": "read"}},
    }
    values = {"volumes": VOLUMES, "repositories": [CODE], "servers": [desk], "skills": "/mnt/code/skills"}
    objects = render(investigator=values)
    expected = Settings(version="agentguard.tools.v1", repositories=[CODE], servers=[desk])
    assert settings_of(objects, tmp_path, monkeypatch) == expected
    worker = pods(objects)["worker"]
    places, variables = mounted(worker), environment(worker)
    assert {name: places[f"/mnt/{name}"] for name in VOLUMES} == {n: (v, True) for n, v in VOLUMES.items()}
    assert places[variables[FILE_VARIABLE].removesuffix("/tools.yaml")][0] == {"configMap": {"name": WORKER}}
    assert variables["AGENTGUARD_SKILLS"] == "/mnt/code/skills"


def test_new_settings_restart_the_worker_and_no_gateway():
    old, new = render(), render(investigator={"servers": [DESK]})
    changed = {name for name in old if name.startswith("Deployment/") and old[name] != new[name]}
    assert changed == {"Deployment/agentguard-worker"}


def test_teaching_accounts_reach_the_gateway(monkeypatch):
    gateway = pods(render(investigator={"teachingAccounts": ["ci/runbooks", "docs/sync"]}))["gateway"]
    monkeypatch.setenv("AGENTGUARD_TEACHING_ACCOUNTS", environment(gateway)["AGENTGUARD_TEACHING_ACCOUNTS"])
    assert teaching_accounts() == {"system:serviceaccount:ci:runbooks", "system:serviceaccount:docs:sync"}


def test_one_role_each_may_ask_teach_and_approve_its_calls():
    roles = {name: each for name, each in render().items() if name.startswith("ClusterRole/")}
    granted = {
        (name.removeprefix("ClusterRole/agentguard-"), verb, resource)
        for name, role in roles.items()
        for rule in role["rules"]
        for verb in rule["verbs"]
        for resource in {"investigations", "knowledge"} & set(rule["resources"])
    }
    assert granted == {
        ("asker", "ask", "investigations"),
        ("teacher", "teach", "knowledge"),
        ("approver", "approve", "investigations"),
    }


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"repositories": [CODE]}, "Set investigator.volumes.code"),
        ({"skills": "/mnt/skills"}, "Set investigator.volumes.skills"),
        ({"servers": [DESK | {"headers": {"Key": {"file": "/mnt/key/k"}}}]}, "Set investigator.volumes.key"),
        ({"volumes": VOLUMES, "repositories": [CODE, CODE]}, "two named shop"),
        ({"volumes": VOLUMES, "repositories": [CODE | {"namespaces": []}]}, "repositories/0/namespaces"),
        ({"repositories": [CODE | {"path": "/srv/shop"}]}, "repositories/0/path"),
        ({"volumes": {"code": {"claimName": "clones"}}}, "volumes/code"),
        ({"servers": [DESK | {"url": "https://me:key@desk/mcp"}]}, "servers/0/url"),
        ({"servers": [DESK | {"tools": {"look": {"effect": "reads"}}}]}, "look/effect"),
        (
            {"servers": [DESK | {"tools": {"a": {"effect": "read", "compensation": {"tool": "b"}}}}]},
            "only reads",
        ),
        ({"teachingAccounts": ["runbooks"]}, "teachingAccounts/0"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, named):
    done = template({"investigator": values})
    assert done.returncode != 0
    assert named in done.stderr
