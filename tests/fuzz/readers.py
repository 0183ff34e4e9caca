"""Each takes bytes through one reader, and on through the code that trusts what the reader gave.

They work in the current folder, which `scratch` provides. Nothing that they read is ever run.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir, contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from google.protobuf.message import DecodeError

from agentguard import wire
from agentguard.adapters.formats.spans.growing import Arrival, growth_of
from agentguard.adapters.formats.spans.packing import Unpacker
from agentguard.adapters.handlers import ours_in
from agentguard.adapters.reading import read_path
from agentguard.adapters.settings import Layer, Scope
from agentguard.adapters.settings import Site as ClientSite
from agentguard.casegraph.admission import admit
from agentguard.casegraph.export import Format, export
from agentguard.casegraph.incident import read_incident
from agentguard.casegraph.lint import linted
from agentguard.casegraph.sources import Sources
from agentguard.cli import files
from agentguard.cli.cases import cases_in
from agentguard.cli.check import check
from agentguard.cli.memory import memories_in
from agentguard.diagnosis.analysis import analyse as diagnose
from agentguard.errors import AgentGuardError
from agentguard.evaluation.adjudication.judge import adjudicate
from agentguard.evaluation.runner.profile_files import read_profile
from agentguard.evaluation.sets import open_set
from agentguard.evaluation.sets.problems import Problems
from agentguard.evaluation.sets.sheets import read_rows
from agentguard.evaluation.training.outcomes import Outcomes
from agentguard.gateway.span_service import AgentSpans
from agentguard.guard.decide import decide
from agentguard.guard.offline import imagined_run, judge_alone
from agentguard.guard.policy import Policy
from agentguard.guard.policy_files import compile_policies
from agentguard.guard.sealing import Sealer
from agentguard.installer import CLIENTS, changes
from agentguard.installer.files import read_settings
from agentguard.investigation.skills.catalog import read_skill
from agentguard.investigation.tools.figures import figures_in
from agentguard.investigation.tools.settings import Settings
from agentguard.knowledge.files import Folder
from agentguard.knowledge.preparing import _prepare
from agentguard.plans.form import check_form
from agentguard.replay.patching import read_patch
from agentguard.shell.analysis import analyse, outline
from agentguard.shell.effects import Site
from agentguard.sidecar import framing
from agentguard.sidecar.mcp import messages
from agentguard.sidecar.mcp.pins import Pins
from agentguard.sidecar.otlp import requests
from agentguard.sidecar.relay import DIALECTS
from agentguard.snapshots import objects
from agentguard.snapshots.gitignore import Patterns
from agentguard.trace.chain import Head, canonical
from agentguard.trace.events import EVENT
from agentguard.trace.jsonl import event_line, header_line, read_verified
from agentguard.v1 import events_pb2
from tests.evaluation.adjudication.support import OUTCOMES, Dice, random_run

SITE = Site("/workspace", "/workspace", "/home/user", "/home/user/.agentguard")
SEALER = Sealer(b"key")
built_in = cache(lambda: Policy([]))


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="agentguard-fuzz-") as folder, chdir(folder):
        kept = {name: value for name, value in os.environ.items() if not name.startswith("AGENTGUARD_")}
        with mock.patch.dict(os.environ, kept | {"HOME": folder, "AGENTGUARD_HOME": "guard"}, clear=True):
            yield


def saved(data, name="input"):
    """A path is linked, so that a file need not fit in memory."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    os.link(data, path) if isinstance(data, Path) else path.write_bytes(data)
    return path


def shell(data):
    text = data.decode(errors="replace")
    effects = analyse(text, SITE, built_in().rulebook({}).catalog)
    outline(text)
    judge_alone(built_in(), "bash", {"command": text}, SITE).model_dump_json()
    return effects


def calls(data):
    done = CliRunner().invoke(check, ["--json", "--workspace", "/workspace"], data, catch_exceptions=False)
    if done.stderr:
        raise AgentGuardError(done.stderr)
    return done.stdout


