"""Every command of ours that a page shows is one that the real command line takes. None is run."""

import re
import shlex

import click
import pytest

from agentguard.cli.kubectl.main import plugin
from agentguard.cli.main import main
from tests.docs.pages import PAGES, blocks, code_spans, session

_OURS = re.compile(r"(?<![\w/.=-])(kubectl )?agentguard (?=[a-z-])")
_STARTS_A_COMMAND = re.compile(r"(^|[|;(]|&&|\bdo|^(\w+=\S+ )+)\s*$")


def parse(command, words, *, whole):
    """Raises on an unknown command or option, or an option with no value. Opens no file."""
    context = click.Context(command, help_option_names=["-h", "--help"])
    values, rest, _ = command.make_parser(context).parse_args(list(words))
    if values.get("help") is True or values.get("version") is True:
        return
    if isinstance(command, click.Group):
        if rest:
            _, subcommand, rest = command.resolve_command(context, rest)
            parse(subcommand, rest, whole=whole)
        elif whole and not command.invoke_without_command:
            raise click.UsageError("It lacks a subcommand.")
        return
    if rest:
        raise click.UsageError(f"It has too many arguments: {rest}")
    for parameter in command.params:
        value = values.get(parameter.name)
        given = [value] if isinstance(value, str) else value if isinstance(value, list | tuple) else []
        if whole and parameter.required and not given:
            raise click.MissingParameter(param=parameter)
        if isinstance(parameter.type, click.Choice):
            for each in given:
                if not each.isupper():  # a placeholder
                    parameter.type.convert(each, parameter, context)


def words_of(text):
    """Up to the end of the simple command."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for word in lexer:
        if set(word) <= set(lexer.punctuation_chars):
            return
        yield word


def commands_in(script):
    for line in script.replace("\\\n", " ").splitlines():
        for found in _OURS.finditer(line):
            if _STARTS_A_COMMAND.search(line[: found.start()]):
                yield (plugin if found[1] else main), list(words_of(line[found.end() :]))


def mistakes(script, *, whole=True):
    for program, words in commands_in(script):
        try:
            parse(program, words, whole=whole)
        except click.UsageError as error:
            yield f"{shlex.join(words)}: {error.format_message()}"


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_blocks_parse(page):
    scripts = [block.text for block in blocks(page, "sh")]
    scripts += [command for block in blocks(page, "console") for command, _ in session(block)]
    assert [mistake for script in scripts for mistake in mistakes(script)] == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_sentences_exist(page):
    """A sentence may leave arguments out."""
    spans = [re.sub(r" (\.\.\.|\[|COMMAND\b).*", "", span) for span in code_spans(page)]
    assert [mistake for span in spans for mistake in mistakes(span, whole=False)] == []


@pytest.mark.parametrize(
    "script",
    [
        "agentguard aprove req_1",
        "cd shop && agentguard approve",
        "A=1 agentguard runs list --nothing | head",
        "for id in $(agentguard runs); do :; done",
        "agentguard hooks install codex \\\n  --mode strict",
        "agentguard down now",
        "kubectl agentguard up",
    ],
)
def test_a_wrong_command_is_noticed(script):
    assert len(list(mistakes(script))) == 1
