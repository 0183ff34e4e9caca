"""Each way by which text enters a laptop's stack, used with a secret in every field."""

import json
import urllib.request
from typing import get_args
from urllib.parse import unquote

import pytest

from agentguard.casegraph.entries import NodeEntry, Opening, StateEntry
from agentguard.client.investigations import InvestigationsClient
from agentguard.client.knowledge import KnowledgeClient
from agentguard.client.memories import MemoriesClient
from agentguard.errors import InvalidInputError
from agentguard.gateway.states import CHECKPOINT_EVERY
from agentguard.investigation.memory.files import Given
from agentguard.investigation.record import News, Question
from agentguard.trace.events import (
    AgentEvent,
    Decision,
    Event,
    Prompt,
    Rollback,
    RunEnd,
    RunStart,
    ToolCall,
    ToolResult,
)
from agentguard.trace.terms import Adapter, Terms
from agentguard.v1.knowledge_pb2 import NewDocument
from agentguard.v1.people_pb2 import Correction
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.hook.support import Agent as HookedAgent
from tests.investigation.graph.scene import BACKLOG, RUNBOOKS, add_skill, skill
from tests.mcp_proxy.support import RAW, Proxy
from tests.otlp.support import Trace, protobuf
from tests.recovery.support import REPAIR, Agent
from tests.secrets.planting import CONTROL, PHRASES

# Scopes are matched against these, so they are kept as they are.
PATHS = {"workspace": "/workspace", "writable": [], "home": "/home/user", "guard_home": "", "dirty_files": []}
UNLIMITED = {"budgets": {}, "mode": "enforce"}


def manifests(site, plant):
    rule = {"name": CONTROL, "when": 'effect.program == "deploy"', "decision": "hold"}
    words = {name: plant.text(f"applied rule.{name}") for name in ("reason", "context")}
    terms = {"goal": plant.text("applied goal"), "anchors": {"workspace": str(site.folder("hooked"))}}
    terms["anchors"] |= {
        "constraints": [plant.text("applied constraint")],
        "check": plant.text("applied check"),
    }
    named = {"name": "hooked", "labels": {"team": plant.secret("applied label", "ghp_@")}}
    policy = {"kind": "AgentPolicy", "metadata": {"name": "team"}, "spec": {"rules": [rule | words]}}
    site.people.apply(map(json.dumps, [policy, {"kind": "AgentRun", "metadata": named, "spec": terms}]))


def events(site, plant):
    run = site.open(
        session=plant.text("session"),
        terms=Terms(**plant.filled(Terms, **PATHS, **UNLIMITED)),
        adapter=Adapter(**plant.filled(Adapter)),
        labels={plant.word("label key"): plant.word("label")},
    )
    for kind in get_args(AgentEvent):
        run.submit(kind(**plant.filled(kind, traceparent="")))
    for _ in range(CHECKPOINT_EVERY):  # so that its state is saved
        run.submit(Rollback())
    run.submit(RunEnd())
    site.people.continue_run(run.id, plant.text("reason to continue"))


def held_calls(site, plant):
    run = site.open()
    for approve, call in (
        (True, ToolCall(**plant.filled(ToolCall, traceparent="", misfit=""))),
        (False, bash(f"deploy {plant.text('held command')}")),
    ):
        hold = site.people.hold(run.submit(call).request.id)
        site.people.give_verdict(hold, approve=approve, reason=plant.text("verdict"))
        assert run.submit(call.model_copy(update={"id": plant.word("id")})).allowed is approve


def shell_text(site, plant):
    """The commands are only judged. Their effects hold what a shell would make of each secret."""
    run = site.open()
    for kind in (
        *(f"echo {phrase}" for phrase in PHRASES),
        "TOKEN=@; rm -r /srv/$TOKEN",
        "PASSWORD='two @'; tool $PASSWORD",
        'PASSWORD="a\\"@"; tool "$PASSWORD"',
        "PASSWORD=a//@; cat $PASSWORD",
    ):
        run.submit(bash(plant.secret("command", kind)))
    run.submit(bash("".join(plant.secret("one of many", "TOKEN=@; tool $TOKEN; ") for _ in range(150))))


