"""The generated pages of docs/reference, a module a page."""

from . import cel, chart_values, cli, metrics, proto, resources

_PAGES = {
    "cli.md": (cli, "the commands' help"),
    "resources.md": (resources, "the models in src/agentguard/resources"),
    "proto.md": (proto, "the comments in proto/"),
    "chart-values.md": (chart_values, "the chart's values.schema.json and values.yaml"),
    "metrics.md": (metrics, "the metrics' own help"),
    "cel.md": (cel, "guard/policy/cel.py and rules.proto"),
}


def pages() -> dict[str, str]:
    return {
        name: f"<!-- Written by `make generate` from {source}. Do not edit. -->\n\n"
        + "\n\n".join(filter(None, module.blocks()))
        + "\n"
        for name, (module, source) in _PAGES.items()
    }
