"""Compiles policies that were read from YAML, so that an error names its line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from agentguard.errors import InvalidInputError
from agentguard.guard.examples import checked
from agentguard.guard.policy.compiled import CompiledPolicy, PolicyError
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.manifests import Manifest, check_applicable


def compile_policies(
    manifests: Sequence[Manifest], check: Callable[[AgentPolicy], CompiledPolicy] = checked
) -> list[tuple[Manifest, CompiledPolicy]]:
    policies = [(each, each.resource) for each in manifests if isinstance(each.resource, AgentPolicy)]
    check_applicable([resource for _, resource in policies])
    compiled = []
    for manifest, resource in policies:
        with pointing_into(manifest):
            compiled.append((manifest, check(resource)))
    return compiled


@contextmanager
def pointing_into(manifest: Manifest) -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise located(error, manifest) from None


def located(error: PolicyError, manifest: Manifest) -> InvalidInputError:
    return InvalidInputError(error.problem, place=manifest.place(error.location), fix=error.fix)
