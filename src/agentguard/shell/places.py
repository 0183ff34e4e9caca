"""Where a path lies, and what is kept there."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from agentguard.shell import holes
from agentguard.shell.effects import Scope, Site
from agentguard.shell.paths import is_glob, is_under, normalise, within
from agentguard.shell.programs import read_data

_EVERYTHING = {"*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"}
_HIDDEN = (".git", ".env", ".ssh", ".aws", ".claude", ".codex", ".gemini", ".agentguard")
_LONGEST_PATH, _LONGEST_NAME = 4096, 255  # the kernel refuses longer ones


def locate(path: str, site: Site, remote: bool = False) -> tuple[Scope, frozenset[str]]:
    """The scope and tags of an absolute path."""
    if len(path) > _LONGEST_NAME and (
        len(path) > _LONGEST_PATH or max(map(len, path.split("/"))) > _LONGEST_NAME
    ):
        return Scope.UNRESOLVED, frozenset()
    return _locate(path, site, remote)


def is_stream(path: str) -> bool:
    """Whether it is `/dev/null` or its kin, which hold nothing."""
    return path.startswith(("/dev/", "/proc/")) and "stream" in _listed(path)


def holds_secret(path: str, home: str = "") -> bool:
    """For a path that is on a disk, in which no character is a wildcard."""
    some, but = _patterns()["secret"]
    path = _from_home(path, home) if home else path
    return some(path) and not but(path)


def is_scratch_folder(path: str) -> bool:
    """`/tmp` and its kin, which may be filled but not removed."""
    return "scratch" in _listed(f"{path}/name") - _listed(path)


@lru_cache(maxsize=4096)
def _locate(path: str, site: Site, remote: bool) -> tuple[Scope, frozenset[str]]:
    if holes.OPEN in path:
        known = path.partition(holes.OPEN)[0]
        tags = _listed(path) - {"vital", "scratch"}
        if not known.startswith("/"):
            return Scope.UNRESOLVED, tags
        scope, around = _locate(normalise(known + holes.ANY_NAME), site, remote)
        inside = is_under(normalise(known), site.guard_home)
        certain = scope is Scope.OUTSIDE and "workspace" not in around
        return scope if certain else Scope.UNRESOLVED, tags | ({"guard"} if inside else set())
    whole = _whole(path)
    if remote:
        return Scope.REMOTE, _listed(path) | _listed(whole)
    workspace, home, guard_home = _folders(site)
    found = {tag for each in {path, whole} for tag in _listed(_from_home(each, home))}
    found |= _of_hidden_matches(whole)
    if _covers(whole, home):
        found.add("vital")
    if _covers(whole, workspace):
        found.add("workspace")
    if is_under(path, guard_home) or (_covers(whole, guard_home) and not _covers(whole, home)):
        found.add("guard")
        if is_under(path, guard_home) and (whole == guard_home or path.endswith((".token", ".key"))):
            found.add("secret")
    if is_under(path, workspace):
        return Scope.WORKSPACE, frozenset(
            found - {"scratch", "system"} - ({"vital"} if whole != home else set())
        )
    precious = found & {"vital", "workspace", "guard"} or (home != "/tmp" and is_under(path, home))
    scratch = "notes" in found or ("scratch" in _listed(path) and not precious)
    return Scope.SCRATCH if scratch else Scope.OUTSIDE, frozenset(found - {"scratch", "notes"})


@lru_cache(maxsize=1024)
def _folders(site: Site) -> tuple[str, ...]:
    return tuple(each and normalise(each) for each in (site.workspace, site.home, site.guard_home))


def _whole(path: str) -> str:
    """The folder, where the path means all that is in it."""
    folder, _, name = path.rpartition("/")
    while name in _EVERYTHING:
        path = folder or "/"
        folder, _, name = path.rpartition("/")
    return path


def _of_hidden_matches(path: str) -> set[str]:
    """`.git*` takes the repository along with `.gitignore`."""
    folder, _, name = path.rpartition("/")
    matches = (
        [each for each in _HIDDEN if fnmatchcase(each, name)] if name[:1] == "." and is_glob(name) else []
    )
    return {tag for each in matches for tag in _listed(f"{folder}/{each}")}


def _covers(path: str, folder: str) -> bool:
    return within(folder, path) if is_glob(path) else is_under(folder, path)


def _from_home(path: str, home: str) -> str:
    return "~" + path[len(home) :] if home != "/" and is_under(path, home) else path


def _listed(path: str) -> frozenset[str]:
    if not _anywhere_listed()(path):  # as few paths are
        return frozenset()
    return frozenset(tag for tag, (some, but) in _patterns().items() if some(path) and not but(path))


@cache
def _patterns() -> dict[str, tuple["_Globs", "_Globs"]]:
    return {
        tag: (_Globs(entry["paths"]), _Globs(entry.get("except", [])))
        for tag, entry in read_data("places.yaml").items()
    }


@cache
def _anywhere_listed() -> "_Globs":
    return _Globs([glob for entry in read_data("places.yaml").values() for glob in entry["paths"]])


class _Globs:
    """Those that may begin anywhere are searched for apart, which spares the engine a `.*` for each."""

    def __init__(self, globs: list[str]) -> None:
        self._rooted = _compiled("", [glob for glob in globs if not glob.startswith("**/")])
        self._floating = _compiled("/", [glob[3:] for glob in globs if glob.startswith("**/")])

    def __call__(self, path: str) -> bool:
        return bool(self._rooted.match(path) or self._floating.search(path))


def _compiled(prefix: str, globs: list[str]) -> re.Pattern[str]:
    patterns = (re.escape(glob).replace(r"/\*\*", "(?:/.*)?").replace(r"\*", "[^/]*") for glob in globs)
    return re.compile(f"{prefix}(?:{'|'.join(patterns)})$" if globs else r"\A(?!)", re.DOTALL)
