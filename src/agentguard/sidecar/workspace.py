"""What the agent's disk says about a run that is starting."""

import os
import subprocess
from pathlib import Path

import structlog

from agentguard.errors import InvalidInputError
from agentguard.resources.documents import MAX_MANIFEST_BYTES
from agentguard.resources.manifests import read_agent_run
from agentguard.snapshots.git import git
from agentguard.trace.limits import MAX_DIRTY_FILES
from agentguard.trace.terms import Terms

log = structlog.get_logger()


def read_run_file(path: str, *, cwd: str, home: str) -> tuple[Terms, dict[str, str]]:
    """The manifest's terms, with an absolute workspace, and its labels."""
    fix = "Give --run the path of an AgentRun manifest."
    if not os.path.isfile(path):
        raise InvalidInputError("is not a file", place=path, fix=fix)
    try:
        with open(path, "rb") as file:
            run = read_agent_run(file.read(MAX_MANIFEST_BYTES + 1), source=path)
    except OSError as error:
        raise InvalidInputError(f"cannot be read ({error.strerror})", place=path, fix=fix) from None
    workspace = run.spec.anchors.workspace
    if workspace.partition("/")[0] == "~":
        workspace = home + workspace[1:]
    anchors = run.spec.anchors.model_copy(
        update={"workspace": os.path.normpath(os.path.join(cwd, workspace))}
    )
    return run.spec.terms.model_copy(update={"anchors": anchors}), run.metadata.labels


def dirty_files(workspace: str, home: str) -> list[str]:
    """Absolute paths with uncommitted changes. Where git cannot tell, all of the workspace may have some."""
    try:
        prefix = git(workspace, home, "rev-parse", "--show-prefix").removesuffix("\n")
    except FileNotFoundError:
        return []  # no git
    except subprocess.CalledProcessError:
        return [workspace] if _may_be_in_a_repository(Path(workspace)) else []
    except subprocess.TimeoutExpired:
        return [workspace]
    try:
        settings = git(workspace, home, "config", "--list", "--name-only", "-z").split("\0")
        # `status` would run a repository's filters, and a submodule's too if it looked inside.
        filters = [name for name in settings if name.startswith("filter.")]
        flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"]
        status = git(workspace, home, "status", *flags, ".", blanked=filters)
    except subprocess.SubprocessError as error:
        log.warning("cannot list uncommitted changes", workspace=workspace, error=str(error))
        return [workspace]
    status = os.fsencode(status).decode(errors="replace")  # the wire carries only UTF-8
    names = {entry[3:].removeprefix(prefix).rstrip("/") for entry in status.split("\0") if entry}
    return sorted(
        os.path.normpath(os.path.join(workspace, name)) for name in _at_most(MAX_DIRTY_FILES, names)
    )


def _may_be_in_a_repository(folder: Path) -> bool:
    """One that git cannot open from here: another user's, or a worktree whose link leads out of sight."""
    for mark in (each / ".git" for each in (folder, *folder.parents)):
        try:
            (mark / "HEAD").stat()
        except FileNotFoundError:
            continue
        except OSError:  # it may not be looked at, or is a worktree's file
            pass
        return True
    return False


def _at_most(limit: int, names: set[str]) -> set[str]:
    """Lets folders stand for their files, from the deepest up."""
    depth = max((name.count("/") for name in names), default=0)
    while len(names) > limit:
        names = {"/".join(name.split("/")[:depth]) for name in names}
        depth -= 1
    return names
