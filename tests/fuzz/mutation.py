"""Changes that keep a document well formed, so that they reach the code behind its parser."""

import json
from contextlib import suppress

import yaml

ODD_TEXTS = [
    *("", " ", "\n", "\r", "\0", "\ud800", "\ufeff", "\u2028"),
    *("İ", "²", "٣", "😀", "%s", "{0}", "\\", "\x1b[2J"),
    *(".", "..", "/", "~", "~nobody", "-", "--", "*", "["),
    *("(", "'", '"', "{}", "[]", "null", "NaN", "true"),
    *("0", "-1", "1e999", "9" * 20, "9" * 5000, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"),
    *("x" * 201, "x" * 5000, "[" * 1500, "[" * 300 + "]" * 300),
    *('{"a":' * 40 + "1" + "}" * 40, "http://[", "a://b:c"),
]  # fmt: skip
ODD_VALUES = [
    *(None, True, False, 0, -1, 1, 0.5),
    *(2**31, 2**63, -(2**63) - 1, 10**400, 1e308, float("inf"), float("nan")),
    *([], {}, [None], [[]], [{}], [""], [1], {"": None}, {"type": []}, json.loads("[" * 260 + "]" * 260)),
]  # fmt: skip
PIECES = {
    "json": ["\\ud800", "\\u0000", "1e999", "NaN", ",", "//\n", "/**/", "\ufeff", "\r", "\n", "{}", "[]"],
    "yaml": [
        *(f"!!{tag} " for tag in ("binary", "set", "omap", "pairs", "int", "float", "bool", "timestamp")),
        *('!!int ""', '!!float ""', "!!timestamp [a]", "&a ", "*a ", "<<: "),
        *("? ", "\n---\n", "1:1", "0x", "0b_"),
        *(".inf", ".nan", "=", "~", "\t", '"\\ud800"'),
        *('"\\0"', "\n1: 2\n", "\n[a]: b\n", "\nnull: 1\n", "|\n"),
    ],
    "shell": [
        *"\"'`\\$(){}[]<>|&;#*?~=!-/ \t\r\n@%:,é²",
        *("$(", "${", "$((", "))", "<<E\n", "<<-'E'\n", "\nE\n", "<<<"),
        *("&&", "||", "--", "''", "x=", "a[", "a=("),
        *("{a,b}", "{1..9}", "{a..z..0}", "[z-a]", "\\777", "$'", "<("),
        *(">&", "2>", "$@", "$9", "${x:1:2}", "${!x}"),
        *("${x//", "${a[-1]}", "${x%", "if ", "; then ", "; fi"),
        *("for i in ", "; do ", "; done", "case ", ";; esac"),
        *("while ", "f() ", "[[ ", " ]]", "eval ", "sh -c "),
        *("xargs ", "find . -exec ", "printf %", "read ", "cd "),
        *("set -- ", "shift ", "declare -", "local ", "unset ", "trap "),
        *("alias ", "exec ", "env ", "time ", "echo "),
        *("break ", "return ", "exit ", "source ", "python -c "),
        *("node -e ", "sed ", "awk ", "cut -f", "9" * 5000),
    ],
    "text": [
        *"\"'`\\()[]<>|#*!-=:;, \t\r\n\0\f\x85\u2028\ufeff²",
        *("\n---\n", "\n# ", "\n- ", "\n1. ", "\n> ", "\n```\n"),
        *("\n|-|\n", "[x] ", "](", "[[", "<!--", "title: "),
        *("\n@@ -1 +1 @@\n", "\n--- ", "\n+++ ", "**", "http://[", "%", "9" * 5000),
    ],
}  # fmt: skip


def mutated(data, form, dice, seeds):
    """None leaves it to libFuzzer, which changes bytes."""
    if form == "bytes" or dice.random() < 0.15:
        return None
    other = dice.choice(seeds)
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError, yaml.YAMLError):
        text, other = data.decode(), other.decode(errors="replace")
        if form == "json" and dice.random() < 0.9:
            return _in_json(text, dice, _json_values(other)).encode()
        if form == "yaml" and dice.random() < 0.65:
            documents, donors = (list(yaml.load_all(each, yaml.CSafeLoader)) for each in (text, other))
            return yaml.dump_all(_changed(documents, dice, donors), Dumper=yaml.SafeDumper).encode()
        return _spliced(text, dice, PIECES[form], other).encode()
    return None


def _spliced(text, dice, pieces, other):
    for _ in range(dice.choice([1, 1, 2, 4])):
        at, start = dice.randint(0, len(text)), dice.randint(0, len(other))
        if dice.random() < 0.5:
            at = text.find(" ", at) + 1
        piece = dice.choice([dice.choice(pieces), dice.choice(pieces), other[start : start + 40], ""])
        if dice.random() < 0.03:  # finds what is quadratic
            piece = piece[: dice.choice([1, 2, 8])] * 4000
        rest = dice.choice([text[at:], text[at:], text[at + 3 :], "".join(text[at:].partition("\n")[1:])])
        text = text[:at] + piece + rest
    return text


def _json_values(text):
    values, text = [], text.strip()
    while text:
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:].lstrip()
    return values


def _in_json(text, dice, donors):
    return "\n".join(map(json.dumps, _changed(_json_values(text), dice, donors)))


def _places(value):
    """Each container, with each of its keys."""
    places, waiting = [], [value]
    while waiting and len(places) < 20_000:  # YAML may hold itself
        parent = waiting.pop()
        for key in list(parent) if isinstance(parent, dict) else range(len(parent)):
            places.append((parent, key))
            if isinstance(parent[key], dict | list):
                waiting.append(parent[key])
    return places


def _changed(documents, dice, donors):
    gifts = _places(donors)
    for _ in range(dice.choice([1, 1, 1, 2, 3])):
        parent, key = dice.choice(_places(documents))
        giver, name = dice.choice(gifts)
        match dice.randrange(8):
            case 0:
                del parent[key]
            case 1 if isinstance(parent, list):
                parent.insert(dice.randint(0, len(parent)), _copy(parent[key]))
            case 1:
                parent[dice.choice([str(name), dice.choice(ODD_TEXTS)])] = _copy(giver[name])
            case 2:
                namesakes = [each[key] for each, its in gifts if its == key]
                parent[key] = _copy(dice.choice(namesakes or [giver[name]]))
            case 3 | 4 | 5 if isinstance(parent[key], str):
                parent[key] = _text(parent[key], dice, str(giver[name]), donors)
            case 3:
                parent[key] = dice.choice(ODD_TEXTS)
            case _:
                parent[key] = _copy(dice.choice(ODD_VALUES))
    return documents


def _text(text, dice, other, donors):
    if text.startswith(("{", "[")) and dice.random() < 0.8:  # a call's arguments, a span's messages
        with suppress(ValueError, IndexError):
            return _in_json(text, dice, donors)
    return dice.choice(ODD_TEXTS) if dice.random() < 0.5 else _spliced(text, dice, ODD_TEXTS, other)


def _copy(value):
    return json.loads(json.dumps(value))
