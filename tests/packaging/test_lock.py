import json
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LOCK = (ROOT / "requirements.lock").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
IMAGES_LOCK = (ROOT / "requirements-images.lock").read_text()
IN_PODS = [*PROJECT["project"]["dependencies"], *PROJECT["project"]["optional-dependencies"]["cluster"]]
WANTED = [
    *IN_PODS,
    *PROJECT["dependency-groups"]["dev"],
    *PROJECT["build-system"]["requires"],
]


def entries(lock):
    lines = lock.replace("\\\n", "").splitlines()
    return [" ".join(line.split()) for line in lines if line and not line.lstrip().startswith("#")]


def pins_of(lock):
    return [Requirement(entry.partition("--hash")[0]) for entry in entries(lock)]


def satisfies(pin, wanted):
    (exact,) = pin.specifier
    return exact.version in wanted.specifier and wanted.extras <= pin.extras


@pytest.mark.parametrize(
    ("lock", "requirements"),
    [(LOCK, WANTED), (IMAGES_LOCK, [each for each in IN_PODS if not each.startswith("py-rattler")])],
    ids=["checkout", "images"],
)
def test_the_lock_satisfies_pyproject(lock, requirements):
    pins, unmet = pins_of(lock), []
    for wanted in map(Requirement, requirements):
        found = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(wanted.name)]
        if not found or not all(satisfies(pin, wanted) for pin in found):
            unmet.append(str(wanted))
    assert not unmet, "run `make lock`"


def test_the_images_get_the_versions_and_files_that_are_tested():
    def files(lock):
        return {
            (pin.name, str(pin.specifier), entry.partition("--hash")[2])
            for pin, entry in zip(pins_of(lock), entries(lock), strict=True)
        }

    assert [name for name, *_ in files(IMAGES_LOCK) - files(LOCK)] == [], "run `make lock`"


def test_every_entry_is_pinned_by_hash():
    assert [entry for entry in entries(LOCK) if "==" not in entry or "--hash=sha256:" not in entry] == []


@pytest.mark.parametrize("trace", ["/", "--index-url", "--extra-index-url", "--find-links"])
def test_the_lock_names_no_host_or_path(trace):
    assert trace not in LOCK + IMAGES_LOCK


def test_the_pages_lock_pins_by_hash_and_names_no_registry():
    packages = json.loads((ROOT / "console/package-lock.json").read_text())["packages"]
    del packages[""]  # the console itself
    assert [name for name, pin in packages.items() if "resolved" in pin or "integrity" not in pin] == []
