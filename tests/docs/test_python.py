"""Every Python example compiles, and imports what exists. tests/sdk/test_docs.py runs those that guard."""

import ast

import pytest

from tests.docs.pages import all_blocks

_NOT_OUR_DEPENDENCIES = {"datasets", "trl"}


@pytest.mark.parametrize("block", all_blocks("python"), ids=str)
def test_an_example_imports_what_exists(block):
    example = ast.parse(block.text, str(block))
    example.body = [
        statement
        for statement in example.body
        if isinstance(statement, ast.Import)
        or (isinstance(statement, ast.ImportFrom) and statement.module not in _NOT_OUR_DEPENDENCIES)
    ]
    exec(compile(example, str(block), "exec"), {})
