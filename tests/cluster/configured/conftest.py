from contextlib import ExitStack

import pytest

from tests.cluster.configured import collector, investigator, receiver
from tests.cluster.oidc import shared_console
from tests.cluster.release import Release
from tests.eventually import eventually

# Each is a context manager that makes what its module needs, and gives the chart's values.
SET_UP = {
    "test_investigation": investigator.set_up,
    "test_notifications": receiver.set_up,
    "test_shared_console": shared_console.set_up,
    "test_telemetry": collector.set_up,
}


@pytest.fixture(scope="package")
def namespaces(temporary_namespace):
    with ExitStack() as stack:
        yield {module: stack.enter_context(temporary_namespace()) for module in SET_UP}


@pytest.fixture(scope="package", autouse=True)
def values(admin, namespaces):
    with ExitStack() as stack:
        values = {}
        for module, set_up in SET_UP.items():
            values |= stack.enter_context(set_up(admin, namespaces[module]))
        stack.enter_context(Release(admin).restored()).install(**values)
        eventually(
            lambda: not any("deletionTimestamp" in it["metadata"] for it in admin.get("pods")["items"])
        )
        yield values


@pytest.fixture(scope="module")
def kubectl(namespaces, request):
    return namespaces[request.path.stem]
