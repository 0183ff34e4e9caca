"""Finds the file behind a Python import, with no `sys.path` to go by but the repository's layout."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, join, splitext

from agentguard.investigation.tools.imports.reading import Import

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "python")


class PythonModules:
    def __init__(self, paths: Collection[str]) -> None:
        self._files = {path for path in paths if path.endswith((".py", ".pyi"))}
        projects = {"", *(dirname(path) for path in paths if basename(path) in _PROJECT_FILES)}
        roots = projects | {join(project, name) for project in projects for name in _SOURCE_FOLDERS}
        self._homes: dict[str, set[str]] = defaultdict(set)
        """By top-level name, the folders from which it can be imported."""
        for path in self._files:
            for folder in (path, *folders_above(path)):
                parent = dirname(folder)
                is_top = self._is_package(folder) or parent in roots or basename(parent) == "src"
                if folder and is_top and not (parent and self._is_package(parent)):
                    self._homes[splitext(basename(folder))[0]].add(parent)

    def targets(self, importer: str, wanted: Import) -> Iterator[tuple[str, tuple[tuple[str, str], ...]]]:
        """Each file, with the names that are taken from it."""
        for stem in self._stems(importer, wanted.target):
            modules = {name: found for name, _ in wanted.names if (found := self._file(join(stem, name)))}
            rest = tuple(pair for pair in wanted.names if pair[0] not in modules)
            own = self._file(stem)
            yield from ((found, ()) for found in modules.values())
            if own and (rest or not wanted.names):
                yield own, rest
            if own or modules:
                return

    def named(self, importer: str, text: str) -> str | None:
        """The module in a string such as `shop.cart` or `shop.cart.total`."""
        parts = text.split(".")
        if parts[0] not in self._homes or "/" in text:
            return None
        dotted = (".".join(parts[:length]) for length in range(len(parts), max(len(parts) - 3, 1), -1))
        files = (self._file(stem) for name in dotted for stem in self._stems(importer, name))
        return next(filter(None, files), None)

    def package_of(self, path: str) -> str | None:
        """The `__init__.py` that runs before it."""
        inits = (join(folder, "__init__.py") for folder in folders_above(path))
        return next((each for each in inits if each != path and each in self._files), None)

    def conftests_of(self, path: str) -> list[str]:
        found = (join(folder, "conftest.py") for folder in folders_above(path))
        return [each for each in found if each != path and each in self._files]

    def _stems(self, importer: str, target: str) -> list[str]:
        name = target.lstrip(".")
        relative = name.replace(".", "/")
        above = list(folders_above(importer))
        if level := len(target) - len(name):
            return [join(folder, relative).rstrip("/") for folder in above[level - 1 : level]]
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return []
        # A script's own folder is on the path, and pytest adds those of a test and of its conftests.
        beside = [above[0], *map(dirname, self.conftests_of(importer))]
        homes = sorted(
            self._homes.get(top, ()), key=lambda home: (-_shared(home, importer), home.count("/"), home)
        )
        folders = [*(each for each in beside if not self._is_package(each)), *homes]
        return [stem for each in folders if f"{(stem := join(each, relative))}.py" != importer]

    def _file(self, stem: str) -> str | None:
        endings = (join(stem, "__init__.py"), f"{stem}.py", f"{stem}.pyi")
        return next((each for each in endings if each in self._files), None)

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self._files


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and last the top, which is empty."""
    while path:
        yield (path := dirname(path))


def _shared(folder: str, path: str) -> int:
    pairs = zip(folder.split("/"), path.split("/"), strict=False)
    return next((place for place, (one, other) in enumerate(pairs) if one != other), folder.count("/") + 1)
