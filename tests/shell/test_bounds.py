"""Any text gets an answer. pytest-timeout turns a hang into a failure."""

import random
from pathlib import Path

import pytest

from agentguard.shell.analysis import analyse, outline
from agentguard.shell.effects import Kind, Site
from agentguard.shell.programs import Catalog

pytestmark = pytest.mark.timeout(60)

SITE = Site("/workspace", "/workspace", "/home/user", "/home/user/.agentguard")
CASES = Path(__file__).parents[1] / "builtin_policy" / "cases"
PIECES = [
    *"\"'`\\$(){}[]<>|&;#*?~=!-/ \t\r\n\0\ud800é\ufdd0\ufdd1\ufdd2",
    *("$(", "${", "$((", "<<E\n", "\nE\n", "<<<", "&&", "--", "''", "x=", "a[", "{a,b}", "[z-a]", "\\777"),
    *("if ", "; then ", "; fi", "for i in ", "; do ", "; done", "case ", " esac", "eval ", "f() ", "sh -c "),
]
TOO_MUCH = {
    "a NUL": "ls\0; id",
    "a lone surrogate": "echo \ud800",
    "length": "echo " + "a" * 2**20,
    "substitutions": "echo " + "$(" * 2000 + ")" * 2000,
    "quoted substitutions": "echo " + '"$(' * 2000,
    "defaults": "echo " + "${a:-" * 1000 + "}" * 1000,
    "subshells": "( " * 2000 + "ls" + " )" * 2000,
    "wrappers": "sudo " * 1000 + "ls",
    "evals": "eval " * 1000 + "ls",
    "commands": "a;" * 5000,
    "words": "ls " + "a " * 5000,
    "braces": "echo " + "{a,b}" * 40,
    "doubling": "a=xx;" + "a=$a$a;" * 60,
    "doubling files": "echo x > a;" + "cat a a > b; cat b b > a;" * 40,
    "loops": "for i in 1 2 3 4 5 6 7 8; do " * 12 + "ls" + "; done" * 12,
    "a script that runs itself": "echo 'sh a; sh a' > a; sh a",
    "syntax errors": "${[(" * 4000,
    "syntax errors in a loop": "for i in " + "a " * 1000 + "; do eval '" + "a|" * 4000 + "'; done",
    "heredocs": "cat <<A " * 50_000,
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_text_past_a_limit_is_unknown(what):
    assert analyse(TOO_MUCH[what], SITE, Catalog.built_in())[-1].kind is Kind.UNKNOWN
    assert len(outline(TOO_MUCH[what])) < 50


@pytest.mark.parametrize("quote", ["", "'"])
def test_a_large_file_in_a_heredoc_is_within_the_limits(quote):
    text = f"cat > a.py <<{quote}EOF{quote}\n" + "print('a', \"b\", 5 % 2, '$')\n" * 10_000 + "EOF"
    assert [each.kind for each in analyse(text, SITE, Catalog.built_in())] == ["write", "exec"]


def test_harm_before_a_limit_or_a_syntax_error_is_still_reported():
    for rest in ("a;" * 3000, "if ("):
        kinds = [each.kind for each in analyse("rm x\n" + rest, SITE, Catalog.built_in())]
        assert (kinds[1], kinds[-1]) == ("delete", "unknown")


def mangled(rng, commands):
    text = rng.choice(commands) if rng.random() < 0.8 else ""
    for _ in range(rng.randint(1, 4 if text else 30)):
        at = rng.randint(0, len(text))
        insert = rng.choice(commands) if rng.random() < 0.1 else rng.choice([*PIECES, ""])
        text = text[:at] + insert + text[at + rng.choice([0, 0, 1, 8]) :]
    return text


@pytest.mark.parametrize("seed", range(3))
def test_mangled_and_random_text_never_raises(seed):
    rng = random.Random(seed)
    commands = [line for path in sorted(CASES.iterdir()) for line in path.read_text().splitlines()]
    for _ in range(2000):
        text = mangled(rng, commands)
        outline(text)
        for effect in analyse(text, SITE, Catalog.built_in()):
            recorded = "".join([effect.program, effect.action, effect.target, *effect.args])
            assert b"\0" not in recorded.encode(), text
