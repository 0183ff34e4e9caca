"""The effects of a tool call, whichever tool it names."""

from agentguard.shell.analysis import analyse
from agentguard.shell.effects import Effect, Kind, Scope, Site
from agentguard.shell.paths import resolve, within
from agentguard.shell.programs import Catalog
from agentguard.trace.events import Arguments


def effects_of(tool: str, arguments: Arguments, site: Site, catalog: Catalog) -> tuple[Effect, ...]:
    name = tool.lower()
    if name in ("bash", "shell"):
        command = arguments.get("command")
        return analyse(command, site, catalog) if isinstance(command, str) else (Effect(Kind.UNKNOWN, name),)
    if name in ("read", "write", "edit"):
        path = arguments.get("path", arguments.get("file_path"))
        if not isinstance(path, str):
            return (Effect(Kind.UNKNOWN, name),)
        path = resolve(path, site)
        scope = Scope.WORKSPACE if within(path, site.workspace) else Scope.OUTSIDE
        return (Effect(Kind.READ if name == "read" else Kind.WRITE, name, target=path, scope=scope),)
    return (Effect(Kind.EXEC, tool),)
