"""Runs the samples of the Python guide and of the client, as they are written."""

import yaml
from agents import function_tool
from langchain.tools import tool

from tests.docs.pages import blocks
from tests.sdk.scripted import ScriptedChatModel, call, calls, scripted_for_openai


def samples(language="python", page="docs/guides/python.md"):
    return [block.text for block in blocks(page, language)]


def refund(order: str, amount: int):
    """Pays an order back."""
    return f"{amount} sent"


def test_python(ledger, capsys):
    [sample], names = samples()[:1], {}
    exec(sample, names)
    assert (capsys.readouterr().out.strip(), names["objection"]) == ("hello", "")
    assert ledger.story() == ["prompt", "tool_call", "tool_result", "claim", "run_end"]


def test_langchain(ledger, capsys):
    [policy] = samples("yaml")
    ledger.running.apply(yaml.safe_load(policy))
    plain, pausing, waking, by_hand = samples()[1:5]
    small, large = (("refund", {"order": "A-17", "amount": amount}) for amount in (5, 500))
    model = ScriptedChatModel(script=[calls(small), "Hello.", calls(large), "Sent.", calls(small), "Hello."])
    names = {"model": model, "tools": [tool(refund)]}

    exec(plain, names)
    exec(pausing, names)
    assert capsys.readouterr().out.startswith(f"{ledger.pending().id} refund ")
    assert "shop/large-refunds" in ledger.pending().rules
    ledger.answer()
    exec(waking, names)
    assert names["result"]["messages"][-2].content == "500 sent"
    exec(by_hand, names)
    assert [
        (run[-1]["kind"], sum(each["kind"] == "tool_result" for each in run)) for run in ledger.runs()
    ] == [("run_end", 1)] * 3


def test_openai_agents(ledger):
    [sample] = samples()[5:]
    model = scripted_for_openai([call("refund", order="A-17", amount=5)], "Hello.")
    exec(sample, {"model": model, "tools": [function_tool(refund)]})
    assert [each["output"] for each in ledger.events("tool_result")] == ["5 sent"]
    assert ledger.story()[-2:] == ["claim", "run_end"]


def test_the_client(ledger):
    [sample] = samples(page="docs/reference/api.md")
    exec(sample, {})
    assert ledger.story() == ["tool_call", "tool_result"]
