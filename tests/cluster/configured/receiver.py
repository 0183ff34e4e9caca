"""The example receiver of notifications, in a pod."""

import os
from base64 import b64encode
from contextlib import contextmanager

from tests.cluster.support import ROOT, serve_from_python

PATH = "/part-that-is-secret"


@contextmanager
def set_up(admin, kubectl):
    name, secret = kubectl.namespace, "whsec_" + b64encode(os.urandom(32)).decode()
    source = (ROOT / "examples/notifications/receiver.py").read_text()
    env = [{"name": "WEBHOOK_SECRET", "value": secret}]
    url = serve_from_python(admin, kubectl, "receiver", 8080, source, env=env) + PATH
    admin("create", "secret", "generic", name, f"--from-literal=url={url}", f"--from-literal=secret={secret}")
    try:
        yield {"notifications": {"existingSecret": name, "format": "json"}}
    finally:
        admin("delete", "secret", name)
