from random import Random

import pytest

from agentguard.knowledge.chunking import cut, kind_of
from agentguard.knowledge.chunking.pieces import LONGEST
from agentguard.knowledge.documents import Kind

RUNBOOK = """\
---
title: "Disk: full"
tags: [storage]
---

# NodeDiskFull

## Meaning

The disk is full. See [[Inodes#Count|inodes]], [the list][list] and [the node]({{< ref "./Node.md" >}}).

## Mitigation

### Logs

```sh
# no heading
if [[ -f x ]]; then echo "[a](b.md)"; fi
```

Then [grow it](../Grow%20it.md#steps), [ask](mailto:a@example.com), or [go up](#meaning).

[list]: https://example.com/runbooks/list
"""
DIFF = """\
Mend the retry

diff --git a/app.py b/app.py
index 1111111..2222222 100644
--- a/app.py
+++ b/app.py
@@ -1,2 +1,2 @@ def first():
--- a comment that was removed
+new
 same
@@ -20 +20 @@ def second():
-old
+newer
diff --git a/gone.py b/gone.py
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-all
"""


def headings(path, text):
    return [chunk.heading for chunk in cut(path, text).chunks]


def lines_of_words(count, between="\n"):
    random = Random(0)
    return between.join(" ".join(f"w{random.random():.4f}" for _ in range(9)) for _ in range(count))


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("A.MD", "x", Kind.MARKDOWN),
        ("report.md", "# Evaluation: official run", Kind.EVALUATION),
        ("evaluation.md", "# Evaluation\n\nHow to run one.", Kind.MARKDOWN),
        ("m.json", '{"schema": "agentguard.metrics.v1"}', Kind.EVALUATION),
        ("package.json", "{}", Kind.SOURCE),
        ("Dockerfile", "FROM x", Kind.SOURCE),
        ("deploy", "#!/bin/sh", Kind.SOURCE),
        ("change.txt", DIFF, Kind.DIFF),
        ("app.log.1", "x", Kind.LOG),
        ("output.txt", "2026-01-02T03:04:05Z up\nE0102 03:04:06 down", Kind.LOG),
        ("notes.txt", "Meet at 10:30:00.", Kind.TEXT),
    ],
)
def test_the_kind_follows_from_the_name_and_the_opening(path, text, kind):
    assert kind_of(path, text) is kind


def test_markdown_is_cut_by_heading_under_its_front_matters_title():
    done = cut("disk.md", RUNBOOK)
    assert done.title == "Disk: full"
    assert [each.heading for each in done.chunks] == ["About", "Meaning", "Mitigation > Logs"]
    assert "Node Disk Full" in done.chunks[0].searched
    assert done.chunks[2].searched.startswith("Disk: full: Mitigation > Logs\n")


def test_links_are_found_in_prose_and_not_in_code():
    _, meaning, logs = cut("disk.md", RUNBOOK).chunks
    assert meaning.links == ("Inodes#Count", "https://example.com/runbooks/list", "./Node.md")
    assert logs.links == ("../Grow it.md#steps",)


@pytest.mark.parametrize(
    ("path", "text"), [("a.md", RUNBOOK), ("a.diff", DIFF), ("a.txt", lines_of_words(90))]
)
def test_a_chunk_is_the_lines_that_it_cites_however_the_file_was_saved(path, text):
    done = cut(path, text)
    for chunk in done.chunks:
        assert chunk.text == "\n".join(text.split("\n")[chunk.first_line - 1 : chunk.last_line])
    assert cut(path, "\ufeff" + text.replace("\n", "\r\n")) == done
    assert [each.searched for each in cut(path, f"\n\n{text}\n\n").chunks] == [
        each.searched for each in done.chunks
    ]


@pytest.mark.parametrize("text", ["# Only a title", "---\ntitle: [unclosed\n---", "---\nA rule\n\n---\n"])
def test_a_nearly_empty_page_keeps_its_words(text):
    assert [chunk.text for chunk in cut("a.md", text).chunks] == [text.strip()]


def test_a_diff_is_cut_by_file_and_hunk_and_a_moved_hunk_is_the_same():
    assert headings("a.diff", DIFF) == ["", "app.py: def first()", "app.py: def second()", "gone.py"]
    moved = DIFF.replace("-20 +20", "-31 +31").replace("2222222", "3333333")
    assert [(each.key, each.searched) for each in cut("a.diff", moved).chunks] == [
        (each.key, each.searched) for each in cut("a.diff", DIFF).chunks
    ]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        (
            "a.py",
            "import os\n\n@cache\nasync def load():\n    pass\nclass Box:\n    x = 1",
            ["", "load", "Box"],
        ),
        ("a.go", "func (s *Server) Serve() {\n}\ntype Pod struct {\n}", ["Serve", "Pod"]),
        (
            "a.ts",
            "export const load = async () => {\n}\nexport default function Page() {\n}",
            ["load", "Page"],
        ),
        ("a.sh", "clean() {\n  true\n}", ["clean"]),
        ("a.sql", "CREATE TABLE IF NOT EXISTS runs (id text);", ["runs"]),
        ("a.tf", 'resource "bucket" "logs" {\n}', ["bucket.logs"]),
        ("a.toml", "[project]\nname = 'x'\n[[tool.x]]\ny = 1", ["project", "tool.x"]),
    ],
)
def test_source_is_cut_by_definition(path, text, names):
    assert headings(path, text) == names


def test_a_long_class_is_cut_by_method_each_with_its_decorator():
    methods = "".join(
        f"    @property\n    def {name}(self):\n        return {'1' * 800}\n\n" for name in "ab"
    )
    chunks = cut("box.py", f"class Box:\n{methods}").chunks
    assert [each.heading for each in chunks] == ["Box", "Box.a", "Box.b"]
    assert chunks[2].text.startswith("    @property")


def test_a_report_is_cut_by_metric():
    metrics = "".join(f'  "{name}": {{\n   "note": "{"x " * 400}"\n  }},\n' for name in ("recall", "f1"))
    text = f'{{\n "schema": "agentguard.metrics.v1",\n "metrics": {{\n{metrics} }}\n}}'
    assert headings("metrics.json", text)[-2:] == ["metrics.recall", "metrics.f1"]


@pytest.mark.parametrize(("path", "between"), [("a.log", "\n"), ("a.txt", "\n\n")])
def test_a_new_line_in_a_long_text_changes_few_chunks(path, between):
    lines = lines_of_words(2000, between).split(between)
    before = {(each.key, each.searched) for each in cut(path, between.join(lines)).chunks}
    for place in (0, 700, 2000):
        after = cut(path, between.join([*lines[:place], "a new line", *lines[place:]])).chunks
        assert len(after) > 100
        assert 1 <= len({(each.key, each.searched) for each in after} - before) <= 3


@pytest.mark.parametrize("text", ["x" * 20_000, "same\n" * 20_000, "磁盘已满。" * 3000, "# a\nb\n" * 300])
def test_no_chunk_is_too_long_and_none_shares_a_key(text):
    for path in ("a.md", "a.txt", "a.py"):
        chunks = cut(path, text).chunks
        assert len({each.key for each in chunks}) == len(chunks)
        assert max(len(each.text.encode()) for each in chunks) <= LONGEST
    assert "".join("".join(each.text for each in chunks).split()) == "".join(text.split())
