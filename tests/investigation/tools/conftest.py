import pytest

from tests.investigation.tools.repositories import Repo


@pytest.fixture(autouse=True)
def _no_settings_of_the_developer(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path))
    monkeypatch.delenv("AGENTGUARD_TOOLS", raising=False)
    monkeypatch.delenv("AGENTGUARD_ANY_REPOSITORY", raising=False)


@pytest.fixture
def repo(tmp_path):
    return Repo.make(tmp_path / "shop")
