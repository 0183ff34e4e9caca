"""Postgres refuses root, and initdb a uid with no name. This lends them the uid of `nobody`, with no new
account and no opened folder."""

import os
import pwd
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


_IN_A_USER_NAMESPACE = Identity(
    ("unshare", "--user", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"), os.geteuid()
)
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
    uid = os.geteuid()
    if uid != 0 and _has_a_name(uid):
        return Identity((), uid)
    for identity in (_IN_A_USER_NAMESPACE, _AS_NOBODY):
        if subprocess.run(["env", *identity.wrapper, "true"], capture_output=True).returncode == 0:
            return identity
    who = f"uid {uid}, which has no account" if uid else "root"
    raise NotPermittedError(
        f"Postgres does not run as {who}, and neither `unshare` nor `setpriv` can give it another user here",
        fix="Run AgentGuard as an ordinary user, or name your own server in AGENTGUARD_DATABASE_URL.",
    )


def _has_a_name(uid: int) -> bool:
    try:
        return bool(pwd.getpwuid(uid))
    except KeyError:
        return False
