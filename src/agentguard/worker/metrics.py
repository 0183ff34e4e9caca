"""The worker's metrics. The gateway reports what waits, since that matters most when no worker runs."""

from prometheus_client import Counter, Histogram

OUTCOMES = ("done", "refused", "postponed", "crashed", "given_up")

JOBS = Counter(
    "agentguard_jobs",
    "Attempts at a job: `done`, `refused` (an error), `postponed` (the database failed), `crashed` or "
    "`given_up`.",
    ["kind", "outcome"],
)
JOB_SECONDS = Histogram(
    "agentguard_job_seconds",
    "Time that an attempt at a job took.",
    ["kind"],
    buckets=(0.05, 0.25, 1, 2.5, 10, 30, 120, 600, 1800),
)


def expect(kind: str) -> None:
    """`increase()` cannot see the first event of a series that is born with it."""
    JOB_SECONDS.labels(kind)
    for outcome in OUTCOMES:
        JOBS.labels(kind, outcome)
