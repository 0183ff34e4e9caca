"""What every resource shares."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from agentguard.trace.terms import Line, Model

Name = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", max_length=253)]


class Part(Model):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)


class Metadata(Part):
    # A manifest saved by `kubectl get -o yaml` carries much that means nothing here.
    model_config = ConfigDict(extra="ignore")

    name: Name | None = None
    namespace: Name | None = None
    uid: Line = ""
    labels: dict[Line, Line] = Field(default={}, max_length=64)


class Resource(Part):
    api_version: Literal["agentguard.dev/v1alpha1"] = "agentguard.dev/v1alpha1"
    metadata: Metadata = Metadata()

    @property
    def name(self) -> str:
        return self.metadata.name or ""

    def as_manifest(self) -> dict[str, Any]:
        fields = self.model_dump(mode="json", exclude_defaults=True)
        return {"apiVersion": self.api_version, "kind": type(self).__name__, **fields}
