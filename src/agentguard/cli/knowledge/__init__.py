"""`kb`: the documents that answers come from."""

import click

from agentguard.cli.knowledge import adding, reading, removing


@click.group()
def kb() -> None:
    """Keep the runbooks, code, logs, diffs and reports that `ask` answers from. Secrets in them are redacted.

    A source is a folder that was added. A DOCUMENT is named by its id, by SOURCE/PATH or by its PATH. A
    source or a folder stands for all that is in it.

    \b
    Examples:
      agentguard kb add ./runbooks
      agentguard kb search "etcd has no leader"
      agentguard kb remove runbooks/drafts
    """


for _command in (adding.add, reading.list_, reading.show, reading.search, reading.stats):
    kb.add_command(_command)
for _command in (removing.remove, removing.restore):
    kb.add_command(_command)
