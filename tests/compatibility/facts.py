"""Each part of the surface that is a list of facts. A later release may add some, and must lose none."""

from hashlib import sha256

import yaml
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from agentguard.guard.policy import cel
from agentguard.ledger.migrate import MIGRATIONS
from scripts.surface import ROOT, schemas
from scripts.surface.metrics import metrics

_FUNCTIONS = (
    'within(call.cwd, "/srv")',
    'call.command.lowerAscii().split(" ").size() > 0',
    'cel.bind(tool, call.tool, tool == "bash")',
    'run.labels[?"team"].orValue("") == ""',
)


def of_protos(descriptors):
    for file in descriptors.file:
        yield from _scope(file.package, file.message_type, file.enum_type)
        for service in file.service:
            for method in service.method:
                takes = "stream " * method.client_streaming + method.input_type
                gives = "stream " * method.server_streaming + method.output_type
                yield f"{file.package}.{service.name}.{method.name}({takes}) returns ({gives})"


def _scope(scope, messages, enums):
    for each in enums:
        yield from (f"{scope}.{each.name}.{value.name} = {value.number}" for value in each.value)
    for message in messages:
        name = f"{scope}.{message.name}"
        for field in message.field:
            kind = field.type_name or FieldDescriptorProto.Type.Name(field.type)
            label = FieldDescriptorProto.Label.Name(field.label)
            oneof = (
                message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else "no oneof"
            )
            yield f"{name}.{field.name} = {field.number}: {label} {kind} in {oneof}"
        yield from _scope(name, message.nested_type, message.enum_type)


def _metrics():
    for metric in metrics():
        yield f"{metric.name} is a {metric.kind}"
        yield from (f"{metric.name} has the label {label}" for label in metric.labels)
    rules = yaml.safe_load((ROOT / "charts/agentguard/monitoring/rules.yaml").read_text())
    yield from (
        f"{it['alert']} is an alert" for group in rules["groups"] for it in group["rules"] if "alert" in it
    )


def _cel():
    """The fields of the variables are those of rules.proto, which the descriptor set holds."""
    yield from (f"{name} is a variable of type {kind.name()}" for name, kind in cel.VARIABLES.items())
    yield from (f"{field} may be {word!r}" for field, words in cel.VOCABULARY.items() for word in words)
    yield from (f"{cel.Condition(source).source} compiles" for source in _FUNCTIONS)


def _resource_names():
    for each in schemas.definitions():
        names = each["spec"]["names"]
        if names["kind"] != "LedgerTicket":
            yield f"{names['kind']} is {each['spec']['scope']}, as {each['metadata']['name']}"
            yield from (f"{names['kind']} has the short name {short}" for short in names["shortNames"])


def _migrations():
    return (
        f"{script.name} has the SHA-256 {sha256(script.read_bytes()).hexdigest()}"
        for script in MIGRATIONS.values()
    )


FACTS = {"metrics": _metrics, "cel": _cel, "resource-names": _resource_names, "migrations": _migrations}


def lost(old, new):
    return sorted(set(old) - set(new))
