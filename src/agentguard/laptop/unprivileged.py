"""Postgres refuses to run as root. This gives it another uid, with no new account and no opened folder."""

import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from agentguard.errors import NotPermittedError

_NOBODY = 65534


@dataclass(frozen=True)
class Identity:
    wrapper: tuple[str, ...]
    file_owner: int

    def take_over(self, folder: Path) -> None:
        """A home may move between a host and a container. The top goes last: it marks the work as done."""
        if self.wrapper and folder.stat().st_uid != self.file_owner:
            for path in [*folder.rglob("*"), folder]:
                os.chown(path, self.file_owner, self.file_owner, follow_symlinks=False)


_IN_A_USER_NAMESPACE = Identity(("unshare", "--user", "--map-user=1000", "--map-group=1000"), 0)
# A default container refuses user namespaces. There `nobody` keeps one capability, to reach below /root.
_AS_NOBODY = Identity(
    (
        *("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"),
        *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
    ),
    _NOBODY,
)


@cache
def postgres_identity() -> Identity:
    if os.geteuid() != 0:
        return Identity((), os.geteuid())
    for identity in (_IN_A_USER_NAMESPACE, _AS_NOBODY):
        if subprocess.run(["env", *identity.wrapper, "true"], capture_output=True).returncode == 0:
            return identity
    raise NotPermittedError(
        "Postgres does not run as root, and neither `unshare` nor `setpriv` can give it another user here",
        fix="Run AgentGuard as an ordinary user, or name your own server in AGENTGUARD_DATABASE_URL.",
    )
