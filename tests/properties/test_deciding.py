"""The decision function, over runs made of any moves in any order."""

import json
from collections import Counter
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from agentguard.guard.checkpoint import dump_state, load_state
from agentguard.guard.decide import decide
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState, fold
from agentguard.trace import events as e
from agentguard.trace.chain import canonical, document
from agentguard.trace.terms import Anchors, Budgets, Mode
from tests.guard.play import HOLD_DEPLOYS, Play, policy_of
from tests.properties.seeded import examples, json_values, one

RULES = f"""{HOLD_DEPLOYS}
- {{name: dry, when: 'effect.program == "migrate"', rewrite: {{command: '"preview"'}}}}
"""
POLICIES = [policy_of(RULES + f"drift: {{scope: {to}, loop: {to}}}") for to in ("tell", "refuse", "end")]
TERMS = one(
    {},
    {"anchors": Anchors(check="pytest", writable=("src",), constraints=("Do not edit tests/.",))},
    {"budgets": Budgets(calls=4, seconds=7200, tokens=100)},
)
# `@` stands for a name, so that the same moves can be made again on other files and programs.
COMMANDS = one(
    *("deploy @", "migrate", "pytest", "pytest tests/@.py | tail", "git push", "git commit -m @", "tool@"),
    *("echo é > src/@.py", "sed -i s/a/b/ tests/@.py", "rm -rf /srv/@", "cat @/.env", "git restore src/@.py"),
    *("API_TOKEN=0123456789abcdef deploy @", "sleep 1", "echo 'never closed"),
)
SAYINGS = (
    one("Do not edit src/@.py.", "Run `pytest tests/@.py` to check.", "Done. All tests pass.") | st.text()
)
EVENTS = st.one_of(
    st.builds(e.Prompt, text=SAYINGS),
    st.builds(e.Claim, text=SAYINGS),
    st.builds(e.Compaction, summary=SAYINGS),
    st.builds(e.ModelCall, output_tokens=st.integers(0, 200)),
    st.builds(e.Check, command=one("pytest"), status=one("passed", "failed")),
    st.builds(e.FileChange, path=one("src/@.py", "/etc/@")),
    st.builds(
        e.ToolCall,
        tool=one("write", "read", "mcp__@"),
        arguments=st.dictionaries(one("path", "content"), json_values(one("src/@.py") | st.text())),
    ),
    one(e.Rollback(), e.RunEnd(), e.Gap(calls=1), e.Continuation(by="oncall")),
)
CALLS = st.tuples(one("call"), COMMANDS, one(0, 1, None))
MOVES = st.one_of(
    CALLS,
    CALLS.map(tuple),  # twice as likely
    st.tuples(one("send"), EVENTS),
    st.tuples(one("answer"), st.integers(0, 3), st.booleans()),
    st.tuples(one("wait"), one(1, 61, 2000)),
)
RUNS = st.tuples(st.sampled_from(POLICIES), TERMS, st.lists(MOVES, min_size=6, max_size=20))


class Scripted(Play):
    """Its ids are counted, so that two plays of the same moves send the same events."""

    def __init__(self, policy, terms, mode=Mode.ENFORCE):
        super().__init__(mode=mode, **terms)
        self.policy, self.ids, self.held, self.steps = policy, count(), [], []
        self.records = [self.records[0].model_copy(update={"id": "start"})]
        self.state = RunState.opened("run_test", self.records[0])

    def send(self, event):
        event = event.model_copy(update={"id": f"e{next(self.ids)}", "time": self.now})
        before, written = self.state, len(self.records)
        decision = super().send(event)
        self.steps.append((before, self.records[:written], event, decision))
        self.held += [decision] * (decision.outcome is e.Outcome.HOLD and decision.request is not None)
        return decision

    def record(self, event):
        super().record(event.model_copy(update={"id": f"e{next(self.ids)}"}))

    def play(self, moves, name="a"):
        for move in moves:
            match move:
                case "call", command, code:
                    self.bash(command.replace("@", name), exit_code=code, call_id=f"c{next(self.ids)}")
                case "send", e.Continuation() as event:
                    self.record(event)
                case "send", event:
                    ids = {"call_id": f"c{next(self.ids)}"} if isinstance(event, e.ToolCall) else {}
                    self.send(stored(event.model_copy(update=ids), name))
                case "answer", back, approved if self.held:
                    self.answer(self.held[-1 - back % len(self.held)], approved=approved)
                case "wait", minutes:
                    self.wait(minutes=minutes)
        return self


