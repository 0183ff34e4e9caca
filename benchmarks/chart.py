"""Draws the last figures against their targets, for the benchmarks page. matplotlib is installed apart."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.figures import TARGETS, measured

ROOT = Path(__file__).parents[1]
MET, MISSED, INK, FAINT = "#1a7f5a", "#c2410c", "#1f2328", "#656d76"


def draw(out):
    from matplotlib import pyplot

    fonts = {"font.size": 9.5, "svg.fonttype": "none", "font.sans-serif": ["Arial", "DejaVu Sans"]}
    pyplot.rcParams.update(fonts | {"svg.hashsalt": "agentguard", "text.color": INK})
    figures = measured()
    rows = [(target, figures[name]) for name, target in TARGETS.items() if name in figures]
    figure, axes = pyplot.subplots(figsize=(9, 0.7 + 0.32 * len(rows)))
    figure.subplots_adjust(left=0.37, right=0.69, top=0.99, bottom=0.5 / figure.get_figheight())
    for place, (target, value) in enumerate(rows):
        margin = target.margin(value)
        colour = MET if margin >= 1 else MISSED
        axes.plot([1, margin], [place, place], color=colour, linewidth=2, marker="o", markevery=[1])
        beside = {"transform": axes.get_yaxis_transform(), "va": "center"}
        axes.text(-0.02, place, target.label, ha="right", **beside)
        axes.text(1.24, place, target.spelled(value), ha="right", color=colour, weight="bold", **beside)
        axes.text(1.28, place, target.bound + ("" if margin >= 1 else ": missed"), color=FAINT, **beside)
    axes.axvline(1, color=FAINT, linewidth=0.8, zorder=0)
    axes.set(xscale="log", yticks=[], ylim=(len(rows) - 0.4, -0.6))
    ticks = {0.25: "4x worse", 1: "target", 4: "4x better", 16: "16x"}
    axes.set_xticks(list(ticks), ticks.values())
    axes.minorticks_off()
    axes.tick_params(colors=FAINT)
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)
    figure.savefig(out, metadata={"Date": None}, facecolor="white")


def main():
    from benchmarks.apart import python_with  # which matplotlib's venv cannot import

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "docs/images/speed.svg")
    out = parser.parse_args().out.resolve()
    program = "import sys; from benchmarks.chart import draw; draw(sys.argv[1])"
    subprocess.run([python_with("matplotlib"), "-c", program, out], cwd=ROOT, check=True)
    print(f"Drew {out}", file=sys.stderr)


if __name__ == "__main__":
    main()
