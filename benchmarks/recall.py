"""How often memory recalls what a question needs, and stays silent when it holds nothing of use."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import yaml

from agentguard.investigation.memory.files import Given
from agentguard.investigation.memory.recall import Memories
from agentguard.laptop.postgres import Postgres
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import DEFAULT_EMBEDDING, NONE, Models

LABELS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


async def tally(memories: Memories, questions: dict[str, str | None]) -> str:
    first = silent = 0
    for question, wanted in questions.items():
        found = [each.memory.source_id for each in await memories.recall("bench", question, task="")]
        first += bool(wanted and found[:1] == [wanted])
        silent += not (wanted or found)
    answerable = sum(map(bool, questions.values()))
    return f"right memory first {first}/{answerable}, rightly silent {silent}/{len(questions) - answerable}"


async def measure(url: str) -> None:
    async with Database(url) as database:
        await migrate(database)
        given = [Given(source_id=name, text=text) for name, text in LABELS["memories"].items()]
        for name in (DEFAULT_EMBEDDING, NONE):
            if (models := Models(name)).embedder:
                models.embedder.wait()
            memories = Memories(database, Index(database, models))
            await memories.take_in("bench", given, by="bench")
            for half in ("development", "unseen"):
                click.echo(f"model {name}, {half}: {await tally(memories, LABELS[half])}")


def main() -> None:
    with TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:
        postgres = Postgres(Path(folder, "data"), Path(folder))
        postgres.start()
        try:
            asyncio.run(measure(postgres.create_database("recall")))
        finally:
            postgres.stop()


if __name__ == "__main__":
    main()
