"""A folder of labelled runs. Their commands are text, and never run."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest

from agentguard.evaluation.sets.freezing import Freezer
from agentguard.evaluation.sets.problems import ProblemsError
from agentguard.home import Home
from agentguard.snapshots import trees
from agentguard.trace.chain import Head, canonical, document
from agentguard.trace.jsonl import event_line, header_line
from tests.cases.test_commands import run_in
from tests.cli.saved_runs import healthy, looping, save
from tests.diagnosis.rules.story import Story
from tests.snapshots.memory_store import MemoryStore

LOOP = "loop_progress_failure"
COMMON = {"family": "shop", "provenance": "real", "labeller": "a test"}


class Desk:
    def __init__(self, folder):
        self.folder, self.home = folder / "runs", Home(folder / "home")
        self.labels, self.out = self.folder / "labels.jsonl", folder / "sets" / "v1"
        self.folder.mkdir()
        self.rows = []

    def label(self, asset, **fields):
        self.rows.append({"asset": asset, **COMMON, **(fields or {"verdict": "healthy"})})
        self.labels.write_text("".join(json.dumps(row) + "\n" for row in self.rows))

    def add(self, name, messages, **fields):
        save(self.folder / name, messages)
        self.label(name, **fields)

    def add_two(self):
        self.add("good.json", healthy())
        self.add("loop.json", looping(), failure_class=LOOP, root=3, family="release")

    def add_story(self, name, story, *, timed=False, **fields):
        head, lines = Head.start("run_1"), []
        for event in story.recording().events:
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=event.seq) if timed else None
            body = canonical(document(event.model_copy(update={"time": time})))
            head = head.after(body)
            lines.append(event_line(body, head.hash))
        (self.folder / name).write_text("\n".join([header_line("run_1", head), *lines]))
        self.label(name, **fields)

    def tree(self, files):
        """Saves its objects beside the runs."""

        async def build(store):
            entries = {path: await trees.write(store, text.encode()) for path, text in files.items()}
            return await trees.build(store, entries)

        tree = asyncio.run(build(store := MemoryStore()))
        (self.folder / "objects").mkdir(exist_ok=True)
        for digest, data in store.objects.items():
            (self.folder / "objects" / digest).write_bytes(data)
        return tree

    def freeze(self, name="v1", **options):
        freezer = Freezer(self.home, **options)
        self.warnings = freezer.problems.warnings
        return freezer.freeze(self.labels, self.out.with_name(name))

    def only_label(self):
        [label] = self.freeze().labels().values()
        return label

    def refusals(self, **options):
        with pytest.raises(ProblemsError) as raised:
            self.freeze(**options)
        assert not self.out.parent.exists()
        assert not self.home.path.exists()
        return [str(each).removeprefix(f"{self.labels}: ") for each in raised.value.errors]

    def cli(self, *arguments, **options):
        return run_in(self.home.path, *map(str, arguments), **options)


def stuck(command="make deploy", output="waiting", **options):
    """Its first repeat is `e4`, of the call `c4`."""
    story = Story(**options)
    for _ in range(3):
        story.sh(command, output)
    return story
