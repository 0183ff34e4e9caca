"""Whether a search finds the right runbook, and whether the gate refuses what the base does not cover."""

import asyncio
import json
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np
import yaml
from rank_bm25 import BM25Okapi

from agentguard.guard.sealing import Sealer
from agentguard.knowledge.base import Base
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.knowledge.search import REWRITES, Searcher
from agentguard.laptop.postgres import Postgres
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import Models
from agentguard.retrieval.terms import terms_of
from benchmarks.diagnosis import row, share

HERE = Path(__file__).parent
ALONE, TOGETHER = "runbooks", "together"
# Generated files, and the faults that an evaluation keeps from the rules.
_NOT_ADDED = ("src/agentguard/v1", "docs/schemas", "docs/images", "*held_out*")
_OFFERED_AT_ONCE = 200


@dataclass(frozen=True)
class Questions:
    name: str
    answerable: Sequence[dict]
    outside: Sequence[str] = ()
    targets: tuple[float, float] | None = None
    """For the right document first, and in the top three."""
    gated: bool = False
    """The gate has targets on these."""
    listed: bool = False
    """Each miss is printed."""


def questions(data: Path, *, tuning: bool, repository: bool) -> list[Questions]:
    public = list(map(json.loads, (data / "runbook-questions.jsonl").read_text().splitlines()))
    ours = yaml.safe_load((HERE / "knowledge_development.yaml").read_text())
    sets = [
        Questions("Public, tuned on", public, targets=(0.85, 0.97), gated=True, listed=tuning),
        Questions("Development, tuned on", ours["paraphrases"], ours["outside"], listed=tuning),
    ]
    if repository:
        sets.append(Questions("About the repository, tuned on", ours["repository"], listed=tuning))
    if not tuning:
        unseen = yaml.safe_load((HERE / "knowledge_held_back.yaml").read_text())
        sets.append(Questions("Held back", unseen["unseen"], unseen["outside"], (0.72, 0.90), gated=True))
    return sets


def texts_in(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.rglob("*.md"))}


def tracked(folder: str) -> dict[str, str]:
    command = ["git", "ls-files", "--", folder, *(f":!{each}" for each in _NOT_ADDED)]
    paths = [
        HERE.parent / each for each in subprocess.check_output(command, cwd=HERE.parent, text=True).split()
    ]
    return {str(path.relative_to(HERE.parent / folder)): path.read_text() for path in paths if path.is_file()}


async def add(base: Base, namespace: str, source: str, texts: dict[str, str]) -> None:
    intake, offers = Intake(base, Sealer(b"bench")), [Offer(*each) for each in texts.items()]
    for start in range(0, len(offers), _OFFERED_AT_ONCE):
        await intake.add(namespace, Sender("bench", source, source), offers[start : start + _OFFERED_AT_ONCE])


def baseline(texts: dict[str, str], split: Callable[[str], list[str]]) -> Callable[[str], list[str]]:
    """rank-bm25 over whole documents."""
    paths, plain = list(texts), BM25Okapi([split(text) for text in texts.values()])
    return lambda query: [paths[each] for each in np.argsort(-plain.get_scores(split(query)))[:3]]


def tally(asked: Sequence[dict], found: Sequence[Sequence[str]]) -> tuple[int, int]:
    pairs = [
        (set(each.get("paths") or [each["path"]]), paths) for each, paths in zip(asked, found, strict=True)
    ]
    first, three = (sum(bool(right.intersection(paths[:top])) for right, paths in pairs) for top in (1, 3))
    return first, three


async def passes(searcher: Searcher, namespace: str, text: str) -> bool:
    """With the rewrites that an investigation tries, since each is another chance to leak."""
    evidence = await searcher.gather(namespace, text)
    for attempt in range(1, REWRITES + 1):
        if evidence.quality.sufficient or not (query := searcher.rewrite(text, evidence, attempt)):
            break
        evidence = await searcher.gather(namespace, query)
    return evidence.quality.sufficient


