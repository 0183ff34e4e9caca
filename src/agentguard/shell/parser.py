"""From text to `syntax`: lists, pipelines, commands and redirects."""

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from agentguard.shell import syntax
from agentguard.shell.respell import INPUT, respell
from agentguard.shell.syntax import Script, Simple, Stage, Text
from agentguard.shell.words import SUBSTITUTIONS, WordReader, text_of

_SEQUENCES = {"program", "list", "pipeline", "redirected_statement", "negated_command", "do_group", "ERROR"}
_SIMPLE = {"command", "declaration_command", "unset_command", "variable_assignments", "redirected_statement"}
_KEYWORDS = {"{", "}", "then", "else", "fi", "do", "done", "esac"}
_REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
_COMPOUND = {"subshell", "compound_statement", "test_command", "function_definition"} | {
    f"{keyword}_statement" for keyword in ("for", "c_style_for", "while", "if", "case")
}


def parse(text: str, charge: Callable[[int], None] = lambda _: None) -> tuple[Script, bool]:
    """As much of the script as could be read, and whether that is all of it."""
    text = text.removeprefix("\ufeff").replace("\\\r\n", "\n").replace("\r\n", "\n")
    reader = _Reader(charge)
    return reader.script([reader.tree(respell(text))]), reader.complete


class _Reader(WordReader):
    def script(self, nodes: Iterable[Node]) -> Script:
        """The grammar hangs a redirect on a whole list, so lists are flattened and grouped again."""
        self._descend()
        script = [syntax.Pipeline()]
        piped = False
        for node in _flattened(nodes):
            kind, current = node.type, script[-1]
            if kind in _REDIRECTS and current.stages and not piped:
                self._redirect(node, current.stages[-1])
            elif kind in ("|", "|&"):
                piped = True
            elif kind in (";", "&", "&&", "||", "!"):
                if current.stages:
                    current.then = ";" if kind == "!" else kind
                    script.append(syntax.Pipeline())
                script[-1].negated = kind == "!"
            else:
                for stage in self._stages(node):
                    if script[-1].stages and not piped:
                        script.append(syntax.Pipeline())
                    script[-1].stages.append(stage)
                    piped = False
        self._depth -= 1
        return script if script[-1].stages else script[:-1]

    def _stages(self, node: Node) -> list[Stage]:
        kind = node.type
        if kind in _SIMPLE:
            return [self._simple(line) for line in _lines(node)]
        if kind == "variable_assignment" or kind in _REDIRECTS or kind in SUBSTITUTIONS:
            return [self._simple([node])]
        return [Stage(self._compound(node))] if kind in _COMPOUND else []

    def _simple(self, nodes: list[Node]) -> Stage:
        command = Simple()
        stage = Stage(command)
        end = -1
        for node in nodes:
            kind = node.type
            if kind == "variable_assignment":
                command.assignments.append(self._assignment(node))
            elif kind in _REDIRECTS:
                self._redirect(node, stage)
            elif kind == "subshell":  # `time (...)`
                return Stage(self._compound(node))
            elif node.start_byte == end and command.words:  # the grammar splits some words in two
                command.words[-1] += self._word(node)
            else:
                command.words.append(self._word(node))
            end = node.end_byte
        if nodes and nodes[0].type == "command_name" and text_of(nodes[0]) in _KEYWORDS:
            self.complete = False  # a block that the grammar did not see
        return stage

    def _compound(self, node: Node) -> syntax.Command:
        kind, children = node.type, node.children
        if kind == "for_statement":
            values = [self._word(value) for value in node.children_by_field_name("value")]
            values = values or [[syntax.Parameter("@", quoted=True)]]
            return syntax.Loop(
                text_of(node.child_by_field_name("variable")), values, self.script(children[-1:])
            )
        if kind == "function_definition":
            body = [*node.children_by_field_name("body"), *node.children_by_field_name("redirect")]
            return syntax.Function(text_of(node.child_by_field_name("name")), self.script(body))
        if kind == "if_statement":
            return syntax.Choice("if", list(self._arms(node)))
        if kind == "while_statement":
            return syntax.Choice("while", [(self.script(children[:-1]), self.script(children[-1:]))])
        if kind == "c_style_for_statement":
            return syntax.Choice("while", [(self._arithmetic(children[:-1]), self.script(children[-1:]))])
        if kind == "case_statement":
            return self._case(node)
        if kind == "test_command" or children[0].type == "((":
            read = self._arithmetic if children[0].type == "((" else self._embedded
            return syntax.Choice("test", [(read(children), [])])
        return syntax.Group(self.script(children), subshell=kind == "subshell")

    def _case(self, node: Node) -> syntax.Choice:
        words, branches = node.children_by_field_name("value"), list[Script]()
        for item in reversed([child for child in node.children if child.type == "case_item"]):
            patterns = item.children_by_field_name("value")
            words += patterns
            body = self.script(child for child in item.children if child not in patterns)
            falls_through = branches and item.children[-1].type in (";&", ";;&")
            branches.insert(0, body + branches[0] if falls_through else body)
        return syntax.Choice("case", [(self._embedded(words), []), *(([], branch) for branch in branches)])

    def _arms(self, node: Node) -> Iterator[tuple[Script, Script]]:
        children = node.children
        then = next((index for index, child in enumerate(children) if child.type == "then"), 0)
        yield self.script(children[:then]), self.script(children[then:])
        for child in children:
            if child.type in ("elif_clause", "else_clause"):
                yield from self._arms(child)

    def _assignment(self, node: Node) -> syntax.Assignment:
        name, value = text_of(node.child_by_field_name("name")), node.child_by_field_name("value")
        array = value is not None and value.type == "array"
        values = [] if value is None else value.named_children if array else [value]
        name, _, index = name.removesuffix("]").partition("[")
        words = [self._word(each) for each in values if each.type != "comment"]
        return syntax.Assignment(name, words, node.children[1].type == "+=", array, index)

    def _redirect(self, node: Node, stage: Stage) -> None:
        children = node.children
        descriptor = text_of(children.pop(0)) if children[0].type == "file_descriptor" else ""
        operator = children[0].type
        self.complete &= node.type == "file_redirect"  # the others were respelled
        words = self._simple(children[1:]).command
        assert isinstance(words, Simple)
        target = [] if operator.endswith("-") or not words.words else words.words.pop(0)
        if target and isinstance(first := target[0], Text) and first.text.startswith(INPUT):
            operator, first.text = "<<", first.text[1:]
        stage.redirects.append(syntax.Redirect(operator, descriptor, target))
        if isinstance(stage.command, Simple):  # `rm 2>/dev/null -rf x` goes on after the file's name
            stage.command.words += words.words


def _flattened(nodes: Iterable[Node]) -> Iterator[Node]:
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        if node.type not in _SEQUENCES:
            yield node
        elif node.type == "redirected_statement" and node.children[0].type in _REDIRECTS:
            yield node  # redirects with no command belong to no earlier one
        else:
            waiting += node.children[::-1]


def _lines(node: Node) -> list[list[Node]]:
    """The grammar takes a line of several assignments for the start of the command below it."""
    lines: list[list[Node]] = []
    for child in node.children:
        if not lines or child.start_point.row > lines[-1][-1].end_point.row:
            lines.append([])
        lines[-1].append(child)
    return lines
