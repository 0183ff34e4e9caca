"""One idea is spelled one way, in every command of both programs."""

import re
from collections import defaultdict

import click
import pytest

from scripts.surface.commands import commands

OPTIONS = [
    (path, option)
    for path, command in commands().items()
    for option in command.params
    if isinstance(option, click.Option) and not option.hidden
]
PRINT_NO_RECORDS = {"demo", "up", "down", "mcp", "hooks managed", "policy built-in"}


def test_each_command_that_prints_records_has_json():
    leaves = {path for path, command in commands().items() if not isinstance(command, click.Group)}
    with_json = {path for path, option in OPTIONS if "--json" in option.opts}
    assert leaves - with_json == {f"agentguard {name}" for name in PRINT_NO_RECORDS}


def test_a_short_flag_stands_for_one_long_one():
    meanings = defaultdict(set)
    for _, option in OPTIONS:
        if len(option.opts) == 2:
            short, long = sorted(option.opts, key=len)
            meanings[short].add(long)
    assert {short: each for short, each in meanings.items() if len(each) > 1} == {
        "-f": {"--filename", "--follow"}  # as in kubectl
    }


def test_no_list_is_cut_short_unasked():
    limits = [option for path, option in OPTIONS if path.endswith(" list") and "--limit" in option.opts]
    assert {(option.default, option.help) for option in limits} == {
        (0, "List only the first N.  [default: all]")
    }


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda option: not option.help, id="no help"),
        pytest.param(lambda option: "Default:" in option.help, id="a default that is not in brackets"),
        pytest.param(
            lambda option: option.multiple and option.expose_value and "May be repeated" not in option.help,
            id="repeats in secret",
        ),
        pytest.param(
            lambda option: re.search("FOLDER|DIRECTORY|RANGE", option.make_metavar(None)),
            id="an odd metavar",
        ),
    ],
)
def test_help_is_worded_alike(fault):
    assert [(path, option.opts) for path, option in OPTIONS if fault(option)] == []
