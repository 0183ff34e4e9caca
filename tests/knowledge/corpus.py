"""A small knowledge base with the usual traps: a stub, a copy, a long runbook, and code beside its manual."""


def runbook(title, meaning, mitigation, diagnosis="Read the logs."):
    parts = {"Meaning": meaning, "Diagnosis": diagnosis, "Mitigation": mitigation}
    return f"# {title}\n" + "".join(f"\n## {heading}\n\n{text}\n" for heading, text in parts.items())


def steps(count):
    return "\n\n".join(
        f"{n}. Compare panel {n} of the dashboard with the same hour of last week." for n in range(count)
    )


GATEWAY = runbook(
    "GatewayUnreachable", "No replica of the gateway answers its health check.", "Restart its pods."
)
CORPUS = {
    "runbooks": {
        "GatewayUnreachable.md": GATEWAY,
        "QueueBacklog.md": runbook(
            "QueueBacklog", "The backlog of the queue grows.", "Add workers.", steps(60)
        ),
        "VolumeInodesLow.md": "# VolumeInodesLow\n\nSee [[Cleaning#Old files]].",
        "cleaning.md": "# Cleaning\n\n## Images\n\nPrune them.\n\n## Old files\n\nDelete the oldest.",
        "rate-limit.md": runbook(
            "Model provider rate limit", "The provider answers HTTP 429 past our quota.", "Run fewer agents."
        ),
        "releases.md": "# Releases\n\n## Roll out\n\nMerge to main.\n\n## Roll back\n\nRun `helm rollback`.",
        "office.md": (
            "# Office\n\n## Printer jams\n\nPaper is stuck.\n\n### Mitigation\n\nOpen the tray.\n\n"
            "## Mail bounces\n\nMail comes back.\n\n### Mitigation\n\nMend the MX record.\n\n"
            f"## Weekly\n\n{steps(90)}"
        ),
        "database.zh.md": "# 数据库连接超时\n\n## 含义\n\n应用无法连接数据库。\n\n## 处理\n\n增大连接池。",
        "certificate.zh.md": "# 证书过期\n\n## 含义\n\n服务的证书已经过期。\n\n## 处理\n\n重新签发证书。",
    },
    "mirror": {"GatewayUnreachable.md": GATEWAY},
    "code": {
        "scheduler.md": "# Scheduler\n\nIt decides which job runs next, and gives each team a fair share.",
        "scheduler.py": (
            '"""The scheduler."""\n\n\nclass Scheduler:\n    """What the scheduler is."""\n\n\n'
            "def next_turn(scheduler):\n    return scheduler.waiting.pop()\n"
        ),
        "tests/test_scheduler.py": "def test_what_the_scheduler_is():\n    assert next_turn(scheduler)\n",
        "app.log": "2026-01-02T03:04:05Z the scheduler started\n",
    },
}
