"""The volumes that a pod's sidecar shares with its agent, and with the kubelet."""

import os
import posixpath
from pathlib import Path, PurePosixPath
from secrets import token_bytes

from agentguard.adapters.claude_code.settings import CLAUDE_CODE_SETTINGS
from agentguard.adapters.handlers import Wiring
from agentguard.files import write_whole
from agentguard.kube.pod import Layout, PodSettings
from agentguard.sidecar.framing import HookCall
from agentguard.sidecar.sessions import Opening
from agentguard.sidecar.workspace import dirty_files
from agentguard.trace.events import Halt
from agentguard.trace.terms import Mode


class PodHost:
    def __init__(self, settings: PodSettings, layout: Layout) -> None:
        self._settings, self._layout = settings, layout
        self.digest_key = b""

    def install(self) -> None:
        """After a restart it is all there, and the mode last heard is newer than the pod's own."""
        layout, key = self._layout, self._layout.private / "digest.key"
        if not key.exists():
            layout.hook.parent.mkdir(exist_ok=True)
            write_whole(layout.hook, layout.shipped_hook.read_bytes(), 0o555)
            wiring = Wiring(str(layout.hook), None, self._settings.wait_seconds)
            write_whole(layout.claude_code_settings, CLAUDE_CODE_SETTINGS.managed(wiring).encode(), 0o444)
            self.note_mode("", "", self._settings.mode)
            write_whole(key, token_bytes(32))
        self.digest_key = key.read_bytes()

    @property
    def observing(self) -> bool:
        return self._layout.observing.exists()

    @property
    def halt(self) -> Halt | None:
        word = self._layout.halt.read_text(errors="replace")
        return next((halt for halt in Halt if halt == word), None)

    def note_mode(self, client: str, session_id: str, mode: Mode) -> None:
        """A pod's sessions share one AgentRun, and so one mode."""
        if mode is Mode.OBSERVE:
            self._layout.observing.touch()
        else:
            self._layout.observing.unlink(missing_ok=True)

    def survey(self, call: HookCall, cwd: str) -> Opening:
        workspace = posixpath.normpath(posixpath.join(cwd, self._settings.workspace))
        if not (ours := self.locate(workspace)):
            return Opening("", cwd, None, {}, [workspace])  # out of sight, so any of it may be uncommitted
        found = (os.path.relpath(path, ours) for path in dirty_files(ours, home=os.devnull))
        return Opening("", cwd, None, {}, [posixpath.normpath(f"{workspace}/{path}") for path in found])

    def locate(self, path: str) -> str:
        shared, theirs = self._settings.shared_folder, PurePosixPath(path)
        if not shared or "\0" in path or not theirs.is_relative_to(shared):
            return ""
        ours = Path(os.path.realpath(self._layout.workspace / theirs.relative_to(shared)))
        return str(ours) if ours.is_relative_to(self._layout.workspace) else ""  # the agent makes the links
