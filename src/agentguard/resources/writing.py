"""A resource as YAML that a person can edit."""

import yaml

from agentguard.resources.base import Resource


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(resource: Resource) -> str:
    return yaml.dump(resource.as_manifest(), Dumper=_Dumper, sort_keys=False, width=110)
