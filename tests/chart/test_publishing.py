"""What `make images push` asks of its engine. The cluster tests build the images for real."""

import os
import subprocess

import pytest

from tests.chart.support import ROOT, pods, render


def make(*args):
    command = ["make", "--no-print-directory", "--assume-old=pages", "ENGINE=echo", *args]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


@pytest.mark.parametrize("tag", ["", "v7"])
def test_it_builds_and_pushes_every_image_that_the_chart_asks_for(tag):
    objects = render(image={"registry": "example.com/team", "tag": tag})
    wanted = {pod["containers"][0]["image"] for pod in pods(objects).values()}
    output = make("images", "push", "REGISTRY=example.com/team", f"TAG={tag}").stdout
    commands = [line.split() for line in output.splitlines()]
    assert {words[words.index("--tag") + 1] for words in commands if words[0] == "build"} == wanted
    assert {words[1] for words in commands if words[0] == "push"} == wanted


@pytest.mark.parametrize(
    ("args", "fix"),
    [
        (["push"], "make images push REGISTRY="),
        (["push", "REGISTRY=https://example.com"], "Leave out https://"),
        (["images", "IMAGES=sidecar"], "IMAGES takes"),
        (["images", "ENGINE=no-such-engine"], "none is installed: no-such-engine"),
    ],
)
def test_a_mistake_is_told_with_its_fix(args, fix):
    done = make(*args)
    assert done.returncode != 0
    assert fix in done.stderr
