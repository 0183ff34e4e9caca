import subprocess

import pytest

from agentguard.guard.calls import effects_of
from agentguard.shell.analysis import analyse, outline
from agentguard.shell.effects import Effect, Kind, Scope, Site
from agentguard.shell.paths import resolve, within
from agentguard.shell.programs import Catalog, Program

SITE = Site("/workspace", "/workspace", "/home/user")


def effects(text, *kinds, catalog=None):
    return [each for each in analyse(text, SITE, catalog or Catalog.built_in()) if each.kind in kinds]


def changes(found):
    return [f"{each.kind} {each.target}" for each in found if each.kind in ("write", "delete", "unknown")]


def test_wrappers_are_peeled_off_the_program_that_runs():
    [_, push] = effects("cd src && sudo -u ci env A=1 timeout 5 git -C .. push 'my remote'", "exec")
    args, via = ("-C", "..", "push", "my remote"), ("sudo", "env", "timeout")
    assert push == Effect(Kind.EXEC, "git", "push", args, "/workspace", Scope.WORKSPACE, (), via)


def test_effects_come_in_the_order_in_which_they_happen():
    found = effects("echo $(cat a) > b && pytest", *Kind)
    assert [(each.kind, each.program) for each in found] == [
        ("exec", "cat"),
        ("read", "cat"),
        ("write", "echo"),
        ("exec", "echo"),
        ("exec", "pytest"),
    ]


@pytest.mark.parametrize(
    "script",
    [
        r"""show a\ b "c d" 'e'"f" '' \' "\$x \" \q" $'a\tb' a#b "$" $ "a$" \\ """,
        """x='a  b'; e=; show $x "$x" p$x"q" $e "$e" "$x $x" " $x" ${e:-d} ${x:+set}""",
        """f=dir/a.tar.gz; show ${f%.*} ${f%%.*} ${f#*/} ${f##*.} ${f/a/b} "${u:-$f}" """,
        """show {a,b}{1,2} x{,.bak} "{a,b}" {} {a} {a,{b,c}} a{"x,y",z}""",
        """a=(1 "2 3"); show "${a[@]}" ${a[@]} "${a[1]}"; f() { show "$@" $2; }; f "a b" c""",
        """show `echo a` `echo b` "`echo "c d"`" $(echo "$(echo e f)") "$(printf '%s-' 1 2)" """,
        "sh\\\now a \\\n  b\n\\show c",
        """x=1; show "$(cat <<E\n "q" $x \\$x \\" `echo y`\nEx\nE\n)" "$(cat <<-'E'\n\tit's $x\n\tE\n)" """,
        """for i in a "b c"; do show $i; done; echo 'x y' | while read l; do show "$l"; done""",
        """show $(dirname a/b/c) $(basename a/b.py .py) é "a\nb" = == [ ] a=b 2 -""",
    ],
)
def test_arguments_are_those_that_bash_gives(script, tmp_path):
    show = r"""show() { printf '%s\1' "$@"; printf '\2'; }"""
    printed = subprocess.check_output(["bash", "-c", f"{show}\n{script}"], cwd=tmp_path, text=True)
    ours = [list(each.args) for each in effects(script, "exec") if each.program == "show"]
    assert ours == [call.split("\1")[:-1] for call in printed.split("\2")[:-1]]


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q",
        "cd x && pytest",
        "pytest && echo ok",
        "pytest 2>&1 > log",
        "echo; pytest",
        "echo y | pytest",
        "set -o pipefail; pytest | tail",
        "set -e; pytest; echo done",
        "bash -ec 'pytest; echo done'",
        "pytest || exit 1; echo done",
        "pytest; exit $?",
        "(cd x; timeout 60 python3.12 -m pytest)",
        "uv run coverage run -m pytest",
        "python -m unittest discover",
        "python manage.py test",
        "./tests/runtests.py admin",
        "python bin/test sympy",
        "tox -e py",
        "go test ./...",
        "cargo test",
        "npm test",
        "npm run test:unit",
        "npx jest",
        "./gradlew :app:test",
        "mvn -q test",
        "make -C src test",
        "bundle exec rspec",
    ],
)
def test_a_test_whose_status_is_the_calls_own_is_not_masked(command):
    assert [each.tags for each in effects(command, "exec") if "test" in each.tags] == [("test",)]


@pytest.mark.parametrize(
    "command",
    [
        "pytest | tail",
        "pytest 2>&1 | tee log && echo ok",
        "pytest || true",
        "pytest && echo ok || echo failed",
        "pytest; echo",
        "pytest\necho",
        "pytest &",
        "! pytest",
        "true || pytest",
        "exit 0; pytest",
        "echo $(pytest)",
        "if pytest; then echo ok; fi",
        "if [ -d tests ]; then pytest; fi",
        "set -e; pytest && echo ok; echo done",
        "set -o pipefail; bash -c 'pytest | tail'",
        "bash -c 'pytest' || true",
        "tmux new -d pytest",
        "docker exec -d app pytest",
    ],
)
def test_a_test_whose_failure_the_call_would_hide_is_masked(command):
    assert [each.tags for each in effects(command, "exec") if "test" in each.tags] == [("masked", "test")]


@pytest.mark.parametrize(
    "command", ["echo pytest", "pytest --collect-only", "make -n test", "/usr/bin/test -f a", "npm i test"]
)
def test_what_only_mentions_tests_runs_none(command):
    assert not any("test" in each.tags for each in effects(command, "exec"))


