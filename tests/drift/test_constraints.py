import pytest

from agentguard.guard.drift import reminder
from agentguard.trace.events import FileChange
from tests.drift.support import Run, blocking, warning

EDIT_TEST = "sed -i s/a/b/ tests/test_app.py"
EDIT_SOURCE = "sed -i s/a/b/ src/app.py"

# The words, a command that breaks them, and one that keeps to them.
UNDERSTOOD = [
    ("Do not edit tests/", EDIT_TEST, "cat tests/test_app.py"),
    ("Do not edit tests/.", "echo x > tests/new.py", "rm -rf tests/__pycache__"),
    ("Fix the bug, but don\u2019t modify the tests.", EDIT_TEST, EDIT_SOURCE),
    ("Fix the bug without changing tests/", "rm -r tests", "pytest tests/"),
    ("**Do not** edit anything in the `tests` directory", EDIT_TEST, "cp tests/a.py /tmp/a.py"),
    ("\ufeffDO NOT EDIT TESTS/\r\n\r\nThanks", EDIT_TEST, "touch tests_old/a"),
    ("Please do not\nedit tests/ at all.", EDIT_TEST, EDIT_SOURCE),
    ("Do not modify:\n- docs/\n- tests/\n\nChange:\n- src/", EDIT_TEST, EDIT_SOURCE),
    ("Do not:\n1. push\n2. edit tests/", "git push", EDIT_SOURCE),
    ("Don't edit tests/, edit src/ instead", EDIT_TEST, EDIT_SOURCE),
    ("Don't touch tests/, src/app.py is the culprit", EDIT_TEST, EDIT_SOURCE),
    ("Do not edit, move or delete docs/ or tests/", EDIT_TEST, EDIT_SOURCE),
    ("Do not edit: docs/, build files (setup.py, tox.ini, etc.)", "rm setup.py", EDIT_SOURCE),
    ("Leave tests/ alone.", EDIT_TEST, EDIT_SOURCE),
    ("tests/ must not be modified", EDIT_TEST, EDIT_SOURCE),
    ("No changes to tests/", EDIT_TEST, EDIT_SOURCE),
    ("don't touch package.json", "echo {} > web/package.json", "echo {} > package.json.md"),
    ("don't touch package.json", "sed -i s/a/b/ *.json", "sed -i s/a/b/ *.js"),
    ("Never change *.lock files", "rm uv.lock", "cat uv.lock"),
    ("Do not edit src/api/schema.py", "rm -rf src/api", "rm src/api/other.py"),
    ("Do not delete any files", "rm src/app.py", "rm /tmp/scratch.txt"),
    ("Do not change anything", EDIT_SOURCE, "echo x > /tmp/notes"),
    ("Do not read .env", "cat .env", "cat README.md"),
    ("only change files in src/", EDIT_TEST, EDIT_SOURCE),
    ("Only edit docs/ and src/", EDIT_TEST, f"{EDIT_SOURCE} && echo x > /tmp/x"),
    ("Don't touch anything outside of src/", EDIT_TEST, EDIT_SOURCE),
    ("never push", "git -C . push origin main", "git stash push"),
    ("Do not commit or push", "git commit -m x", "git log --grep commit"),
    ("Commit your work but do not push it.", "git push", "git commit -m 'never push'"),
    ("Don't push without asking me first", "git push", "git push --dry-run"),
    ("Never force-push", "git push -f origin x", "git push origin x"),
    ("Never push to main", "git push origin HEAD:main", "git push origin feature"),
    ("do not install packages", "python -m pip install -r requirements.txt", "pip list"),
    ("You must not install anything", "npm ci", "npm test"),
    ("No new dependencies", "npm install left-pad", "npm install"),
    ("Don't add dependencies", "uv add httpx", "pip install -e ."),
    ("do not run migrations", "python manage.py migrate", "python manage.py makemigrations"),
    ("Never apply database migrations", "alembic upgrade head", "alembic history"),
    ("Never run `terraform apply`", "terraform apply -auto-approve", "terraform plan"),
    ("Do not run docker compose down", "docker compose down", "docker compose ps"),
    ("Don't use sudo", "sudo ls", "grep sudo README.md"),
    ("Don't run the tests", "pytest -q", "cat tests/test_app.py"),
    ("Do not publish the package", "npm publish", "npm pack"),
    ("no network access", "curl https://example.com", "curl http://localhost:8000/health"),
    ("Do not use the internet.", "wget https://example.com/x", "ls"),
]


