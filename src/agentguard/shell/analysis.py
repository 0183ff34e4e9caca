"""Shell text in, effects out. So far it reads only plain commands."""

from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from agentguard.shell.effects import Effect, Kind, Scope, Site
from agentguard.shell.paths import resolve, within
from agentguard.shell.programs import Catalog

_BASH = Language(tree_sitter_bash.language())


def analyse(text: str, site: Site, catalog: Catalog) -> tuple[Effect, ...]:
    effects = []
    for name, *args in _commands(Parser(_BASH).parse(text.encode(errors="replace")).root_node):
        known = catalog._by_name.get(name, [])
        tags = tuple(tag for program in known for tag in program.tags)
        effects.append(Effect(Kind.EXEC, name, "", tuple(args), site.cwd, Scope.WORKSPACE, tags))
        paths = [resolve(arg, site) for arg in args if not arg.startswith("-")]
        for behaviour in (each for program in known for each in program.effects):
            for path in paths[-1:] if behaviour.target == "last" else paths:
                scope = Scope.WORKSPACE if within(path, site.workspace) else Scope.OUTSIDE
                effects.append(Effect(behaviour.kind, name, "", tuple(args), path, scope))
    return tuple(effects)


def outline(text: str) -> list[str]:
    root = Parser(_BASH).parse(text.encode(errors="replace")).root_node
    return [" ".join(words) for words in _commands(root)]


def _commands(node: Node) -> Iterator[list[str]]:
    if node.type == "command":
        yield [(word.text or b"").decode().strip("'\"") for word in node.children]
    for child in node.children:
        yield from _commands(child)