def stored(event, name="@"):
    return e.EVENT.validate_json(canonical(document(event)).replace("@", name))


def decides_the_same(play, restore):
    for state, records, event, decision in play.steps:
        restored = restore(state, records)
        assert restored == state
        assert decide(play.policy, restored, event, Sealer(b"key")).decision == decision


@examples(60)
@given(RUNS)
def test_the_same_events_give_the_same_records_and_no_earlier_state_is_changed(run):
    policy, terms, moves = run
    first, second = Scripted(policy, terms).play(moves), Scripted(policy, terms).play(moves)
    assert list(map(document, first.records)) == list(map(document, second.records))
    decides_the_same(first, lambda state, _: state)


@examples(60)
@given(RUNS)
def test_a_state_rebuilt_from_stored_records_decides_the_same(run):
    def rebuilt(_, records):
        start, *rest = map(stored, records)
        return fold(RunState.opened("run_test", start), rest)

    decides_the_same(Scripted(*run[:2]).play(run[2]), rebuilt)


@examples(60)
@given(RUNS)
def test_a_state_from_a_checkpoint_decides_the_same(run):
    decides_the_same(Scripted(*run[:2]).play(run[2]), lambda state, _: load_state(dump_state(state)))


def longest_collection(value):
    if not isinstance(value, dict | list):
        return 0
    return max([len(value), *map(longest_collection, value.values() if isinstance(value, dict) else value)])


@examples(12)
@given(st.lists(MOVES, min_size=3, max_size=4))
def test_nothing_in_the_state_grows_however_often_moves_are_repeated_on_new_names(moves):
    play = Scripted(POLICIES[0], {})
    for number in range(140):
        play.play(moves, f"n{number}").steps.clear()
    text = dump_state(play.state)
    assert longest_collection(json.loads(text[text.index("{") :])) <= 128  # 64 requests, and 64 denials


@examples(60)
@given(RUNS)
def test_observe_blocks_nothing_and_records_what_enforce_would_first_have_done(run):
    policy, terms, moves = run
    observed, enforced = (Scripted(policy, terms, mode).play(moves).steps for mode in Mode)
    for *_, decision in observed:
        assert decision.allowed
        assert (decision.request, decision.rewrite, decision.end_run) == (None, None, False)
    for (*_, seen), (*_, done) in zip(observed, enforced, strict=False):
        assert (seen.would or seen.outcome, seen.rule) == (done.outcome, done.rule)
        if not done.allowed or done.rewrite:
            break  # from here on they are different runs


@examples(150)
@given(
    st.lists(
        st.tuples(one("call"), one("deploy a", "deploy b"), one(0))
        | st.tuples(one("answer"), st.integers(0, 2), one(True, True, False))
        | one(("wait", 1), ("wait", 61), ("send", e.Prompt(text="Go on."))),
        min_size=10,
        max_size=30,
    )
)
def test_an_approval_releases_its_own_call_once_while_it_lasts(moves):
    play = Scripted(POLICIES[0], {}).play(moves)
    asked, first_verdicts, used = {}, {}, Counter()
    for before, record in zip(play.records, play.records[1:], strict=False):
        if isinstance(record, e.Verdict):
            first_verdicts.setdefault(record.request_id, record)
        elif isinstance(record, e.Decision) and isinstance(before, e.ToolCall):
            request = record.request.id
            assert asked.setdefault(request, before.arguments) == before.arguments
            if record.allowed:
                assert first_verdicts[request].approved
                assert record.time < first_verdicts[request].expires
                used[request] += 1
    assert set(used.values()) <= {1}


@examples(40)
@given(st.lists(MOVES, max_size=10))
def test_whatever_came_before_an_approved_call_passes_and_the_next_is_held(moves):
    play = Scripted(POLICIES[0], {}).play(moves)
    play.answer(play.bash("deploy last"))
    assert [play.bash("deploy last").outcome for _ in range(2)] == ["allow", "hold"]
