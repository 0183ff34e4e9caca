"""The built-in skills and the user's. A bad file is reported, and spoils no other."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Final, Self

from agentguard.errors import InvalidInputError
from agentguard.home import Home
from agentguard.investigation.skills.skill import Skill
from agentguard.resources.documents import MAX_MANIFEST_BYTES
from agentguard.resources.manifests import read_settings

VARIABLE: Final = "AGENTGUARD_SKILLS"
MAX_FILES: Final = 200
_BUILTIN = Path(__file__).with_name("builtin")


def users_folder() -> Path:
    named = os.environ.get(VARIABLE, "").strip()
    return Path(named).expanduser() if named else Home.from_environment().path / "skills"


def files_in(folder: Path) -> list[Path]:
    """Hidden ones are an editor's, or the workings of a mounted ConfigMap."""
    found = (each for each in folder.iterdir() if each.suffix.lower() in (".yaml", ".yml"))
    return sorted(each for each in found if not each.name.startswith("."))


def read_skill(path: Path) -> Skill:
    if not path.is_file():
        raise InvalidInputError("is not a file", place=str(path), fix="Name a skill's YAML file.")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"cannot be read ({error.strerror})", place=str(path)) from None
    if skill := read_settings(data, Skill, source=str(path)):
        return skill
    raise InvalidInputError("is empty", place=str(path), fix="Start from `agentguard skills show runbook`.")


@cache
def _builtins() -> list[tuple[Path, Skill]]:
    return [(path, read_skill(path)) for path in files_in(_BUILTIN)]


@dataclass
class Catalog:
    problems: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    _skills: dict[str, Skill] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        """A user's skill replaces the built-in one of its name."""
        catalog = cls()
        for path, skill in _builtins():
            catalog.put(skill, path)
        for path in catalog._listed(folder or users_folder(), named=bool(folder or os.environ.get(VARIABLE))):
            try:
                catalog.add(read_skill(path), path)
            except InvalidInputError as error:
                catalog.problems.append(str(error))
        return catalog

    def get(self, name: str) -> Skill | None:
        return self._skills.get(name)

    def all(self) -> list[Skill]:
        return list(self._skills.values())

    def is_builtin(self, name: str) -> bool:
        return self.files[name].parent == _BUILTIN

    def put(self, skill: Skill, path: Path) -> None:
        self._skills[skill.name], self.files[skill.name] = skill, path

    def add(self, skill: Skill, path: Path) -> None:
        if skill.name in self.files and not self.is_builtin(skill.name):
            problem = f"is named {skill.name}, as {self.files[skill.name].name} is"
            raise InvalidInputError(problem, place=str(path), fix="Rename one of the skills.")
        self.put(skill, path)

    def _listed(self, folder: Path, *, named: bool) -> list[Path]:
        try:
            files = files_in(folder)
        except OSError as error:
            if named or not isinstance(error, FileNotFoundError):
                self.problems.append(f"{folder}: {error.strerror}. Set {VARIABLE} to a folder of skills.")
            return []
        if len(files) > MAX_FILES:
            self.problems.append(f"{folder}: only the first {MAX_FILES} skills were read. Remove some.")
        return files[:MAX_FILES]
