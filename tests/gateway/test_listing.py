"""Listing the latest runs costs the same however many older ones there are."""

import pytest

from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.ledger.runs import Runs
from agentguard.ledger.scope import EVERYTHING, Scope

RUNS = """
INSERT INTO runs (id, namespace, updated, head_seq, head_hash, summary)
SELECT 'run_' || n, 'team' || n %% 2, now() - n * interval '1 minute', 1, '', '{}'
FROM generate_series(1, 5000) AS n
"""


class Explaining(Database):
    """Notes the most rows that any step of any query has read."""

    most = 0

    async def rows(self, query, parameters=()):
        if query.startswith("SELECT"):
            [row] = await super().rows(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", parameters)
            self.most = max(self.most, most_rows(row["QUERY PLAN"][0]["Plan"]))
        return await super().rows(query, parameters)


def most_rows(step):
    read = (step["Actual Rows"] + step.get("Rows Removed by Filter", 0)) * step["Actual Loops"]
    return max([read, *map(most_rows, step.get("Plans", ()))])


@pytest.mark.parametrize(
    ("scope", "numbers"), [(EVERYTHING, range(1, 31)), (Scope("team1"), range(1, 61, 2))]
)
async def test_a_page_of_runs_is_in_order_and_reads_few_others(database_url, scope, numbers):
    async with Explaining(database_url) as database:
        await migrate(database)
        await database.rows(RUNS)
        await database.rows("ANALYZE runs")
        listed = [run["id"] async for run in Runs(database).latest(30, scope)]

    assert listed == [f"run_{n}" for n in numbers]
    assert database.most < 200
