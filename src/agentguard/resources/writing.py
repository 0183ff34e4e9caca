"""A resource as YAML that a person can edit."""

import yaml

from agentguard.resources.base import Resource
from agentguard.text import printable


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)

    def analyze_scalar(self, scalar: str) -> yaml.emitter.ScalarAnalysis:
        """Any script is written as it is, but a value that could hide or reorder text is escaped."""
        self.allow_unicode = printable(scalar) == scalar
        return super().analyze_scalar(scalar)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(resource: Resource) -> str:
    return yaml.dump(resource.as_manifest(), Dumper=_Dumper, sort_keys=False, width=110)
