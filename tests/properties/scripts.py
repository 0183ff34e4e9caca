"""A grammar of harmless bash. It names only builtins and recorders, and every loop in it ends."""

import re
import shlex
from random import Random

# `<name>` is a rule. `<'name>` is the same, quoted as one word. `<fn>` and `<alias>` are new names, so
# that nothing calls itself. `<mark>` tells each call from every other.
RULES = {
    "script": ["x=one; y='two words'; a=(p 'q r'); e=\n<statement>\n<statement>\n<show>"],
    "show": ['rec <mark> $x "$y" "${a[@]}" "$e"'],
    "call": ["rec <mark> <word>", "rec <mark> <word> <word>", "<program> <mark> <word>", "<show>"],
    "program": ["fail", "r'e'c", "\\rec", '"rec"', "/workspace/bin/rec", "$'\\x72ec'", "r${e}ec"],
    "block": ["<statement>", "<statement>\n<call>", "<change>; <call>", "<call>; <change>"],
    "test": ["rec <mark>", "fail <mark>", '[ "$x" = one ]', "[[ -n $(rec <mark>) ]]", "! rec <mark>"],
    "statement": [
        *("<call>", "<change>", "<change>", "<list>", "<branch>", "<loop>", "<function>"),
        *("<heredoc>", "<evaluation>", "<wrapped>", "<redirected>", "<trap>"),
    ],
    "word": ["<plain>", "<quoting>", "<expansion>", "<expansion>", "<substitution>", "<word><word>"],
    "plain": ["b", "c.txt", "-f", "d/e", "k=v", "7", "é", "m,n", "%s", "+"],
    "quoting": [
        *("'s t'", '"u v"', "w\\ z", "''", '""', "\\$x", "'$x'", '"\\$x"', '"\\""', "\\'", '"it\'s"'),
        *("$'t\\tu'", "$'\\''", '"a\nb"', "a\\\nb", "'#'", "a#b", "\\;", '"\\\\"', '"\\q"', "'`'", '$"t"'),
    ],
    "expansion": [
        *("$x", '"$y"', "$y", "${x}", '"<$x $y>"', "$e", '"$e"', '"${a[@]}"', "${a[@]}", '"${a[1]}"'),
        *('"${a[*]}"', "$a", "${e:-<plain>}", "${e-<plain>}", "${x:+<plain>}", "${e+<plain>}", "${#x}"),
        *('"${e:-$y}"', "${e:-'s t'}", "$x$y$1", "${x#o}", "${y%% *}", "${x/n/N}", "${y//[ow]/_}"),
        *("${x/#o/O}", "${x:1}", "${x^^}", "{b,c}", "f{,.bak}", "$((1 + 2))", '"$@"', '"$*"', "$1", "$#"),
    ],
    "substitution": [
        *("$(echo <word>)", '"$(echo <word>)"', "`echo <plain>`", '"$(<call>)"', "`rec <mark> $x`"),
        *("$(printf '%s-' <plain> <plain>)", "$(printf '%3s' <plain>)", "${e:-$(rec <mark>)}", "$(pwd)"),
        *("$(( $(rec <mark>) + 1 ))", '"$( <block>\n)"', "${a[$(rec <mark>)]}"),
    ],
    "change": ["<setting>"] * 7 + ["<move>"],
    # Never after `&&`, `||` or what may leave a block: the analysis takes such a `cd` to be reached.
    "move": ["cd /workspace/left", "cd /workspace/right", "command cd /workspace/left"],
    "setting": [
        *("x=<word>", "y=<word>", "x+=<plain>", "e=<plain>", "x=$y y=$x", "export x=<word>", "unset x"),
        *("declare y=<word>", "a=(<word> <word>)", "a+=(<word>)", "a[0]=<plain>", "printf -v x %s <word>"),
        *("read -r x <<< <word>", 'read -r x y <<< "$y"', "set -- <word> <word>", "set b c", "shift"),
        *("((x = 3))", ": $((x += 1))", "let x=4", "x=<plain> true", "x=<plain> eval :", "IFS=,", "x=m,n"),
        *("builtin export x=b", ": ${e:=<plain>}"),
    ],
    "list": [
        *("<test> && <call>", "<test> || <call>", "<test> && <setting>", "<test> || <setting>"),
        *("<test> && <setting> || <call>", "<call> | <call>", "<change> | <call>", "<call> & wait"),
        *("{ <block>\n}", "( <block>\n)", "! <call>", "<call> # rec no", "rec <mark> &&\n<call>"),
    ],
    "branch": [
        "if <test>; then <block>\nfi",
        "if <test>; then <block>\nelif <test>; then <block>\nelse <block>\nfi",
        "case $x in one) <block>\n;; b|c) <call>;; esac",
        "case <word> in $(rec <mark>)) <call>;; *) <block>\n;; esac",
        "case one in one) <change>;& two) <call>;; esac",
    ],
    "loop": [
        "for x in <word> <word>; do <block>\ndone",
        "for x in b c; do <test> && <leave>; <setting>; <call>; done",
        "for x; do <call>; done",
        "for ((<fn> = 0; <same> < 2; <same>++)); do <block>\ndone",
        '<fn>=; while [ "$<same>" != .. ]; do <same>+=.; <block>\ndone',
        "until <call>; do <change>; break; done",
        "printf '%s\\n' <plain> <plain> | while read -r x; do <call>; done",
        "while read -r y; do <call>; done <<< <word>",
    ],
    "leave": ["break", "continue"],
    "function": [
        "<fn>() { <block>\n}; <same> <word>",
        'function <fn> { rec <mark> "$@"; shift; rec <mark> $1; }; <same> <word> <word>',
        "<fn>() { local x=<word> y; <block>\n}; <same>",
        "<fn>() { declare x=<plain>; <call>; }; <change>; <same>",
        "<fn>() { <test> || return; <setting>; }; <same>",
        "<fn>() ( <block>\n); <same>",
        "<fn>() { <block>\n}; y=<plain> <same>",
        "<fn>() { <call>; }; export -f <same>; bash -c <same>",
    ],
    "heredoc": [
        "rec <mark> <<E\n$x $(rec <mark> $y) `rec <mark>` \\$(rec no) it's\nE",
        "rec <mark> <<'E'\n$(rec no)\nE",
        'rec <mark> <<-E | rec <mark>\n\t"$(rec <mark>)"\n\tE',
        "rec <mark> <<E; rec <mark> <<F\nEx\nE\n$(rec <mark>)\nF",
        "read -r x <<E\n  <plain> $y\nE",
        "{ read -r x; read -r y; } <<E\nfirst\nsecond\nE",
        "bash <<'G'\n<call>\nG",
        'bash <<E\nrec <mark> "$x" \\$y\nE',
    ],
    "evaluation": [
        *(
            "eval <'block>",
            "eval rec <mark> '$y' <plain>",
            'c=<\'call>; eval "$c"',
            "c=rec; $c <mark> <word>",
        ),
        *("bash -c <'block>", "bash -c 'rec <mark> \"$@\"' name <word>", "echo <'call> | bash"),
        *("echo <'block> > <fn>.sh; . ./<same>.sh", "echo <'call> > <fn>.sh; bash <same>.sh <word>"),
        "source <(echo <'call>)",
        "shopt -s expand_aliases; alias <alias>=<'call>\n<same> <plain>",
    ],
    "wrapped": [
        *("<wrapper> <call>", "<wrapper> <wrapper> <call>", "( exec <call> )", "time <call>", "x=b <call>"),
        *("<wrapper> bash -c <'call>", "y=b bash -c <'call>", "echo <plain> <plain> | xargs rec <mark>"),
    ],
    "wrapper": ["command", "env", "env x=b", "nohup", "nice -n 5", "timeout 9"],
    "redirected": [
        *("<call> > out", "<call> 2>&1 >> out", "> out <call>", "rec <mark> 2> out <word>", "<call> &> out"),
        *("rec <mark> < <(<call>)", "rec <mark> > >(<call>)", "{ <block>\n} > out", "rec <mark> <<< <word>"),
        *('rec <mark> > "out$(rec <mark>)"', "echo <plain> > <fn>; rec <mark> $(< <same>)"),
    ],
    "trap": [
        *("trap <'call> EXIT", "trap -- <'call> EXIT INT", "trap <'call> ERR; <change>; fail <mark>"),
        "( trap <'call> EXIT; <change> )",
    ],
}
_DEEPEST = 7  # below this, each rule takes its first form, which leads to no further nesting
_RULE = re.compile(r"<('?)([a-z]+)>")


def script_of(seed):
    random, names = Random(seed), iter(range(10**6))

    def written(rule, depth):
        made = []

        def filled(match):
            quoted, name = match.groups()
            if name == "mark":
                return f"n{next(names)}"
            if name in ("fn", "alias"):
                made.append(f"{name}{next(names)}")
            text = made[-1] if name in ("fn", "alias", "same") else written(name, depth + 1)
            return shlex.quote(text) if quoted else text

        return _RULE.sub(filled, RULES[rule][0] if depth > _DEEPEST else random.choice(RULES[rule]))

    return written("script", 0)
