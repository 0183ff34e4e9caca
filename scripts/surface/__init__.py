"""Reads the public surface from its sources. The references and the compatibility pins both start here."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
