"""Which writes count as changing the work."""

import re

from agentguard.shell.effects import Effect, Kind, Scope, Site
from agentguard.shell.paths import within

_BY_PRODUCT = re.compile(
    r"/(?:__pycache__|node_modules|htmlcov|\.(?:git|cache|venv|tox|nox|eggs|gradle|hypothesis|nyc_output)"
    r"|\.(?:pytest|mypy|ruff)_cache)(?:/|$)"
    r"|\.egg-info(?:/|$)"
    r"|(?:\.py[co]|\.log|/\.coverage|/nohup\.out|/\.DS_Store)$"
)


def is_by_product(path: str, site: Site) -> bool:
    """A cache or a log. The folders above the workspace say nothing about what is in it."""
    return _BY_PRODUCT.search(path.removeprefix(site.workspace.rstrip("/"))) is not None


def changes_a_file(effect: Effect, site: Site) -> bool:
    return (
        effect.kind in (Kind.WRITE, Kind.DELETE)
        and effect.program != "mkdir"
        and effect.scope in (Scope.WORKSPACE, Scope.OUTSIDE, Scope.UNRESOLVED)
        and not is_by_product(effect.target, site)
    )


def is_edit(effect: Effect, site: Site) -> bool:
    """What could not be resolved or analysed may have changed the workspace, so it outdates the check too."""
    if effect.kind is Kind.UNKNOWN or (effect.kind is Kind.HISTORY and effect.action == "clean"):
        return True
    return changes_a_file(effect, site) and effect.scope is not Scope.OUTSIDE


def may_reach(effect: Effect, place: str) -> bool:
    """A formatter aimed at a folder, or a search through one, changes only some of what is in it."""
    folder, searches, _ = effect.target.partition("/**")
    return (effect.kind is Kind.WRITE or bool(searches)) and within(place, folder)


def shown(path: str, site: Site) -> str:
    if path == site.workspace:
        return "the workspace"
    return path.removeprefix(site.workspace.rstrip("/") + "/")[:200] or "a file"
