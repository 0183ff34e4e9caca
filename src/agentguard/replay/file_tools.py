"""Write, edit and patch, carried out on a tree. They run no program, so they need no sandbox."""

import posixpath
from collections.abc import Iterator

from agentguard.errors import ConflictError
from agentguard.replay.patching import read_patch
from agentguard.shell.effects import Site
from agentguard.shell.paths import is_under, resolve
from agentguard.snapshots import trees
from agentguard.snapshots.objects import Kind, raw, shown, text
from agentguard.snapshots.store import Store
from agentguard.trace.events import Arguments, ToolCall

FILE_TOOLS = frozenset({"write", "edit", "patch", "apply_patch"})


class UnrepeatableError(Exception):
    """Says why the call is not made again."""


async def carry_out(store: Store, tree: str, call: ToolCall, site: Site, *, left_a_snapshot: bool) -> str:
    """The new tree. Raises ConflictError where the tool would fail.

    If the call left no snapshot, a file that the tree lacks is one that snapshots skip.
    """
    files, arguments = _Files(store, await trees.listing(store, tree), site, left_a_snapshot), call.arguments
    match call.tool.lower():
        case "write":
            await files.write(_text(arguments, "path", "file_path"), _text(arguments, "content", "file_text"))
        case "edit":
            await _edit(files, _text(arguments, "path", "file_path"), arguments)
        case _:
            await _patch(files, _text(arguments, "patch", "input", "diff", "command"))
    return await trees.build(store, files.paths)


class _Files:
    def __init__(self, store: Store, paths: trees.Listing, site: Site, may_add: bool) -> None:
        self._store, self.paths, self._site, self._may_add = store, paths, site, may_add

    async def read(self, path: str) -> str:
        return text(await trees.read(self._store, self.paths[self._existing(path)]))

    async def write(self, path: str, content: str, *, like: str = "") -> None:
        old = self.paths.get(self._inside(like or path))
        entry = await trees.write(self._store, raw(content), mode=old.mode if old else 0o644)
        self.paths[self._inside(path)] = entry

    def delete(self, path: str) -> None:
        del self.paths[self._existing(path)]

    def _existing(self, path: str) -> str:
        if (name := self._inside(path)) not in self.paths:
            raise ConflictError(f"{shown(name)} is not there")
        return name

    def _inside(self, path: str) -> str:
        whole, workspace = resolve(path, self._site), self._site.workspace
        if not is_under(whole, workspace) or whole == workspace:
            raise UnrepeatableError("Its file is outside the workspace.")
        name = posixpath.relpath(whole, workspace)
        kinds = {each: self.paths[each].kind for each in (*trees.ancestors(name), name) if each in self.paths}
        if Kind.LINK in kinds.values():
            raise UnrepeatableError("Its file lies behind a symbolic link.")
        if trees.skip_over(self.paths, name) or not (self._may_add or name in self.paths):
            raise UnrepeatableError("Snapshots skip its file.")
        if kinds.pop(name, None) is Kind.FOLDER or Kind.FILE in kinds.values():
            raise ConflictError(f"{shown(name)} cannot be a file")
        return name


def edits_in(arguments: Arguments) -> Iterator[tuple[str, str, Arguments]]:
    """Each edit's old text, its new text, and all of its fields."""
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        fields = edit if isinstance(edit, dict) else {}
        old = _text(fields, "old_string", "old_str", "old_text", "oldText")
        yield old, _text(fields, "new_string", "new_str", "new_text", "newText"), fields


async def _edit(files: _Files, path: str, arguments: Arguments) -> None:
    for old, new, fields in edits_in(arguments):
        if not old:  # which is how clients make a file
            await files.write(path, new)
            continue
        content = await files.read(path)
        if old not in content and "\r\n" in content:  # agents are shown such a file with plain line ends
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        found = content.count(old)
        if not found or (found != fields.get("expected_replacements", 1) and not fields.get("replace_all")):
            raise ConflictError(f"The text to replace stands {found} times in {shown(path)}")
        await files.write(path, content.replace(old, new))


async def _patch(files: _Files, patch: str) -> None:
    if not (patches := read_patch(patch)):
        raise UnrepeatableError("Its patch is in a form that replay does not apply.")
    for each in patches:
        if each.new:
            content = each.applied_to(await files.read(each.old) if each.old else "")
            await files.write(each.new, content, like=each.old)
        if each.old and each.old != each.new:
            files.delete(each.old)


def _text(arguments: Arguments, *names: str) -> str:
    for name in names:
        if isinstance(value := arguments.get(name), str):
            return value
    raise UnrepeatableError(f"It has no `{names[0]}`, so replay cannot tell what it did.")
