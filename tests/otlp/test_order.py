"""However a trace's spans arrive, its run says what a file of them would."""

import json
import random
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from agentguard.adapters.formats.content import Content
from agentguard.adapters.formats.spans.growing import PATIENCE_SECONDS, SETTLE_SECONDS, Arrival, growth_of
from agentguard.adapters.formats.spans.meaning import meaning_of
from agentguard.adapters.formats.spans.otlp import span_in, spans_in
from agentguard.adapters.formats.spans.packing import Packer, Unpacker
from agentguard.adapters.formats.spans.runs import runs_in
from agentguard.diagnosis.graph import diagnose
from agentguard.diagnosis.order import as_it_happened
from agentguard.guard.decide import decide
from agentguard.guard.policy import Policy
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState
from agentguard.trace.events import Halt, Origin
from agentguard.trace.recording import Recording
from agentguard.trace.terms import Enforcement
from tests.otlp.support import LOCKED, Trace, looping, messages, said, story

CAPTURE = Path(__file__).parent.parent / "adapters/captures/otlp/openai-agents.json"
SEALER = Sealer(b"key")


def read(spans):
    return [span_in(MessageToDict(each)) for each in messages(spans)]


def as_a_file(spans):
    [recording] = runs_in(Content("file", b"", ()), "otlp", spans)
    return recording.events


class Run:
    """What the gateway does, with a clock of its own and no database."""

    def __init__(self):
        self.packer, self.kept, self.now = Packer(SEALER.redact_whole, SEALER.name, SEALER.digest), {}, 0
        self.events = []

    def receive(self, spans, then=SETTLE_SECONDS):
        for span in spans:
            self.kept.setdefault(span.id, (self.packer.pack(meaning_of(span)), self.now))
        self.now += then
        unpacker = Unpacker(self.packer.parts)
        arrivals = [Arrival(unpacker.unpack(body), self.now - came) for body, came in self.kept.values()]
        recorded = {each.id: getattr(each, "call_id", "") for each in self.events}
        if growth := growth_of("a" * 32, arrivals, recorded):
            if not self.events:  # a run's start is written once
                self.start = growth.start.model_copy(update={"enforcement": Enforcement.NONE})
            placed = enumerate(growth.events, len(self.events) + 2)
            self.events += [event.model_copy(update={"seq": seq}) for seq, event in placed]
        return self

    @property
    def kinds(self):
        return [each.kind for each in self.events]

    @property
    def as_diagnosed(self):
        return as_it_happened(Recording("run", "ledger", [self.start, *self.events])).events


@pytest.fixture(params=["genai", "openinference"])
def spans(request):
    if request.param == "genai":
        return read(Trace().bash("ls").bash("./migrate", LOCKED).bash("ls").bash("pytest").answer().spans)
    return sorted(spans_in([json.loads(CAPTURE.read_text())]), key=lambda span: span.end)


@pytest.mark.parametrize("pause", [1, SETTLE_SECONDS + 1])
def test_spans_that_come_as_they_end_give_the_files_run(spans, pause):
    run = Run()
    for span in spans:
        run.receive([span], then=pause)
    assert story(run.receive([]).events) == story(as_a_file(spans))
    assert run.kinds.index("run_end") == len(run.events) - 1


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_and_doubled_spans_are_recorded_once_and_in_order(spans, seed):
    run = Run()
    for span in random.Random(seed).sample(spans * 2, 2 * len(spans)):
        run.receive([span], then=SETTLE_SECONDS / (2 * len(spans)))
    assert story(run.receive([]).events) == story(as_a_file(spans))


def test_any_one_span_may_come_after_the_run_has_ended(spans):
    def calls(events):
        return [each for each in story(events) if each[0] in ("prompt", "model_call", "tool_call", "claim")]

    for late in spans:
        run = Run().receive([each for each in spans if each is not late], then=PATIENCE_SECONDS)
        run.receive([late]).receive(spans)
        assert sorted(map(str, calls(run.events))) == sorted(map(str, calls(as_a_file(spans)))), late.name
        assert [each.kind for each in run.as_diagnosed if each.kind != "run_end"].count("tool_result") == sum(
            each.kind == "tool_result" for each in as_a_file(spans)
        )
        assert run.kinds[-1] == "run_end"


def test_a_late_stretch_is_appended_and_diagnosed_in_its_place():
    spans = read(Trace().bash("ls").bash("./migrate", LOCKED).bash("pytest").answer().spans)
    run = Run().receive(spans[2:]).receive(spans[:2])
    assert story(run.events) != story(as_a_file(spans))
    assert story(run.as_diagnosed) == story(as_a_file(spans))
    assert run.kinds.count("run_end") == 2