def run(data):
    found = []
    for recording in read_path(str(saved(data))):
        for event in recording.events:
            EVENT.validate_json(SEALER.seal(event).model_dump_json())  # as an import stores it
        events = [each.model_dump(exclude={"source"}) for each in recording.events]
        found.append((recording.format, events, diagnose(recording).verdict))
    return found


def rechained(data):
    """A forger would mend the hashes."""
    head, lines = Head.start("run_1"), []
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        for fields in map(json.loads, data.splitlines()[1:]):
            body = canonical({name: value for name, value in fields.items() if name != "hash"})
            head = head.after(body)
            lines.append(event_line(body, head.hash))
        data = "\n".join([header_line("run_1", head), *lines]).encode()
    list(read_verified(data.decode(errors="replace").split("\n"), name="input")[1])
    return run(data)


def _decided(state, event):
    step = decide(built_in(), state, wire.event_from_wire(event), SEALER)
    for record in step.records:
        record.model_dump_json()
    return step.state, step.decision


def session(client, data):
    """A line is a hook's payload, or else a line of the transcript."""
    dialect, state, answers = DIALECTS[client], imagined_run(SITE), []
    reader, tracker, logged = dialect.reader(), dialect.tracker(), []
    for line in data.split(b"\n"):
        if b'"hook_event_name"' not in line and b'"session"' not in line:
            logged += reader.read([line])
            continue
        dialect.failure(line, "It is down.", enforced=True)
        if event := (reading := dialect.read(line)).event:
            (earlier, own), logged = tracker.join(event, logged), []
            for each in filter(None, [*earlier, reading.news, own]):
                state, decision = _decided(state, wire.event_to_wire(each))
                tracker.note(each, decision)
                answers.append((reading.answer(decision), tracker.context(each, decision)))
    return answers


def event(data):
    try:
        message = events_pb2.Event.FromString(data)
    except DecodeError:  # gRPC answers for that
        return None
    return _decided(imagined_run(SITE), message)[1]


def frame(data):
    async def read():
        stream = asyncio.StreamReader()
        stream.feed_data(data)
        stream.feed_eof()
        with suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError):  # the sidecar hangs up
            return await framing.read_request(stream)

    return asyncio.run(read())


def spans(read, data):
    if data.startswith(b"\x1f\x8b"):
        data = requests.inflated(data, "gzip")
    gateway, told = mock.Mock(**{"_core.sealer": SEALER}), []
    for batch in read(data).batches:
        for each in AgentSpans._pack(gateway, "sender", batch).deliveries:
            unpacker = Unpacker(each.parts)
            arrivals = [Arrival(unpacker.unpack(body), 3600) for body in each.spans.values()]
            if growth := growth_of(each.trace, arrivals, {}):
                told += [SEALER.seal(event).model_dump_json() for event in (growth.start, *growth.events)]
    return told


def mcp(data):
    with suppress(AgentGuardError):
        messages.from_server(data).changed(id=1)
    messages.refusal(data, "It is unreadable.")
    message = messages.from_client(data)
    return message.changed(id=1).data, message.method, message.stateless_version, message.result


def pins(data):
    return Pins(saved(data)).read()


def manifests(data):
    found, plans = files.load_with_plans([saved(data, "input.yaml")])
    for plan in plans:
        check_form(plan)
    if policies := [policy for _, policy in compile_policies(found)]:
        judge_alone(Policy(policies), "bash", {"command": "rm -r build"}, SITE)
    return [each.resource.model_dump_json() for each in (*found, *plans)]


def skill(data):
    return read_skill(saved(data)).model_dump_json()


def tools(data):
    saved(data, "guard/tools.yaml")
    return Settings.load().model_dump_json()


def profile(data):
    return read_profile(data, "input").digest


def labels(data):
    problems = Problems()
    rows = read_rows(str(saved(data)), problems)
    problems.refuse("Nothing was frozen")
    return [row.model_dump_json() for _, row in rows]


