"""Copies of the repository's sealed runs, for a test to damage."""

import shutil
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
OFFICIAL, SMALL = BENCHMARKS / "official", BENCHMARKS / "development/keywords"


def copy_into(shelf, name):
    return Path(shutil.copytree(SMALL, shelf / name))


def flatter(folder):
    """Makes the first stated figure, `answered`, better than it can be."""
    metrics = folder / "metrics.json"
    metrics.write_text(metrics.read_text().replace('"value": 1.0', '"value": 1.5', 1))
