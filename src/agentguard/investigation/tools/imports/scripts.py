"""Finds the file behind an import of JavaScript or TypeScript, and the package behind one of Go."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from posixpath import basename, dirname, join, normpath, splitext
from typing import Any

from agentguard.investigation.tools.git.definitions import SCRIPTS
from agentguard.investigation.tools.git.files import Files
from agentguard.investigation.tools.imports.python import folders_above

_NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r",(?=\s*[}\]])")
_GO_MODULE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_DEEPEST_EXTENDS = 5


class ScriptModules:
    def __init__(self, files: Files, paths: Collection[str]) -> None:
        self._files, self._paths = files, paths
        manifests = (path for path in paths if basename(path) == "package.json")
        self._packages = {str(fields_of(files, path).get("name")): dirname(path) for path in manifests}
        self._aliases = cache(self._aliases_in)

    def target(self, importer: str, written: str) -> str | None:
        stems = self._stems(importer, written.partition("?")[0])
        return next((path for stem in stems for path in _spellings(stem) if path in self._paths), None)

    def looks_local(self, written: str) -> bool:
        """So that failing to find it is worth a word."""
        return written.startswith((".", "@/", "~", "#", "$")) or _package_name(written) in self._packages

    def _stems(self, importer: str, written: str) -> Iterator[str]:
        if written.startswith("."):
            yield join(dirname(importer), written)
            return
        for pattern, place in self._aliases(dirname(importer)):
            start, star, end = pattern.partition("*")
            if written == pattern or (star and written.startswith(start) and written.endswith(end)):
                yield place.replace("*", written[len(start) : len(written) - len(end)])
        if (folder := self._packages.get(name := _package_name(written))) is not None:
            inner = written[len(name) + 1 :]
            fields = fields_of(self._files, join(folder, "package.json"))
            entries = [inner] if inner else [str(fields.get(each)) for each in ("source", "module", "main")]
            yield from (join(folder, each) for each in (*entries, join("src", inner), inner))

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        for each in (folder, *folders_above(folder)):
            for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json"):
                if found := list(self._declared(join(each, name), _DEEPEST_EXTENDS)):
                    return found
        return []

    def _declared(self, config: str, depth: int) -> Iterator[tuple[str, str]]:
        fields = fields_of(self._files, config)
        with suppress(AttributeError, TypeError):  # it is not shaped as TypeScript demands
            options = fields.get("compilerOptions", {})
            base = join(dirname(config), options.get("baseUrl", "."))
            paths = options.get("paths", {})
            yield from ((pattern, join(base, place)) for pattern in paths for place in paths[pattern])
            if "baseUrl" in options:
                yield "*", join(base, "*")
            if depth and (parent := fields.get("extends", "")).startswith("."):
                parent = normpath(join(dirname(config), parent.removesuffix(".json") + ".json"))
                yield from self._declared(parent, depth - 1)


class GoPackages:
    def __init__(self, files: Files) -> None:
        manifests = (path for path in files.ids if basename(path) == "go.mod")
        named = ((_GO_MODULE.search(files.read(path).data), dirname(path)) for path in manifests)
        self.modules = {name[1].decode(errors="replace"): folder for name, folder in named if name}

    def target(self, written: str) -> str | None:
        for name in (written, *folders_above(written.strip("/"))):
            if name in self.modules:
                return go_package(join(self.modules[name], written[len(name) + 1 :], "_.go"))
        return None


def go_package(path: str) -> str:
    """What stands for a file's package among the paths."""
    return join(dirname(path), "*.go")


def fields_of(files: Files, path: str) -> dict[str, Any]:
    """Of JSON that may hold comments. Empty if there is no such object."""
    with suppress(KeyError, ValueError, RecursionError):
        text = _NOT_JSON.sub(lambda found: found[1] or "", files.read(path).data.decode("utf-8-sig"))
        if isinstance(fields := json.loads(_LAST_COMMA.sub("", text)), dict):
            return fields
    return {}


def _package_name(written: str) -> str:
    return "/".join(written.split("/")[: 1 + written.startswith("@")])


def _spellings(stem: str) -> Iterator[str]:
    yield (stem := normpath(stem))
    bare, suffix = splitext(stem)
    for start in (bare if suffix in SCRIPTS else stem, normpath(join(stem, "index"))):  # `./a.js` may be a.ts
        yield from (start + ending for ending in (*SCRIPTS, ".d.ts"))