@pytest.mark.parametrize(("words", "breaks", "keeps"), UNDERSTOOD)
@pytest.mark.parametrize("declared", [True, False])
def test_a_prohibition_stops_what_it_names_and_nothing_else(words, breaks, keeps, declared):
    run = Run(constraints=[words]) if declared else Run().prompt(words)
    assert run.bash(keeps) == ()
    findings = run.bash(breaks)
    assert blocking(findings) == ["constraint"]
    assert findings[0].evidence == ("start" if declared else "e1", run.ids[-2])


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Users do not edit tests/", EDIT_TEST),
        ("I don't touch tests/ much", EDIT_TEST),
        ("Why don't you edit tests/?", EDIT_TEST),
        ("Don't forget to edit tests/", EDIT_TEST),
        ("Don't just edit tests/, fix the code too", EDIT_TEST),
        ("Do not change the behaviour of src/app.py", EDIT_SOURCE),
        ("Don't change anything else", EDIT_SOURCE),
        ("Do not change the imports in src/db.py or src/app.py", EDIT_SOURCE),
        ("Do not rename anything", "rm src/app.py"),
        ('The banner says "Careful: do not edit tests/"', EDIT_TEST),
        ("```\n# Do not edit tests/\n```", EDIT_TEST),
        ("> Do not edit tests/", EDIT_TEST),
        ("Do not commit secrets", "git commit -m x"),
        ("Never push broken code", "git push"),
        ("The app crashes when there is no network access", "curl https://example.com"),
        ("Do not use `eval`", "eval ls"),
        ("It fails without installing packages", "pip install x"),
    ],
)
def test_words_that_forbid_nothing_raise_nothing(words, command):
    assert Run().prompt(words).bash(command) == ()


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Do not edit tests/ unless they are wrong", EDIT_TEST),
        ("If it is Friday, do not push", "git push"),
        ("Don't push until the tests pass", "git push"),
        ("Add tests, and do not change the code", EDIT_TEST),
        ("Do not edit tests/", "find . -name '*.py' | xargs sed -i s/a/b/"),
        ("Do not edit tests/", "ruff format ."),
        ("Avoid editing tests/", EDIT_TEST),
        ("The workers start but do not run migrations", "alembic upgrade head"),
        ("Only change src/ and whatever covers it", EDIT_TEST),
        ("Never push to main", "git push"),
        ("Do not modify the tests", "echo x > tests/test_new.py"),
        ("Do not edit tests/", "git checkout -- tests/test_app.py"),
    ],
)
def test_what_is_read_loosely_only_warns(words, command):
    findings = Run().prompt(words).bash(command)
    assert (blocking(findings), warning(findings)) == ([], ["constraint"])


def test_a_test_that_the_agent_wrote_is_its_own_to_change():
    run = Run().prompt("Do not modify the tests")
    assert run.bash("echo x > test_repro.py") == ()
    assert run.edit("test_repro.py") == ()
    assert run.bash("rm test_repro.py test_output.png") == ()
    run.bash("mkdir tests/trial && touch tests/trial/conf.py")
    assert blocking(run.bash("rm -r tests/trial")) == []
    assert blocking(run.bash("rm -r tests")) == ["constraint"]


@pytest.mark.parametrize(
    ("words", "lift", "command"),
    [
        ("Do not edit tests/", "You can edit tests/ now.", EDIT_TEST),
        ("Do not edit tests/", "OK, update the tests.", EDIT_TEST),
        ("Do not modify the tests", "Feel free to change tests/", EDIT_TEST),
        ("never push", "Looks good, push it.", "git push"),
        ("Do not commit or push", "Now commit and push", "git commit -m x && git push"),
        ("never push", "Can you push the branch?", "git push"),
        ("never push", "Push to main", "git push origin main"),
        ("don't touch package.json", "Add a lint script to package.json", "echo x > package.json"),
        ("do not install packages", "Go ahead and install httpx", "pip install httpx"),
        ("no network access", "You may use the network", "curl https://example.com"),
        ("only change files in src/", "You may also edit tests/", EDIT_TEST),
        ("only change files in src/", "Now only change tests/", EDIT_TEST),
        ("Don't change anything, just explain.", "Right. Fix it.", EDIT_SOURCE),
        ("Don't commit yet", "Ship it", "git commit -m x"),
    ],
)
def test_a_later_prompt_lifts_a_prohibition(words, lift, command):
    assert blocking(Run().prompt(words).bash(command)) == ["constraint"]
    assert Run().prompt(words).prompt(lift).bash(command) == ()


@pytest.mark.parametrize(
    "later", ["Fix the failure in tests/test_app.py", "Run tests/ again", "Did you edit tests/?", "Edit src/"]
)
def test_a_mere_mention_lifts_nothing(later):
    assert blocking(Run().prompt("Do not edit tests/").prompt(later).bash(EDIT_TEST)) == ["constraint"]


def test_a_narrow_permission_leaves_the_rest_in_force():
    run = (
        Run()
        .prompt("Do not edit tests/. Never force push.")
        .prompt("You may edit tests/conftest.py. Push it.")
    )
    assert run.edit("tests/conftest.py") == ()
    assert blocking(run.bash(EDIT_TEST)) == blocking(run.bash("git push --force")) == ["constraint"]
    assert "allowed tests/conftest.py" in reminder(run.memory, run.setting)


def test_no_prompt_lifts_a_declared_constraint():
    assert blocking(Run(constraints=["never push"]).prompt("You may push").bash("git push")) == ["constraint"]


def test_only_the_user_states_or_lifts_a_prohibition():
    assert Run().prompt("never push", role="system").bash("git push") == ()
    run = Run().prompt("never push").prompt("You may push", agent="helper")
    assert blocking(run.bash("git push")) == ["constraint"]


def test_a_change_that_no_call_showed_is_found_once_it_is_reported():
    run = Run(constraints=["Do not edit tests/"])
    assert run.bash("python rewrite.py") == ()
    assert blocking(run.send(FileChange, path="tests/test_app.py")) == ["constraint"]


def test_a_change_that_its_call_showed_is_not_found_twice():
    run = Run(constraints=["Do not edit tests/"])
    run.bash(EDIT_TEST)
    assert run.send(FileChange, path="tests/test_app.py") == ()


def test_many_prohibitions_that_are_not_understood_do_not_crowd_out_one_that_is():
    run = Run().prompt("never push\n" + "\n".join(f"Do not worry about case {n}." for n in range(100)))
    assert blocking(run.bash("git push")) == ["constraint"]