def a_failure_and_its_case(site, plant):
    run, command, output = site.open(), f"make {plant.word('loop')}", f"error: {plant.text('loop output')}"
    run.submit(Prompt(text=plant.text("prompt")))
    for _ in range(7):
        run.submit(call := bash(command))
        run.submit(ToolResult(call_id=call.call_id, status="error", exit_code=2, output=output))
    run.submit(RunEnd(reason="max_turns"))
    case = json.loads(site.people.case(eventually(lambda: site.people.diagnosis(run.id).case_id, 240)))
    site.people.confirm_case(case["id"], case["revision"], Correction(resolution=plant.text("resolution")))
    site.people.search_cases(json.dumps({"text": plant.text("search for cases")}))


def hooks(site, plant):
    agent = HookedAgent(site.stack.env, site.folder("hooked"))
    agent.session = plant.word("hook session")
    call = {"tool_name": "Bash", "tool_use_id": plant.word("hook call id"), plant.word("hook key"): 1}
    call["tool_input"] = {name: plant.text(f"hook {name}") for name in ("command", "description")}
    for event, fields in {
        "UserPromptSubmit": {"prompt": plant.text("hook prompt"), "agent_id": plant.word("hook agent")},
        "PreToolUse": call,
        "PostToolUse": call | {"tool_response": {"stdout": plant.text("hook output")}},
        plant.word("hook event"): {"novel": plant.text("hook field")},
        "Stop": {"last_assistant_message": plant.text("hook claim")},
    }.items():
        agent.send(agent.payload(event, **fields))
    agent.send(agent.payload("PreToolUse", **call)[:-1])
    agent.send(agent.bash("ls"), f"--mode enforce --run /{plant.word('path in an error')}/{CONTROL}.yaml")


