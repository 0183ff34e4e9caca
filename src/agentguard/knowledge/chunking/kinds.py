"""Tells what kind of document a file is, by its name and its opening."""

import re
from pathlib import PurePosixPath

from agentguard.knowledge.documents import Kind

MARKDOWN_SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".mdown"})
_OPENING = 4000
_SOURCE_NAME = re.compile(
    r"""\.(pyi?|go|rs|[cm]?[jt]sx?|java|kts?|scala|cs|[ch](pp)?|cc|rb|php|swift|lua|pl|exs?|(ba|z)?sh|ps1
    |sql|proto|tf|hcl|rego|cue|jsonnet|libsonnet|ya?ml|toml|json|ini|cfg|conf|tpl|s?css|html|xml|vue|mk)$
    |^(dockerfile|containerfile|makefile|jenkinsfile)\b""",
    re.VERBOSE,
)
_LOG_NAME = re.compile(r"\.log(\.[\d-]+)?$|\.(out|jsonl|ndjson)$")
_DIFF = re.compile(r"^diff --git |^--- .*\n\+\+\+ .*\n@@ -\d", re.MULTILINE)
_STAMPED = re.compile(r"\W?(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ |[IWEF]\d{4} )?\d\d:\d\d:\d\d")
_REPORT = re.compile(r"\s*# Evaluation(:| report\b)", re.IGNORECASE)
_FIGURES = re.compile(r'"schema":\s*"agentguard\.(metrics|evaluation-run|validity|adjudication|usage)\.')
_FIGURES_NAME = re.compile(r"(?<![a-z])(eval(uation)?s?|benchmarks?)(?![a-z]).*\.json$")


def kind_of(path: str, text: str) -> Kind:
    name = PurePosixPath(path.lower())
    opening = text[:_OPENING].removeprefix("\ufeff")
    if name.suffix in MARKDOWN_SUFFIXES:
        return Kind.EVALUATION if _REPORT.match(opening) else Kind.MARKDOWN
    if name.suffix == ".json" and (_FIGURES.search(opening) or _FIGURES_NAME.search(name.name)):
        return Kind.EVALUATION
    if _SOURCE_NAME.search(name.name) or opening.startswith("#!"):
        return Kind.SOURCE
    if name.suffix in (".diff", ".patch") or _DIFF.search(opening):
        return Kind.DIFF
    lines = [line for line in opening.splitlines() if line.strip()]
    if _LOG_NAME.search(name.name) or 2 * sum(bool(_STAMPED.match(line)) for line in lines) > len(lines):
        return Kind.LOG
    return Kind.TEXT
