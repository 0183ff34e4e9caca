"""What a file is for, as far as its path tells."""

import re

_TEST = re.compile(
    r"(^|/)(test_[^/]*\.py|tests\.py|[^/]*_test\.(py|go)|[^/]*\.(test|spec)\.[cm]?[jt]sx?"
    r"|__tests__/.*\.[cm]?[jt]sx?)$"
)
_FOR_TESTS = re.compile(r"(^|/)(tests?|__tests__|testdata|e2e)/|(^|/)conftest\.py$")
_PROSE = re.compile(
    r"\.(md|rst|adoc|txt|png|jpe?g|gif|svg)$|(^|/)(LICENSE|NOTICE|CODEOWNERS)$", re.IGNORECASE
)
_CODE = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|exs?|lua)$"
)
_SENSITIVE = {
    "migration": r"(^|/)(migrations?|migrate|alembic)/",
    "dependencies": r"(^|/)(requirements[^/]*\.txt|requirements/[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)"
    r"|package(-lock)?\.json|go\.(mod|sum)|Cargo\.toml|Gemfile|pom\.xml|pnpm-lock\.yaml|[^/]*\.lock)$",
    "contract": r"\.(proto|graphql|avsc)$|(^|/)(crds?/|(openapi|swagger)[^/]*\.(json|ya?ml)$)",
    "pipeline": r"^(\.github/workflows/|\.gitlab-ci\.yml|\.circleci/|\.ci/|Jenkinsfile)",
    "deployment": r"(^|/)(Dockerfile[^/]*|(docker-)?compose\.ya?ml|[^/]*\.tf"
    r"|(charts?|helm|k8s|manifests|deploy|kustomize)/.*\.(ya?ml|tpl|json))$",
}


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def serves_tests(path: str) -> bool:
    return is_test(path) or bool(_FOR_TESTS.search(path))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path)) and not sensitivity(path)


def sensitivity(path: str) -> str:
    found = (kind for kind, pattern in _SENSITIVE.items() if re.search(pattern, path))
    return "" if serves_tests(path) else next(found, "")


def standing(path: str) -> int:
    """The order in which a reviewer wants files: the product, its settings, its tests, then prose."""
    return 3 if is_prose(path) else 2 if serves_tests(path) else 0 if is_code(path) else 1
