"""What a terminal is given."""

from datetime import UTC, datetime

import click
import pytest
from click.testing import CliRunner

from agentguard.cli.answer_views import print_event, print_investigation
from agentguard.investigation.answer import Answer, Citation, Section, Statement
from agentguard.investigation.calls import ToolCall
from agentguard.investigation.record import Investigation, Node, NodeEvent, Phase, Question

HOSTILE = "a\x1b]52;c;cm0=\x07b\x9b2Jc\rd\u202ee"
NOW = datetime.now(UTC)


def printed(show):
    return (
        CliRunner()
        .invoke(click.command()(show), color=True, env={"COLUMNS": "60"}, catch_exceptions=False)
        .output
    )


def shown(*statements, text="x", phase=Phase.ANSWERED, **more):
    answer = Answer(
        sections=(Section(name="a", title=text, statements=statements),),
        citations=(Citation(number=1, kind="tool", id=text, reference=text, excerpt=text),),
        gaps=(text,),
    )
    asked = {"id": "inv_1", "namespace": "n", "asked_by": text, "asked": NOW, "question": Question(text=text)}
    record = Investigation(
        **asked, phase=phase, answer=answer, skill=text, detail=text, degraded=(text,), **more
    )

    def show():
        print_event(NodeEvent(seq=1, at=NOW, node=Node.ACT, happened="finished", says=text))
        print_investigation(record, lambda command: f"agentguard {command}")

    return click.unstyle(printed(show))


@pytest.mark.parametrize("phase", list(Phase))
def test_no_text_moves_the_cursor(phase):
    calls = [
        ToolCall(tool=HOSTILE, arguments={HOSTILE: HOSTILE}, effect="write", outcome=outcome, problem=HOSTILE)
        for outcome in ("done", "compensated", "failed", "waiting")
    ]
    statements = (Statement(text=HOSTILE, code=code, citations=(1,)) for code in (False, True))
    output = shown(
        *statements, text=HOSTILE, phase=phase, tool_calls=calls, compensations=calls, undoable=(HOSTILE,)
    )
    assert "\\x1b]52" in output
    assert output.replace("\n", "").isprintable()


def test_a_command_is_never_wrapped():
    command = "kubectl -n shop get pods --selector app=consumer --field-selector status.phase!=Running"
    output = shown(
        Statement(text=f"First list the pods that are not well with `{command}` and look.", citations=(1,)),
        Statement(text=f"{command} \\\n  -o wide", code=True, citations=(1,)),
    )
    assert f"`{command}`" in output
    assert f"      {command} \\\n        -o wide\n    [1]\n" in output
