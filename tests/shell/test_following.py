"""Where the analysis once saw something else than bash runs. No script here is run."""

import pytest

from agentguard.shell.analysis import analyse
from agentguard.shell.effects import Site
from agentguard.shell.programs import Catalog

SITE = Site("/workspace", "/workspace", "/home/user")


def effects(script):
    return analyse(script, SITE, Catalog.built_in())


def shown(script):
    return ["|".join(each.args) for each in effects(script) if (each.kind, each.program) == ("exec", "show")]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("x=a y=b\nshow $x $y", "a|b"),
        ('a=(p q); a[0]=r; show "${a[@]}"', "r|q"),
        ('x="p q"; a=($x); show "${a[@]}"', "p|q"),
        ("x=a y=b z=c; ((x = 3)); : $((y++)); let z+=1; show $x $y $z", "?*|?*|?*"),
        ("set -e p q; show $2", "q"),
        ('read x <<< "  a "; read y <<< "  a "; show "$x" "$y"', "a|a"),
        ("printf 'a\\nb\\n' | { read x; read y; show $x $y; }", "a|${some-output}"),
    ],
)
def test_every_way_to_set_a_variable_counts(script, expected):
    assert shown(script) == [expected]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('a=(p q); show $a "${a[*]}"', "p|p q"),
        ("e=; show ${e-no} ${e+yes} ${e:-'s t'}", "yes|s t"),
        (": ${d:=build}; show $d", "build"),
        ("x='a b,,c'; IFS=,; show $x", "a b||c"),
        (
            "x=one; show ${x/#o/O} ${x//[ne]/_} $(printf %5s a)",
            "${some-output}|${some-output}|${some-output}",
        ),
        ("if test; then d=/; fi; show ${d:-build}", "${d}"),
        ("a=(p); : ${a[$(show inside)]}", "inside"),
    ],
)
def test_a_parameter_is_what_bash_makes_of_it_or_a_hole(script, expected):
    assert shown(script) == [expected]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("x=a; f() { local x=b; }; f; show $x", "a"),
        ("x=a; x=b eval :; show $x", "a"),
        ("f() { x=b; }; y=c f; show $x", "b"),
        ("x=a; export y=b; z=c bash -c 'show $x $y $z'", "${x}|b|c"),
        ("show() { :; }; bash -c 'show real'", "real"),
        ("builtin export x=b; command cd /srv; show $x $PWD", "b|/srv"),
        ("f() { show inside; }; time f", "inside"),
    ],
)
def test_a_name_keeps_to_its_scope(script, expected):
    assert shown(script) == [expected]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("x=a; test && x=b; show $x", ["${x}", "b"]),
        ("x=a; test && x=b && show $x || show $x", ["b", "${x}"]),
        ("cd src && x=b; show $x", ["b"]),
        ("for x in a b; do break; done; show $x", ["${x}", "b"]),
        ("x=a; f() { test || return; x=b; }; f; show $x", ["${x}", "b"]),
        ("x=a; while test; do show $x; show same; x=b; done", ["a", "same", "${x}"]),
        ("i=0; while test; do show f$i; i=$((i + 1)); done", ["f0", "f?*"]),
        ("y=a; while read y; do :; done <<< a; show $y", ["${y}", "a"]),
        ("x=a; case 1 in 1) x=b;& 2) show $x;; esac", ["b", "a"]),
    ],
)
def test_what_may_be_skipped_or_repeated_leaves_a_hole_beside_the_likely_value(script, expected):
    assert shown(script) == expected


def test_a_trap_finds_the_variables_and_functions_that_come_after_it():
    assert shown("x=a; trap 'show $x' EXIT; true; x=b") == ["a", "b"]
    assert shown("trap tidy EXIT; tidy() { show late; }") == ["late"]


def test_an_alias_is_unknown_once_it_is_used():
    assert [each.target for each in effects("alias ls='show a'\nls") if each.kind == "unknown"] == [
        "an alias"
    ]
    assert all(each.kind != "unknown" for each in effects("alias ll='ls -l'\nls"))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("f() { show $2; }; f $(list) b", "${some-output}"),
        ('f() { show $2; }; f "$(list)" b', "b"),
        ("f() { shift; show $1; }; f $(list) b", "${1}"),
        ("echo a > file; show $(< file)", "a"),
    ],
)
def test_words_are_counted_only_as_far_as_their_number_is_known(script, expected):
    assert shown(script) == [expected]


def test_a_variable_inside_a_word_and_braces_in_a_declaration_are_no_plain_text():
    assert shown('set -- p; x=a; show k=v$x$1 ${x}$x$xé ${x}"\'"$1') == ["k=vap|aaaé|a'p"]
    assert shown("export x={a,b}; show $x") == ["${some-output}"]
    assert shown("y='p q'; show {a,b}$y") == ["ap|q|bp|q"]


def test_a_declaration_and_braces_are_expanded_in_the_order_of_bash():
    assert shown("y=a; f() { local x=$y y; show $x $y; }; f") == ["a"]
    assert shown("y=a; show $y{b,c} $y{,.bak}") == ["${some-output}b|${some-output}c|a|a.bak"]
