"""The knowledge base and investigations, through the API of a real stack."""

import json
from contextlib import ExitStack, contextmanager

import pytest

from agentguard.console.feeds import STREAMS_A_PERSON
from agentguard.console.security import MAX_DOCUMENTS_BYTES
from tests.console.failed_runs import SECRET
from tests.console.investigating import ask, furnished, once, upload
from tests.console.support import running_console
from tests.console.test_bad_input import ODD

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module", autouse=True)
def desk(stack, console, tmp_path_factory):
    with furnished(stack, console, tmp_path_factory.mktemp("desk") / "log") as log:
        yield log


def events_in(response):
    event = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            event[name] = value
        elif "data" in event:
            yield event["event"], event.get("id"), json.loads(event["data"])
            event = {}


@contextmanager
def following(console, id_, last=""):
    with console.api.stream(
        "GET", f"/investigations/{id_}/events", headers={"Last-Event-ID": last}
    ) as stream:
        assert stream.status_code == 200, stream.read()
        yield events_in(stream)


def found(console, text):
    return [hit["path"] for hit in console.get("/knowledge/search", q=text)["hits"]]


class TestDocuments:
    def test_an_upload_says_what_became_of_each_file(self, console):
        texts = {
            "a.md": f"\ufeff# Alpaca\r\n\r\nUse {SECRET}\r\n",
            "b.bin": "\0",
            "c.md": " ",
            "../d.md": "x",
        }
        added, *skipped = upload(console, texts)
        assert (added["outcome"], added["redactions"]) == ("added", 1)
        assert [(each["outcome"], bool(each["reason"])) for each in skipped] == [("skipped", True)] * 3
        assert console.get(f"/documents/{added['id']}")["text"].startswith("# Alpaca\n\nUse [REDACTED")
        assert upload(console, texts)[0]["outcome"] == "unchanged"
        assert upload(console, {"a.md": "Other"})[0]["outcome"] == "kept"
        assert upload(console, {"a.md": "Other"}, replace=True)[0]["outcome"] == "updated"

    def test_an_edit_from_an_older_revision_is_a_conflict(self, console):
        path = f"/documents/{upload(console, {'edited.md': 'One'})[0]['id']}"
        assert console.api.put(path, json={"text": "Two", "revision": 1}).json()["revision"] == 2
        assert console.api.put(path, json={"text": "Late", "revision": 1}).status_code == 409
        assert console.api.put(path, json={"text": "Blind", "revision": 0}).status_code == 400
        assert console.get(path)["text"] == "Two"

    def test_a_removed_one_is_not_found_until_it_is_restored(self, console):
        id_ = upload(console, {"wombat.md": "# Wombat\n\nFeed the wombat."})[0]["id"]
        assert console.api.delete(f"/documents/{id_[:14]}").json()["removed"]
        assert "wombat.md" not in found(console, "wombat")
        assert [each["id"] for each in console.get("/documents", state="removed")["items"]] == [id_]
        assert console.get("/knowledge/stats")["removed"] == 1
        assert not console.post(f"/documents/{id_}/restore")["removed"]
        assert found(console, "wombat")[0] == "wombat.md"

    def test_the_list_is_filtered_and_paged(self, console):
        upload(console, {"1.md": "a", "2.md": "b", "3.py": "c = 1"}, source="paged")

        def listed(**wanted):
            page = console.get("/documents", source="paged", **wanted)
            return [each["path"] for each in page["items"]], page["more"]

        assert listed(limit=2) == (["1.md", "2.md"], True)
        assert listed(limit=2, offset=2) == listed(kind="source") == listed(q="3.PY") == (["3.py"], False)

    def test_a_body_has_room_for_the_largest_document_and_its_escapes(self, console):
        (too_large,) = upload(console, {"large.txt": "\n" * (2**20 + 1) + "x"})
        assert too_large["reason"] == "larger than 1 MiB"
        body = b" " * (MAX_DOCUMENTS_BYTES + 1)
        assert console.api.post("/documents", content=body, headers=JSON).status_code == 413