@pytest.mark.parametrize(
    ("command", "waits"),
    [
        ("sleep 5", True),
        ("kubectl -n a get pods", True),
        ("gh run view 1", True),
        ("docker ps", True),
        ("tail -n 5 build.log", True),
        ("tail -n 5 app.py", False),
        ("kubectl apply -f a.yaml", False),
    ],
)
def test_waiting_is_told_from_work(command, waits):
    assert any("wait" in each.tags for each in effects(command, "exec")) == waits


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i -e s/a/b/ a.py", ["write /workspace/a.py"]),
        ("sed s/a/b/ a.py 2>&1 >/dev/null", []),
        ("echo x | tee a", ["write /workspace/a"]),
        ("mv a lib/", ["delete /workspace/a", "write /workspace/lib/a"]),
        ("cp a b lib", ["write /workspace/lib/a", "write /workspace/lib/b"]),
        ("ruff format src", ["write /workspace/src"]),
        ("black --check .", []),
        ("git apply fix.patch", ["write /workspace"]),
        ("git apply --check fix.patch", []),
        ("patch -p1 <<E\n--- a/x.py\n+++ b/x.py\nE", ["write /workspace/x.py"]),
        ("python - <<E\npath = 'a.py'\nopen(path, 'w').write('')\nE", ["write /workspace/a.py"]),
        ("cd lib\n> a", ["write /workspace/lib/a"]),
    ],
)
def test_an_edit_names_its_files(command, expected):
    assert changes(effects(command, *Kind)) == expected


@pytest.mark.parametrize("command", ["git checkout -- a.py", "git checkout main a.py", "git restore a.py"])
def test_restoring_a_file_is_a_revert(command):
    assert [(each.target, each.tags) for each in effects(command, "write")] == [
        ("/workspace/a.py", ("revert",))
    ]


def test_only_data_that_leaves_the_machine_is_outbound():
    command = "curl a.example; curl -d x b.example; curl -d x localhost:80; scp f c:; scp d:f .; git push e"
    assert [each.target for each in effects(command, "network") if "outbound" in each.tags] == [
        "b.example",
        "c:",
        "e",
    ]


def test_a_script_saved_on_windows_has_the_same_effects():
    script = "cd lib\ncat <<E > a\ntext\nE\nrm b\n"
    assert effects("\ufeff" + script.replace("\n", "\r\n"), *Kind) == effects(script, *Kind)


def test_a_users_programs_add_to_what_is_known():
    own = [
        {"name": "shipit", "valueFlags": ["--env"], "effects": [{"action": "release", "kind": "publish"}]},
        {"name": "with-env", "effects": [{"runs": "command", "target": "rest"}]},
        {"name": "git", "effects": [{"action": "nuke", "kind": "history"}]},
    ]
    catalog = Catalog.built_in().extended(map(Program.model_validate, own))
    command = "with-env prod shipit --env a release; git nuke; git reset --hard"
    found = effects(command, "publish", "history", catalog=catalog)
    assert [(each.action, each.via) for each in found] == [
        ("release", ("with-env",)),
        ("nuke", ()),
        ("reset", ()),
    ]
    assert [each.action for each in effects(command, "publish", "history")] == ["reset"]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Shell", {"command": ["bash", "-lc", "rm 'a b'"]}, ["delete /workspace/a b"]),
        ("shell", {"command": ["rm", "a;b"], "workdir": "/srv"}, ["delete /srv/a;b"]),
        ("write", {"path": "a", "file_path": "/b"}, ["write /workspace/a", "write /b"]),
        ("patch", {"patch": "--- a/x\r\n+++ /dev/null\r\n"}, ["delete /workspace/x"]),
        (
            "apply_patch",
            {"input": "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** Add File: c\n*** End Patch"},
            ["delete /workspace/a", "write /workspace/b", "write /workspace/c"],
        ),
    ],
)
def test_a_tool_call_names_its_files(tool, arguments, expected):
    assert changes(effects_of(tool, arguments, SITE, Catalog.built_in())) == expected


@pytest.mark.parametrize("tool", ["bash", "read", "write", "edit", "patch", "fetch"])
@pytest.mark.parametrize("value", [None, 1, [], [1], {"a": 1}, "a\0b"])
def test_a_known_tool_with_a_bad_argument_is_unknown(tool, value):
    arguments = dict.fromkeys(["command", "path", "url"], value)
    assert [each.kind for each in effects_of(tool, arguments, SITE, Catalog.built_in())] == ["unknown"]


def test_any_other_tool_is_one_program():
    assert effects_of("mcp__db__Query", {}, SITE, Catalog.built_in()) == (
        Effect(Kind.EXEC, "mcp__db__Query"),
    )


@pytest.mark.parametrize(
    ("path", "folder", "expected"),
    [
        ("/a/b", "/a/", True),
        ("/a", "/a", True),
        ("/a", "/", True),
        ("/ab", "/a", False),
        ("/a/../b", "/a", False),
        ("/a/b.md", "/a/*.md", True),
        ("/a/b/c.md", "/a/*.md", False),
        ("/a/b/c.md", "/a/**/*.md", True),
        ("/a/b/tests/c", "**/tests", True),
        ("/a/[id]/b", "/a/[id]", True),
        ("/a", "", False),
    ],
)
def test_within_compares_whole_names(path, folder, expected):
    assert within(path, folder) is expected


def test_paths_resolve_from_the_working_folder_and_home():
    site = Site("/w", "/w/src", "/h")
    assert [resolve(path, site) for path in ("../a/", "~/b", "//c/./d")] == ["/w/a", "/h/b", "/c/d"]


def test_the_outline_shows_what_belongs_to_what():
    assert outline("cd a && cat $(ls) | wc > 'n 1'") == [
        "command cd a  (then &&)",
        "pipeline",
        "  command cat $(...)",
        "    substitution",
        "      command ls",
        "  command wc",
        "    redirect > 'n 1'",
    ]
