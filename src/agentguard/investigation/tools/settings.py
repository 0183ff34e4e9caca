"""The repositories and MCP servers that the operator offers, and to which namespaces."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.guard.sealing import holds_secret
from agentguard.home import Home
from agentguard.investigation.calls import Effect
from agentguard.resources.base import Name, Part
from agentguard.resources.documents import MAX_MANIFEST_BYTES
from agentguard.resources.manifests import read_settings
from agentguard.text import one_line

FILE_VARIABLE = "AGENTGUARD_TOOLS"
ANY_REPOSITORY_VARIABLE = "AGENTGUARD_ANY_REPOSITORY"
"""A laptop sets it to 1, since there the asker can read whatever the worker can."""


def _absolute(path: str) -> str:
    if "\0" in path or not os.path.isabs(expanded := os.path.expanduser(path)):
        raise ValueError("should be an absolute path")
    return expanded


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an http or https URL, such as https://tickets.example.com/mcp")
    if parts.username or parts.password:
        raise ValueError("holds a password. Send it in `headers`, from the environment or a file")
    return url


def _fit_to_keep(arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if holds_secret(arguments):
        raise ValueError("holds a secret, which would be stored and shown. Send it in `headers`")
    return arguments


AbsolutePath = Annotated[str, AfterValidator(_absolute)]
ShortName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]


class Offer(Part):
    name: ShortName
    namespaces: tuple[Name, ...] = Field(min_length=1)
    """Whoever may ask in one of these may use it. A laptop's is `default`."""


class Repository(Offer):
    path: AbsolutePath
    """A clone or a bare repository."""


class Header(Part):
    env: str = ""
    file: AbsolutePath | None = None
    """Read for each request, so that a rotated token is taken up."""
    prefix: str = ""
    """Such as `Bearer `."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.env) == bool(self.file):
            raise ValueError("needs one of `env` and `file`")
        return self


class Compensation(Part):
    tool: str = Field(min_length=1)
    """Of the same server."""
    arguments: Annotated[dict[str, JsonValue], AfterValidator(_fit_to_keep)] = {}


class ToolTerms(Part):
    effect: Effect = "write"
    compensation: Compensation | None = None

    @model_validator(mode="after")
    def _has_something_to_take_back(self) -> Self:
        if self.compensation and self.effect == "read":
            raise ValueError("only reads, so it needs no `compensation`. Remove one of the two")
        return self


class Server(Offer):
    url: Annotated[str, AfterValidator(_endpoint)]
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Header] = {}
    timeout_seconds: float = Field(default=30, gt=0, le=300)
    tools: dict[str, ToolTerms] = {}
    """A tool that is not named here is taken to write."""


class Settings(Part):
    version: Literal["agentguard.tools.v1"]
    repositories: tuple[Repository, ...] = ()
    servers: tuple[Server, ...] = Field(default=(), max_length=256)

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for what, offers in (("repositories", self.repositories), ("servers", self.servers)):
            places = [(each.name, space) for each in offers for space in set(each.namespaces)]
            for name, space in (each for each in places if places.count(each) > 1):
                raise ValueError(f"has two {what} named {name} for the namespace {space}. Rename one")
        return self

    @classmethod
    def none(cls) -> Self:
        return cls(version="agentguard.tools.v1")

    @classmethod
    def load(cls) -> Self:
        """A file that the variable names must be there. The default one need not."""
        named = os.environ.get(FILE_VARIABLE, "").strip()
        path = Path(named).expanduser() if named else Home.from_environment().path / "tools.yaml"
        try:
            with path.open("rb") as file:
                data = file.read(MAX_MANIFEST_BYTES + 1)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not named:
                return cls.none()
            raise InvalidInputError(f"cannot be read ({error.strerror})", place=str(path)) from None
        return read_settings(data, cls, source=str(path)) or cls.none()

    def servers_of(self, namespace: str) -> list[Server]:
        return [each for each in self.servers if namespace in each.namespaces]

    def repositories_of(self, namespace: str) -> list[Repository]:
        return [each for each in self.repositories if namespace in each.namespaces]

    def repository(self, namespace: str, given: str) -> tuple[Path, bool]:
        """Its folder, and whether the operator configured it. No name means the namespace's only one."""
        offered = self.repositories_of(namespace)
        for each in offered:
            if given in (each.name, each.path) or (not given and len(offered) == 1):
                return Path(each.path), True
        any_folder = os.environ.get(ANY_REPOSITORY_VARIABLE) == "1"
        if any_folder and os.path.isabs(given) and "\0" not in given:
            return Path(given), False
        choices = [f"one of {', '.join(each.name for each in offered)}"] * bool(offered)
        choices += ["a folder's absolute path"] * any_folder
        raise NotFoundError(
            f"The namespace {namespace} has no repository {one_line(given)}"
            if given
            else "No repository was named",
            fix=f"Give --repository {', or '.join(choices)}."
            if choices
            else "An operator can add one to the tools' settings: see docs/guides/investigator.md.",
        )