async def ranking(searcher: Searcher, namespace: str, asked: Questions, texts: dict[str, str]) -> bool:
    found, laps, total = [], [], len(asked.answerable)
    for each in asked.answerable:
        began = time.perf_counter()
        found.append([hit.path for hit in (await searcher.find(namespace, each["query"])).hits])
        laps.append(time.perf_counter() - began)
        if asked.listed and not tally([each], found[-1:])[0]:
            print(f"    {each['query']}: {', '.join(found[-1][:3])}")
    met = []
    counts = tally(asked.answerable, found)
    for what, count, target in zip(
        ("first", "in the top three"), counts, asked.targets or (0, 0), strict=True
    ):
        met.append(count >= target * total)
        row(
            f"  the right document {what}",
            share(count, total),
            f"at least {target:.0%}" if target else "",
            met[-1],
        )
    for name, split in {
        "split at spaces": lambda text: text.lower().split(),
        "with our terms": terms_of,
    }.items():
        search = baseline(texts, split)
        first, three = tally(asked.answerable, [search(each["query"]) for each in asked.answerable])
        row(f"  both for BM25, {name}", f"{first / total:.1%}, {three / total:.1%}")
    row("  a search, median", f"{median(laps) * 1000:.0f} ms")
    return all(met)


async def gate(searcher: Searcher, namespace: str, asked: Questions) -> bool:
    met = True
    answerable = [each["query"] for each in asked.answerable]
    for name, texts, wanted in (("answerable", answerable, True), ("outside", asked.outside, False)):
        if not texts:
            continue
        wrong = [text for text in texts if await passes(searcher, namespace, text) != wanted]
        refused = len(wrong) if wanted else len(texts) - len(wrong)
        within = not asked.gated or len(wrong) <= 0.05 * len(texts)
        target = ("at most 5%" if wanted else "at least 95%") if asked.gated else ""
        row(f"  {name} questions refused", share(refused, len(texts)), target, within)
        print("".join(f"    {text}\n" for text in wrong if asked.listed), end="")
        met &= within
    return met


async def measure(url: str, data: Path, *, tuning: bool, repository: bool) -> bool:
    sources = {"runbooks": texts_in(data / "runbooks")}
    sources |= {folder: tracked(folder) for folder in ("docs", "src") if repository}
    namespace, models = TOGETHER if repository else ALONE, Models.from_environment()
    if models.embedder:
        models.embedder.wait()
    async with Database(url) as database:
        await migrate(database)
        base, index = Base(database), Index(database, models)
        for source, texts in sources.items():
            await add(base, namespace, source, texts)
        stats = await base.stats(namespace)
        print(f"  Embedding {stats.documents:,} documents, in {stats.chunks:,} chunks...", flush=True)
        await index.embed_pending()
        searcher, began = Searcher(base, index), time.perf_counter()
        await searcher.find(namespace, "a first search")
        row("a process's first search, which reads every chunk", f"{time.perf_counter() - began:.1f} s")
        texts, met = {path: text for each in sources.values() for path, text in each.items()}, True
        for asked in questions(data, tuning=tuning, repository=repository):
            print(f"  {asked.name}")
            met &= await ranking(searcher, namespace, asked, texts)
            met &= await gate(searcher, namespace, asked)
        return met


@click.command(help=__doc__)
@click.argument("data", type=click.Path(path_type=Path), default="../shared/data")
@click.option("--repository", is_flag=True, help="Add this repository's docs and src too. It takes minutes.")
@click.option("--tuning", is_flag=True, help="List each miss, and leave the held-back questions unread.")
def main(data: Path, repository: bool, tuning: bool) -> None:
    print("Knowledge search")
    if not (data / "runbooks").is_dir():
        return print(f"  Not measured: {data / 'runbooks'} is missing.")
    with TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:
        server = Postgres(Path(folder, "data"), Path(folder))
        server.start()
        try:
            met = asyncio.run(
                measure(server.create_database("bench"), data, tuning=tuning, repository=repository)
            )
        finally:
            server.stop()
    raise SystemExit(0 if met else 1)


if __name__ == "__main__":
    main()
