import pytest

from agentguard.investigation.skills.catalog import VARIABLE, Catalog


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The user's folder of skills."""
    (folder := tmp_path / "skills").mkdir()
    monkeypatch.setenv(VARIABLE, str(folder))
    return folder


@pytest.fixture
def catalog(folder):
    return Catalog.load()
