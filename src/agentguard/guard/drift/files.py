"""Which writes count as changing the work."""

import re

from agentguard.shell.effects import Effect, Kind, Scope, Site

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
        and effect.scope in (Scope.WORKSPACE, Scope.OUTSIDE, Scope.UNRESOLVED)
        and not is_by_product(effect.target, site)
    )


def is_edit(effect: Effect, site: Site) -> bool:
    """A target that could not be resolved may lie in the workspace, so it outdates the check too."""
    return changes_a_file(effect, site) and effect.scope is not Scope.OUTSIDE


def shown(path: str, site: Site) -> str:
    return path.removeprefix(site.workspace.rstrip("/") + "/")[:200] or "a file"
