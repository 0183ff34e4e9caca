import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LOCK = (ROOT / "requirements.lock").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
ENTRIES = [line for line in LOCK.replace("\\\n", "").splitlines() if not line.lstrip().startswith("#")]
WANTED = [
    *PROJECT["project"]["dependencies"],
    *PROJECT["dependency-groups"]["dev"],
    *PROJECT["build-system"]["requires"],
]


def satisfies(pin, wanted):
    (exact,) = pin.specifier
    return exact.version in wanted.specifier and wanted.extras <= pin.extras


def test_the_lock_satisfies_pyproject():
    pins = [Requirement(entry.partition("--hash")[0]) for entry in ENTRIES]
    unmet = []
    for wanted in map(Requirement, WANTED):
        found = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(wanted.name)]
        if not found or not all(satisfies(pin, wanted) for pin in found):
            unmet.append(str(wanted))
    assert not unmet, "run `make lock`"


def test_every_entry_is_pinned_by_hash():
    assert [entry for entry in ENTRIES if "==" not in entry or "--hash=sha256:" not in entry] == []


@pytest.mark.parametrize("trace", ["/", "--index-url", "--extra-index-url", "--find-links"])
def test_the_lock_names_no_host_or_path(trace):
    assert trace not in LOCK
