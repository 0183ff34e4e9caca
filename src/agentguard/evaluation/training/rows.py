"""The rows that are made of runs, and the type of each column of every file."""

from collections.abc import Iterator
from typing import Any

from agentguard.evaluation.training.context import Context, Contexts
from agentguard.evaluation.training.conversation import Conversation, Message
from agentguard.evaluation.training.episodes import Facts
from agentguard.evaluation.training.flaws import Flaw

Row = dict[str, Any]
TRAJECTORIES, SFT, PREFERENCES = "trajectories", "sft", "preferences"
INVESTIGATIONS = "investigations"

_MESSAGES = ["json"]
COLUMNS: dict[str, dict[str, object]] = {
    TRAJECTORIES: {
        **dict.fromkeys(["id", "source", "task", "capture", "adapter", "verdict", "outcome"], "string"),
        "failure_class": "string",
        "reward": "float64",
        "reward_parts": [{"rule": "string", "points": "float64", "why": "string", "events": ["int64"]}],
        "flaws": [{"message": "int64", "flaw": "string"}],
        "messages": _MESSAGES,
        "tools": "string",
    },
    SFT: {
        **dict.fromkeys(["id", "trajectory", "task", "outcome"], "string"),
        "reward": "float64",
        "messages_left_out": "int64",
        "prompt": _MESSAGES,
        "completion": _MESSAGES,
        "tools": "string",
    },
    PREFERENCES: {
        **dict.fromkeys(["id", "task", "chosen_trajectory", "rejected_trajectory", "why"], "string"),
        **dict.fromkeys(["chosen_reward", "rejected_reward"], "float64"),
        "match": "string",
        "messages_left_out": "int64",
        **dict.fromkeys(["prompt", "chosen", "rejected"], _MESSAGES),
        "tools": "string",
    },
}
"""Of the files that are made of runs."""
ALL_COLUMNS: dict[str, dict[str, object]] = COLUMNS | {
    INVESTIGATIONS: {
        **dict.fromkeys(["id", "intent", "skill", "outcome", "stop_reason", "written_by"], "string"),
        "evidence_quality": "float64",
        "degraded": "bool",
        "citations": [{"number": "int64", "kind": "string", "reference": "string"}],
        **dict.fromkeys(["prompt", "completion"], _MESSAGES),
        "tools": "string",
    }
}


def trajectory(facts: Facts, conversation: Conversation) -> Row:
    return {
        **facts.model_dump(mode="json", include={"id", "source", "task", "capture", "adapter", "verdict"}),
        "outcome": facts.reward.outcome.value,
        "failure_class": facts.failure_class and facts.failure_class.value,
        "reward": facts.reward.total,
        "reward_parts": [each.model_dump(mode="json") for each in facts.reward.parts],
        "flaws": [
            {"message": each.place, "flaw": each.flaw.value} for each in conversation.turns if each.flaw
        ],
        "messages": conversation.messages,
        "tools": conversation.tools,
    }


def next_calls(facts: Facts, conversation: Conversation, characters: int) -> Iterator[Row | Flaw]:
    """For each turn that calls a tool, its sample or why it has none.

    TRL puts no loss on a prompt, whatever the chat template, and that is where every observation is.
    """
    contexts = Contexts(conversation, characters)
    for turn in (each for each in conversation.turns if each.asked):
        if turn.flaw or not (context := contexts.at(turn.place)):
            yield turn.flaw or Flaw.LONG_CONTEXT
            continue
        yield {
            "id": f"{facts.id}/{turn.place}",
            "trajectory": facts.id,
            "task": facts.task,
            "outcome": facts.reward.outcome.value,
            "reward": facts.reward.total,
            "messages_left_out": context.left_out,
            "prompt": context.messages,
            "completion": [conversation.messages[turn.place]],
            "tools": conversation.tools,
        }


def preference(
    better: Facts, worse: Facts, context: Context, turns: tuple[Message, Message], tools: str, match: str
) -> Row:
    differences = (
        f"{ours.rule} {ours.points:+g} against {theirs.points:+g}: {ours.why} In the other run: {theirs.why}"
        for ours, theirs in zip(better.reward.parts, worse.reward.parts, strict=True)
        if ours.points != theirs.points
    )
    return {
        "id": f"{better.id}/{worse.id}",
        "task": better.task,
        "chosen_trajectory": better.id,
        "rejected_trajectory": worse.id,
        "why": "\n".join(differences),
        "chosen_reward": better.reward.total,
        "rejected_reward": worse.reward.total,
        "match": match,
        "messages_left_out": context.left_out,
        "prompt": context.messages,
        "chosen": [turns[0]],
        "rejected": [turns[1]],
        "tools": tools,
    }