def spans(site, plant):
    trace = Trace(plant.text("span task"), scope=plant.word("span scope"))
    call_id, arguments = plant.word("span call id"), {"command": plant.text("span command")}
    trace.model(type="tool_call", id=call_id, name=(tool := plant.word("span tool")), arguments=arguments)
    result = plant.text("span result")
    trace.tool(tool, tool_call_id=call_id, tool_call_arguments=json.dumps(arguments), tool_call_result=result)
    trace.history.append({"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id}]})
    trace.begin("chat", **{name: plant.word(name) for name in ("request_model", "agent_name")}).end()
    trace.answer(plant.text("span answer"))
    settings = json.loads(site.cli("otlp", "--json", "--workspace", site.folder("traced")))
    name, value = unquote(settings["OTEL_EXPORTER_OTLP_TRACES_HEADERS"]).split("=", 1)
    headers = {name: value, "Content-Type": "application/x-protobuf"}
    address = settings["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(urllib.request.Request(address, protobuf(trace.spans), headers)).close()
    eventually(lambda: any(run.workspace.endswith("traced") and run.allowed for run in site.people.runs()))


def mcp_calls(site, plant):
    proxy = Proxy(site.stack.env, site.folder("proxied"), ["--wait", "0"], RAW)
    try:
        proxy.call("say", line=plant.word("line from a server"), note=plant.text("mcp argument"))
        proxy.call(plant.word("mcp tool"), **{plant.word("mcp key"): 1})
    finally:
        proxy.close()


def imported_run(site, plant):
    kinds = sorted(get_args(Event), key=lambda kind: (kind is not RunStart, kind is Decision))
    given = PATHS | UNLIMITED | {"traceparent": "", "capture": "reconstructed"}
    site.people.import_run(
        [kind(**plant.filled(kind, **given, seq=seq)) for seq, kind in enumerate(kinds, 1)]
    )


def casework(site, plant):
    run = site.open()
    entry = {"node": "restart", "type": "step", "source": "", "changes": True, "targets": ["queue"]}
    run.record(
        plant.filled(
            NodeEntry, **entry | {"node": "seen", "type": "observation", "changes": False, "targets": []}
        )
    )
    entries = [
        plant.filled(Opening, source=""),
        plant.filled(NodeEntry, **entry),
        {"kind": "link", "run_id": run.id},
    ]
    case = site.people.open_casework(map(json.dumps, entries), key=plant.word("case key")).casework.id
    site.people.ask_about_step(case, "restart")
    closing = plant.filled(StateEntry, node="case", state="closed", source="")
    with pytest.raises(InvalidInputError, match="holds a secret"):
        site.people.append_to_casework(case, [json.dumps(plant.filled(NodeEntry, node="n", source=""))])
    site.people.append_to_casework(run.id, [json.dumps(closing)])


def recovery(site, plant):
    """Its commands run, and touch only the agent's own temporary folder."""
    agent = Agent(site, site.folder("recovered"), check="sh check.sh")
    (agent.workspace / "notes.txt").write_text(plant.text("snapshot of a file that the check prints"))
    (agent.workspace / "check.sh").write_text("cat notes.txt; grep -qx 'rate = 20' prices.txt\n")
    agent.shell("sh check.sh")
    agent.shell(f"echo 'rate = 99 {CONTROL} {plant.word('snapshot of a change')}' > prices.txt", "breaks")
    agent.shell("sh check.sh")
    site.printed["bisect"] = site.cli("bisect", agent.run.id, "--json")
    site.printed["diff"] = site.cli("runs", "diff", agent.run.id)
    with pytest.raises(InvalidInputError, match="holds a secret"):
        site.people.submit_plan(agent.manifest(*REPAIR, reason=plant.text("plan reason")))
    plan, _ = site.people.submit_plan(agent.manifest(*REPAIR, reason=CONTROL))
    hold = site.people.hold(eventually(lambda: site.people.plan(plan.id).request_id, 240))
    site.people.give_verdict(hold, approve=True, reason=plant.text("verdict on a plan"))
    eventually(lambda: site.people.plan(plan.id).phase.ended, 240)
    site.printed["plan"] = site.people.plan(plan.id).model_dump_json()


def knowledge_and_questions(site, plant):
    documents, memories = KnowledgeClient(site.people), MemoriesClient(site.people)
    text = RUNBOOKS["QueueBacklog.md"].replace("\n", f" {plant.word('title')}\n", 1) + plant.text("document")
    offered = [NewDocument(path="QueueBacklog.md", text=text), NewDocument(path=plant.word("path"), text="x")]
    added = documents.add("runbooks", offered, origin=f"https://me:{plant.secret('origin', '@')}@git/books")
    assert [each.outcome for each in added] == ["added", "skipped"]
    with pytest.raises(InvalidInputError, match="holds a secret"):
        documents.upload(plant.word("source"), "a.md", "x")
    list(documents.search([plant.text("search for documents")]))

    given = {"kind": "semantic", "fingerprints": [], "created": None, "task": plant.secret("task", "ghp_@")}
    with pytest.raises(InvalidInputError, match="holds a secret"):
        memories.take_in([json.dumps(plant.filled(Given, **given))])
    memories.take_in([json.dumps(plant.filled(Given, **given, source_id="wiki"))])
    memories.recall(plant.text("cue"))

    home, section = (
        site.stack.home.path,
        {"name": "todo", "title": plant.word("section"), "headings": ["mitigation"]},
    )
    schema = {"type": "object", "properties": {"notes": {}}}
    words = {"instructions": plant.text("instructions"), "description": plant.word("skill description")}
    add_skill(home, skill("worded", [], **words, sections=[section], input_schema=schema))
    add_skill(
        home, skill("leaky", [{"tool": "desk.look", "arguments": {"topic": plant.text("step argument")}}])
    )

    client = InvestigationsClient(site.people)
    inputs = {"notes": {"password": plant.secret("input", "@"), plant.word("input key"): plant.text("input")}}
    for question, breakpoints in (
        (Question(text=f"{BACKLOG} {plant.word('question')}", skill="worded", inputs=inputs), []),
        (Question(text=BACKLOG, skill="worded", inputs=inputs), ["answer"]),  # which keeps its checkpoints
        (Question(text=BACKLOG, skill="leaky"), []),
        (
            Question(
                **plant.filled(
                    Question,
                    skill="",
                    follows="",
                    **{name: plant.word(name) for name in ("run", "repository", "revision")},
                )
            ),
            [],
        ),
    ):
        asked = json.loads(client.ask(question.model_dump_json(), breakpoints))["id"]
        eventually(
            lambda id_=asked: not News.model_validate_json(client.watch(id_)).investigation.phase.busy, 240
        )


DOORS = (
    *(manifests, events, held_calls, shell_text, a_failure_and_its_case, hooks, spans, mcp_calls),
    *(imported_run, casework, recovery, knowledge_and_questions),
)