class TestInvestigations:
    def test_events_come_as_they_happen_and_resume_after_the_last(self, console):
        id_ = ask(console, "QueueBacklog is firing", "answer")
        with following(console, id_) as stream:
            last = next(seq for name, seq, data in stream if name == "node" and data["happened"] == "paused")
            once(console, id_, "paused")
            state = console.get(f"/investigations/{id_}/state")["values"]
            assert state["evidence"]["passages"][0]["path"] == "QueueBacklog.md"
            console.post(f"/investigations/{id_}/continue", {})
            live = list(stream)
        with following(console, id_, last) as stream:
            resumed = list(stream)
        nodes = [[(seq, data["node"]) for _, seq, data in heard if seq] for heard in (live, resumed)]
        assert nodes[0] == nodes[1] == [(str(int(last) + n), "answer") for n in (1, 2)]
        answer = live[-1][2]["investigation"]["answer"]
        assert "QueueBacklog.md" in answer["citations"][0]["reference"]

    def test_it_is_started_again_cancelled_listed_and_deleted(self, console):
        id_ = ask(console, "QueueBacklog is firing", "plan")
        path = f"/investigations/{id_}"
        once(console, id_, "paused")
        console.post(f"{path}/restart", {"question": {"text": "CertificateExpiry is firing"}})
        assert once(console, id_, "paused")["round"] == 2
        console.post(f"{path}/cancel", {})
        assert once(console, id_)["phase"] == "cancelled"
        assert console.api.post(f"{path}/continue", json={}).status_code == 409
        (newest,) = console.get("/investigations", limit=1)["items"]
        assert (newest["id"], newest["question"]["text"]) == (id_, "CertificateExpiry is firing")
        assert console.api.delete(path).is_success
        assert {console.api.get(path + end).status_code for end in ("", "/state", "/events")} == {404}

    def test_continuing_does_not_approve_a_held_call(self, console, desk):
        id_ = ask(console, skill="escalate", inputs={"title": "Unapproved"})
        request = once(console, id_, "awaiting_approval")["tool_calls"][-1]["request_id"]
        assert console.get(f"/requests/{request}")["investigation_id"] == id_
        assert console.api.post(f"/investigations/{id_}/continue", json={}).status_code == 409
        assert "Unapproved" not in desk.read_text()

    def test_its_streams_count_towards_a_persons_limit(self, stack, console):
        id_ = ask(console, "QueueBacklog is firing", "route")
        with running_console(stack) as own, ExitStack() as streams:
            for _ in range(STREAMS_A_PERSON):
                streams.enter_context(following(own, id_))
            assert own.api.get(f"/investigations/{id_}/events").status_code == 503

    def test_it_lists_what_the_investigator_has(self, console):
        assert console.get("/workflow")["nodes"][0]["name"] == "route"
        assert "escalate" in [each["name"] for each in console.get("/skills")["items"]]
        effects = {each["name"]: each["effect"] for each in console.get("/tools")["items"]}
        assert (effects["git_diff"], effects["desk.open_ticket"] == "read") == ("read", False)
        assert len(console.get("/memories/stats")["kinds"]) == 4


def test_an_odd_search_is_no_fault_of_ours(console):
    assert not [odd for odd in ODD if console.api.get("/knowledge/search", params={"q": odd}).is_server_error]


@pytest.mark.parametrize("odd", ["\0", "\ud800", "x" * 100_000], ids=["nul", "surrogate", "long"])
def test_an_odd_body_is_no_fault_of_ours(console, odd):
    bodies = [
        *(("/investigations", {"question": {"text": "x", name: odd}}) for name in ("text", "run", "follows")),
        ("/documents", {"source": odd, "files": [{"path": "a.md", "text": "x"}]}),
        ("/documents", {"files": [{"path": odd, "text": odd}]}),
    ]
    for path, body in bodies:
        answer = console.api.post(path, content=json.dumps(body), headers=JSON)
        assert answer.is_client_error or answer.json()["items"][0]["outcome"] == "skipped", answer.text