def outcomes(data):
    return [row for _, row in Outcomes.read(saved(data))._rows.values()]


def cases(data):
    return [case.model_dump_json() for case in cases_in([str(saved(data))])]


def memories(data):
    return [each.model_dump_json() for each in memories_in([str(saved(data))])]


def incident(data):
    entries = read_incident(saved(data, "incident/README.md").parent).entries
    admit(Sources(id="inc_1"), entries)
    graph, _ = linted(Sources(id="inc_1", entries=entries))
    for format_ in Format:
        export(graph, format_)
    return [each.model_dump(exclude={"source"}) for each in entries]


def document(suffix, data):
    folder = saved(data, f"documents{suffix}/input{suffix}").parent
    [file] = Folder(folder.resolve()).files()
    if isinstance(prepared := file.skipped or _prepare(file.path, file.text), str):
        raise AgentGuardError(prepared)
    return prepared.cut.title, [(each.heading, each.text.split()) for each in prepared.cut.chunks]


def figures(data):
    return figures_in(data.decode(errors="replace"))


def patch(data):
    return [each.applied_to("one\ntwo\nthree\n") for each in read_patch(data.decode(errors="replace"))]


def gitignore(data):
    patterns = Patterns(data)
    return [patterns.ignore(path, is_folder=True) for path in ("build", "a/b.log", "keep.log", "é\udcff")]


def snapshot_folder(data):
    entries = objects.entries_of(data)
    assert objects.folder(entries)[1] == data, "one folder has one spelling"
    assert not [name for name in entries if "/" in name or name in (".", "..")]
    return entries


def settings(client_name, name, data):
    """Installs into the file, and takes the hooks out again."""
    client, home = CLIENTS[client_name], Path("user").resolve()
    shutil.rmtree(home, ignore_errors=True)
    path, site = saved(data, home / name), ClientSite(home, home, home, home, {}, sys.platform)
    with mock.patch.object(
        changes.repository, "is_tracked", return_value=False
    ):  # git would take all the time
        installed = changes.install(client, site, Scope.USER, changes.Choices(trust=True)).file
        layers = [Layer(Scope.USER, each, read_settings(each, client)) for each in (installed, path)]
        assert len(layers[0].ours) == len(client.events)
        obstacles = list(client.obstacles(site, layers, lambda each: read_settings(each, client)))
        changes.uninstall(client, site, Scope.USER)
    assert not ours_in(read_settings(installed, client))
    return read_settings(path, client), obstacles


def sealed_run():
    if not Path("run").exists():
        leanings = {"skill": 0.6, "outages": 0.2, "workspaces": 0.8, "scale": 1, "families": ["one"]}
        random_run(Path(), Dice(1, size=3, outcomes=OUTCOMES, guesses=OUTCOMES, **leanings))
    return Path("run")


@contextmanager
def _overlaid(folder, data):
    """`data` maps names of the folder's files to new texts. The manifest's digests follow them."""
    old = {str(each.relative_to(folder)): each.read_bytes() for each in folder.rglob("*") if each.is_file()}
    new = {}
    with suppress(ValueError, AttributeError, RecursionError):
        new = {name: text.encode() for name, text in json.loads(data).items() if name in old}
    if new and (manifest := old.get("manifest.json")):
        for name, text in new.items():
            manifest = manifest.replace(*(sha256(each).hexdigest().encode() for each in (old[name], text)))
        new.setdefault("manifest.json", manifest)
    try:
        for name, text in new.items():
            saved(text, folder / name)
        yield folder
    finally:
        for name in new:
            saved(old[name], folder / name)


def frozen_set(data):
    with _overlaid(sealed_run().with_name("frozen"), data) as folder:
        frozen = open_set(folder)
        labelled = frozen.labels()
        for asset in frozen.manifest.assets:
            with suppress(AgentGuardError):  # these inputs are no traces
                frozen.input(asset.id)
        return labelled


def adjudication(data):
    with _overlaid(sealed_run(), data) as folder:
        return adjudicate(folder).findings