def test_calls_are_recorded_while_the_agent_still_runs_and_its_words_are_no_claim_yet():
    run = Run().receive(read(looping().model(type="text", content="Done.").spans))
    assert run.kinds.count("tool_result") == 7
    assert not {"claim", "run_end"} & set(run.kinds)
    assert run.receive([], then=PATIENCE_SECONDS).kinds[-2:] == ["claim", "run_end"]


def test_a_first_request_that_fails_does_not_blind_the_run_to_a_false_claim():
    trace = Trace().refused()
    run = Run().receive(read(trace.spans), then=60)
    run.receive(read(trace.bash("ls", "Exit code 0\na.py").answer("The tests pass.").spans))
    assert run.kinds[:3] == ["prompt", "provider_error", "model_call"]
    assert "false_claim" in diagnose(Recording("run", "ledger", [run.start, *run.events])).drift


def test_a_run_whose_every_request_fails_is_recorded_when_it_ends():
    trace = Trace().refused()
    assert Run().receive(read(trace.spans), then=PATIENCE_SECONDS).kinds[1:] == ["provider_error", "run_end"]
    assert Run().receive(read(trace.end().spans)).kinds[1:] == ["provider_error", "run_end"]


def test_a_subagents_spans_wait_for_the_tool_that_they_ran_in():
    trace = Trace().model(type="tool_call", id="c1", name="research", arguments={})
    tool = trace.begin("execute_tool", tool_name="research", tool_call_id="c1", tool_call_result="Found.")
    trace.history = [said("user", type="text", content="Look it up.")]
    run = Run().receive(read(trace.model(tool, type="text", content="Found.").spans), then=60)
    assert run.kinds == ["prompt", "model_call"]
    tool.end(trace.tick())
    run.receive(read(trace.spans))
    assert [each.agent for each in run.events[2:]] == ["", "research", "research", ""]


def test_an_agent_that_another_service_called_ends_with_its_own_top_span():
    caller = TraceContextTextMapPropagator().extract({"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"})
    spans = messages(Trace(context=caller).bash("pytest").answer().spans)
    assert Run().receive([span_in(MessageToDict(each)) for each in spans]).kinds[-1] == "run_end"


def test_a_call_with_no_arguments_or_result_is_unknown_and_like_no_other():
    trace = Trace().tool("search", tool_call_arguments='{"query": "locks"}', tool_call_result="none")
    run = Run().receive(read(trace.tool("deploy").tool("deploy").end().spans))
    assert [each.status for each in run.events if each.kind == "tool_result"] == ["ok", "unknown", "unknown"]
    assert len({str(each.arguments) for each in run.events if each.kind == "tool_call"}) == 3


def test_a_halt_does_not_pretend_to_have_stopped_a_call_that_ran():
    run = Run().receive(read(Trace().bash("ls").answer().spans))
    origin = Origin(name="shop", uid="1", generation=1, halt=Halt.CANCELLED)
    state = RunState.opened("run", run.start.model_copy(update={"origin": origin}))
    decision = decide(Policy.of([]), state, run.events[run.kinds.index("tool_call")]).decision
    assert (decision.outcome, decision.would, decision.end_run) == ("allow", "deny", False)


def test_a_later_turn_repeats_the_prompts_of_its_conversation_and_none_of_its_calls():
    first, second = Trace("Run the tests.").bash("pytest").answer(), Trace()
    second.history = [*first.history, said("user", type="text", content="List the files.")]
    run = Run().receive(read(second.bash("ls").answer("Here they are.").spans))
    assert [each.text for each in run.events if each.kind == "prompt"] == [
        "Run the tests.",
        "List the files.",
    ]
    assert [each.arguments for each in run.events if each.kind == "tool_call"] == [{"command": "ls"}]


@pytest.mark.parametrize(("now", "drift"), [(None, False), ("Exit code 1\n1 failed", True)])
def test_a_later_turn_may_speak_of_tests_that_an_earlier_one_ran(now, drift):
    first, second = Trace("Run the tests.").bash("pytest").answer(), Trace()
    second.history = [*first.history, said("user", type="text", content="So do they pass?")]
    if now:
        second.bash("pytest", now)
    run = Run().receive(read(second.answer("The tests pass.").spans))
    assert ("false_claim" in diagnose(Recording("run", "ledger", [run.start, *run.events])).drift) is drift


def test_a_history_is_kept_once_and_not_with_every_request():
    trace = Trace()
    for number in range(40):
        trace.bash(f"cat {number}.txt", f"{number} " * 2000)
    run = Run().receive(read(trace.spans))
    kept = sum(map(len, run.packer.parts.values())) + sum(len(body) for body, _ in run.kept.values())
    assert kept < sum(each.ByteSize() for each in messages(trace.spans)) / 5
