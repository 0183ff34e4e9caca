import subprocess
import sys

import pytest

from agentguard.errors import NotFoundError
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from tests.investigation.tools.repositories import call

VERSION = "version: agentguard.tools.v1\n"
SERVER = VERSION + "servers:\n- name: a\n  namespaces: [team]\n"


@pytest.fixture
def shop(repo):
    repo.first = repo.commit("Add", {"src/a.py": "A = 1\n"})
    return repo


def offering(path):
    return f"{VERSION}repositories:\n\n- {{name: shop, namespaces: [team], path: {path}}}\n"


async def test_a_repository_is_only_for_its_namespaces(shop, tmp_path):
    (tmp_path / "tools.yaml").write_bytes(("\ufeff" + offering(shop.folder)).replace("\n", "\r\n").encode())
    for name in ("shop", "", str(shop.folder)):
        assert (await call(Context(None, "team"), "git_log", repository=name)).values["commits"] == [
            shop.first
        ]
        with pytest.raises(NotFoundError, match="An operator can add one"):
            await call(Context(None, "other"), "git_log", repository=name)


async def test_any_folder_needs_the_laptops_switch(shop, monkeypatch):
    asked = {"repository": str(shop.folder / "src"), "paths": ["a.py"]}
    with pytest.raises(NotFoundError, match="has no repository"):
        await call(Context(None, "default"), "git_log", **asked)
    monkeypatch.setenv("AGENTGUARD_ANY_REPOSITORY", "1")
    assert (await call(Context(None, "default"), "git_log", **asked)).values["commits"] == [shop.first]


async def test_a_configured_folder_does_not_offer_the_repository_around_it(shop, tmp_path):
    (tmp_path / "tools.yaml").write_text(offering(shop.folder / "src"))
    with pytest.raises(NotFoundError, match="is not a git repository"):
        await call(Context(None, "team"), "git_log")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("servers: []\n", "tools.yaml:1: version: is required"),
        ("version: agentguard.tools.v2\n", "should be 'agentguard.tools.v1'"),
        ("\t- a", "is not valid YAML"),
        ("- a\n", "should be a mapping"),
        (offering("shop"), "tools.yaml:4: repositories[0].path: should be an absolute path"),
        (offering("/a").replace("[team]", "[]"), "namespaces"),
        (offering("/a") + "- {name: shop, namespaces: [team], path: /b}", "two repositories named shop"),
        (SERVER + "  url: ftp://a\n", "tools.yaml:5: servers[0].url: should be an http or https URL"),
        (SERVER + "  url: https://me:hunter22@a/\n", "holds a password"),
        (SERVER + "  url: https://a\n  headers: {Authorization: hunter22}\n", "should be a mapping"),
        (SERVER + "  url: https://a\n  tools: {b: {effect: reads}}\n", "servers[0].tools.b.effect"),
    ],
)
async def test_bad_settings_are_a_problem_with_a_place(tmp_path, text, problem):
    (tmp_path / "tools.yaml").write_text(text)
    async with Registry.open(Context(None, "team")) as registry:
        [found] = registry.problems
        assert problem in found
        assert "hunter22" not in found
        assert registry.get("read_run")


async def test_only_a_named_file_must_exist(tmp_path, monkeypatch):
    assert not Registry(Context(None, "team")).problems
    monkeypatch.setenv("AGENTGUARD_TOOLS", str(tmp_path / "gone.yaml"))
    assert "gone.yaml: cannot be read" in Registry(Context(None, "team")).problems[0]


def test_with_no_server_nothing_heavy_is_loaded():
    script = """
import asyncio, sys
from agentguard.investigation.tools.registry import Context, Registry
async def main():
    async with Registry.open(Context(None, "team")) as registry:
        print(len(registry.all()), sorted({"mcp", "pygit2", "langgraph", "numpy"} & sys.modules.keys()))
asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "9 []\n"
