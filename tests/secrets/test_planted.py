"""Secrets go in by every door of one real stack. Then all that it keeps or sends is searched for them."""

import base64
import json
from pathlib import Path

import psycopg
import pytest
from click.testing import CliRunner
from psycopg import sql

from agentguard.cli.main import main
from agentguard.client import Client
from agentguard.client.people import People
from agentguard.laptop.parts import private_postgres
from agentguard.operator.notifications import Notice
from agentguard.operator.notifications.slack import as_slack_message
from tests.eventually import eventually
from tests.llm.endpoint import endpoint, says
from tests.secrets.doors import DOORS
from tests.secrets.planting import CONTROL, Planter
from tests.telemetry.collector import Collector

# Exact by design, as docs/concepts/ledger.md says: the fields, and the only tables that may hold them.
EXACT = {"applied ": {"resources", "policy_revisions"}, "snapshot ": {"snapshot_objects"}}
TABLES_OF_TEXT = (
    *(
        "events",
        "runs",
        "saved_states",
        "requests",
        "diagnoses",
        "cases",
        "documents",
        "trace_pieces",
        "plans",
    ),
    *("casework_entries", "knowledge_chunks", "investigations", "checkpoint_blobs", "memories"),
)
OUTPUTS = (
    *("write-ahead log", "logs", "telemetry files", "exported spans", "model requests", "notifications"),
    *("traces", "reports", "case graphs", "cases", "training data", "bisect", "diff", "plan"),
)


class Site:
    def __init__(self, stack):
        self.stack, self.printed = stack, {}
        self.client, self.people = Client(stack.home.agent_address), People(stack.home, timeout=240)

    def open(self, **options):
        return self.client.open_run(**{"cwd": "/workspace", "home": "/home/user", **options})

    def folder(self, name):
        (folder := Path(self.stack.env["HOME"], name)).mkdir(exist_ok=True)
        return folder

    def cli(self, *arguments):
        own = {name: self.stack.env[name] for name in ("AGENTGUARD_HOME", "HOME")}
        done = CliRunner().invoke(main, list(map(str, arguments)), None, own, False)
        assert done.stdout, done.output
        return done.stdout

    def rows(self, query):
        url = private_postgres(self.stack.home).url()
        with psycopg.connect(
            url, options="-c search_path=agentguard", row_factory=psycopg.rows.dict_row
        ) as connection:
            return connection.execute(query).fetchall()

    def tables(self):
        """As text, which undoes Postgres's compression, and spells bytes in hex."""
        for table in self.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'agentguard'"):
            query = sql.SQL("SELECT each::text FROM {} AS each").format(sql.Identifier(table["tablename"]))
            yield table["tablename"], "\n".join(row["each"] for row in self.rows(query))

    def exports(self):
        runs, cases = (
            [run.id for run in self.people.runs()],
            [case.id for case in self.people.list_casework()],
        )
        reports = self.folder("reports")
        for name in runs:
            self.cli("report", name, "--out", reports / f"{name}.html")
        self.cli("export", "training", "--include-unverified", "--out", self.folder("training"))
        return {
            "traces": "".join(self.cli("runs", "export", run) for run in runs),
            "reports": _files(reports),
            "case graphs": "".join(
                self.cli("case", "export", case, "--format", form)
                for case in cases
                for form in ("json", "mermaid")
            ),
            "cases": self.cli("cases", "export"),
            "training data": _files(self.folder("training")),
        }

    def notifications(self):
        """A laptop sends none, so they are made from its rows as the operator makes them."""
        holds = self.rows("SELECT requests.*, namespace FROM requests JOIN runs ON runs.id = run_id")
        holds = [json.loads(row["held"]) | row for row in holds]
        notices = [Notice.waiting(hold, run="run") for hold in holds if hold.get("rules")]
        notices += [
            Notice.plan_waiting(self.people.plan(hold["plan_id"]), hold)
            for hold in holds
            if "plan_id" in hold
        ]
        return "".join(
            each.body() + json.dumps(as_slack_message(json.loads(each.body()))) for each in notices
        )


def _files(folder):
    return b"\n".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def found(temporary_stack):
    """By place: the fields whose secrets are there, and the control."""
    plant = Planter()
    with Collector() as collector, endpoint(says({})) as model, temporary_stack() as stack:
        settings = {"AGENTGUARD_MODEL_URL": model.url, "AGENTGUARD_MODEL_NAME": "scripted"}
        site = Site(stack.up(env=collector.settings | settings | {"AGENTGUARD_TELEMETRY_DIR": "~/telemetry"}))
        with site.client, site.people:
            for door in DOORS:
                door(site, plant)
            eventually(lambda: not site.rows("SELECT FROM jobs WHERE state IN ('waiting', 'running')"), 240)
            places = (
                dict(site.tables()) | site.exports() | site.printed | {"notifications": site.notifications()}
            )
        stack.down()
        places |= {
            "logs": _files(stack.home.logs) + (site.folder("proxied") / "proxy.log").read_bytes(),
            "telemetry files": _files(site.folder("telemetry")),
            "exported spans": b"".join(each.SerializeToString() for each in collector.requests),
            "model requests": b"".join(each["body"] for each in model.requests),
        }
        written = _files(
            stack.home.postgres_data / "pg_wal"
        )  # also rows that are gone, such as a job's request
    found = {place: plant.found_in(data) for place, data in places.items()}
    return found | {"write-ahead log": plant.found_in(written.rstrip(b"\0"), decoding=False)}


def _is_exact(field, place):
    return any(
        field.startswith(start) and place in {*tables, "write-ahead log"} for start, tables in EXACT.items()
    )


def test_no_secret_is_kept_or_sent(found):
    leaks = [
        f"{place}: {field}"
        for place, fields in found.items()
        for field in sorted(fields - {CONTROL})
        if not _is_exact(field, place)
    ]
    assert not leaks, "\n".join(leaks)


def test_the_search_finds_what_is_not_redacted_in_each_place(found):
    assert [place for place in (*TABLES_OF_TEXT, *OUTPUTS) if CONTROL not in found[place]] == []
    assert any(field.startswith("applied ") for field in found["resources"])


@pytest.mark.parametrize("padding", [b"", b"a", b"ab"])
@pytest.mark.parametrize("encode", [bytes.hex, base64.b64encode, bytes.lower, lambda data: data[:-12]])
def test_the_search_sees_through_encodings_and_cuts(encode, padding):
    plant = Planter()
    assert plant.found_in(encode(padding + plant.word("field").encode())) == {"field as ghp_@"}
