"""`skills list`, `show`, `check`, `test` and `tools`."""

import asyncio
import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click
import yaml

from agentguard.cli.connection import CONNECT, connect
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table, print_wrapped
from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.investigation.skills.catalog import Catalog, files_in, read_skill, users_folder
from agentguard.investigation.skills.fields import choices
from agentguard.investigation.skills.skill import Skill
from agentguard.text import one_line, printable


@click.group()
def skills() -> None:
    """See, check and test the skills that `ask` answers with.

    A skill is one YAML file. Yours go in the folder that AGENTGUARD_SKILLS names, by default `skills` in
    AGENTGUARD_HOME, and count from the next question on.

    \b
    Examples:
      agentguard skills list
      agentguard skills show runbook > ~/.agentguard/skills/runbook.yaml
      agentguard skills test my-skill.yaml
    """


@skills.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the skills, and name the files that could not be read."""
    found, problems = _summaries()
    if as_json:
        for each in found:
            print_json(each)
    else:
        rows = ((each["name"], len(each["tools"]), each["description"]) for each in found)
        print_table(["name", "tools", "answers"], rows)
    _warn(problems)


@skills.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Print a skill's file, to read or to start your own from.

    With --json, and on a cluster, it prints only a summary.
    """
    found = {each["name"]: each for each in _summaries()[0]}
    if name not in found:
        raise NotFoundError(f"There is no skill {one_line(name, 80)}", fix=choices(name, list(found)))
    if as_json:
        print_json(found[name])
    elif _on_cluster():
        click.echo(printable(yaml.safe_dump(found[name], allow_unicode=True, sort_keys=False)), nl=False)
    else:
        data = Catalog.load().files[name].read_bytes()
        click.echo(printable("\n".join(data.decode(json.detect_encoding(data)).splitlines())))


@skills.command()
@click.argument("paths", metavar="[PATH]...", type=click.Path(exists=True, path_type=Path), nargs=-1)
@json_option
def check(paths: tuple[Path, ...], as_json: bool) -> None:
    """Check skills' files or folders, by default your folder of skills. Nothing needs to be running.

    Exits 2 if one is not valid.
    """
    valid, problems = Catalog(), []
    if not paths:
        valid = Catalog.load()
        problems += valid.problems
    for file in _files(paths):
        try:
            valid.add(read_skill(file), file)
        except InvalidInputError as error:
            problems.append(str(error))
    own = {name: file for name, file in valid.files.items() if paths or not valid.is_builtin(name)}
    if as_json:
        for name, file in own.items():
            print_json({"skill": name, "file": str(file), "error": None})
        for each in problems:
            print_json({"skill": None, "file": None, "error": each})
    else:
        for name, file in own.items():
            click.echo(f"{_mark(passed=True)} {name} ({one_line(str(file), 500)})")
        for each in problems:
            click.echo(f"{_mark(passed=False)} {printable(each)}")
        if not (own or problems):
            click.echo(f"There are no skills of your own in {users_folder()}.")
    if problems:
        raise click.exceptions.Exit(2)


@skills.command()
@click.argument("wanted", metavar="[NAME|PATH]...", nargs=-1)
@json_option
def test(wanted: tuple[str, ...], as_json: bool) -> None:
    """Run skills' own evaluations, by default all. Nothing needs to be running, and no tool is called.

    Exits 1 if a case fails or a skill has none, and 2 if a file is not valid.
    """
    from agentguard.investigation.skills.trial import try_case

    catalog, results = Catalog.load(), []
    for skill in [each for word in wanted for each in _named(word, catalog)] or catalog.all():
        trials = [asyncio.run(try_case(skill, case, catalog)) for case in skill.evaluation]
        outcomes = [(each.case.question, each.failures) for each in trials]
        for question, failures in outcomes or [("", ("It has no cases. Add some under `evaluation`.",))]:
            results.append(not failures)
            if as_json:
                print_json(
                    {"skill": skill.name, "question": question, "passed": not failures, "failures": failures}
                )
                continue
            click.echo(f"{_mark(passed=not failures)} {skill.name}: {one_line(question, 90)}")
            for each in failures:
                print_wrapped(each, "     - ")
    if not as_json:
        click.echo(f"{sum(results)} of {len(results)} cases passed.")
    _warn(catalog.problems)
    if catalog.problems and not wanted:
        raise click.exceptions.Exit(2)
    if not all(results):
        raise click.exceptions.Exit(1)


@skills.command()
@json_option
def tools(as_json: bool) -> None:
    """List the worker's tools, with those of MCP servers, and the skills that may call each."""
    described = _described()
    for tool in described["tools"]:
        users = (x for x in described["skills"] if any(fnmatchcase(tool["name"], y) for y in x["tools"]))
        tool["skills"] = [each["name"] for each in users]
        if as_json:
            print_json(tool)
    if not as_json:
        rows = ((x["name"], x["effect"], len(x["skills"]), x["description"]) for x in described["tools"])
        print_table(["name", "effect", "skills", "does"], rows)
    _warn(described["problems"])


def _on_cluster() -> bool:
    return CONNECT in click.get_current_context().meta


def _described() -> Any:
    from agentguard.client.investigations import InvestigationsClient

    with connect() as people:
        return json.loads(InvestigationsClient(people).describe())


def _summaries() -> tuple[list[dict[str, Any]], list[str]]:
    """A cluster's skills are its worker's, and not this machine's."""
    if _on_cluster():
        described = _described()
        return described["skills"], described["problems"]
    catalog = Catalog.load()
    return [each.summary().model_dump(mode="json") for each in catalog.all()], catalog.problems


def _files(paths: tuple[Path, ...]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := files_in(path) if path.is_dir() else [path]):
            raise InvalidInputError("holds no .yaml file", place=str(path), fix="Name a folder of skills.")
        files += found
    return files


def _named(word: str, catalog: Catalog) -> list[Skill]:
    """A file joins the catalog, so that its questions are routed among the other skills."""
    if skill := catalog.get(word):
        return [skill]
    if not Path(word).exists():
        raise NotFoundError(
            f"There is no skill or file {one_line(word)}", fix=choices(word, list(catalog.files))
        )
    found = {file: read_skill(file) for file in _files((Path(word),))}
    for file, skill in found.items():
        catalog.put(skill, file)
    return list(found.values())


def _mark(*, passed: bool) -> str:
    return click.style("ok  ", fg="green") if passed else click.style("FAIL", fg="red")


def _warn(problems: list[str]) -> None:
    for each in problems:
        click.secho(f"warning: {printable(each)}", fg="yellow", err=True)
