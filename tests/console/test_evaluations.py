import json

import pytest

from tests.console.sealed_folders import OFFICIAL, copy_into, flatter
from tests.console.support import running_console


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("shelf")


@pytest.fixture(scope="module")
def console(gateway, shelf):
    with running_console(gateway, "--evaluations", OFFICIAL, "--evaluations", shelf) as console:
        yield console


def listed(console, name):
    [found] = [each for each in console.get("/evaluations")["items"] if each["name"] == name]
    return found


def opened(console, name):
    return console.get(f"/evaluations/{listed(console, name)['id']}")


def test_the_official_run_holds_and_its_rebuilt_figures_are_the_stated_ones(console):
    stated, shown = json.loads((OFFICIAL / "metrics.json").read_text()), opened(console, "official")
    figures = {each["name"]: each for each in shown["results"]["figures"]}

    assert shown["seal"]["holds"]
    assert shown["seal"]["digest"] == json.loads((OFFICIAL / "seal.json").read_text())["digest"]
    assert shown["results"]["confusion"] == stated["confusion"]
    assert figures.keys() == stated["metrics"].keys()
    macro = figures["macro_f1"]["figure"]
    assert [macro["low"], macro["high"]] == pytest.approx(stated["metrics"]["macro_f1"]["interval"])
    assert [figures[name]["lower_is_better"] for name in ("root_hit", "false_success")] == [False, True]
    assert sum(shown["provenances"].values()) == stated["assets"]["total"]


def test_an_edit_after_the_first_look_shows_at_the_next(console, shelf):
    folder = copy_into(shelf, "edited")
    assert (listed(console, "edited")["state"], opened(console, "edited")["seal"]["holds"]) == (
        "intact",
        True,
    )

    flatter(folder)

    summary, shown = listed(console, "edited"), opened(console, "edited")
    assert (summary["state"], summary["macro_f1"], shown["seal"]["holds"]) == ("broken", None, False)
    assert {each["file"] for each in shown["seal"]["findings"]} == {"metrics.json"}
    assert shown["results"]["figures"][0]["figure"]["value"] == 1


@pytest.mark.parametrize("name", ["seal.json", "run.json", "predictions.jsonl", "set/manifest.json"])
@pytest.mark.parametrize("content", [None, b"\xff{"])
def test_a_damaged_file_is_a_finding_and_no_failure(console, shelf, name, content):
    folder = copy_into(shelf, f"{name.replace('/', '-')}-{bool(content)}")
    (folder / name).write_bytes(content) if content else (folder / name).unlink()

    assert listed(console, folder.name)["state"] == "broken"
    assert name in {each["file"] for each in opened(console, folder.name)["seal"]["findings"]}


@pytest.mark.parametrize("id_", ["official", "folder_0", "..%2Fofficial", str(OFFICIAL).replace("/", "%2F")])
def test_a_request_cannot_name_a_folder(console, id_):
    assert console.api.get(f"/evaluations/{id_}").status_code in (400, 404)


def test_the_list_is_paged(console, shelf):
    copy_into(shelf, "another")
    page = console.get("/evaluations", limit=1)
    assert (len(page["items"]), page["more"]) == (1, True)
    assert console.get("/evaluations", limit=1, offset=1)["items"] not in ([], page["items"])
