"""A diff shows a few lines of a file, each behind a sign. What is secret is told from the whole file."""

import pytest

from agentguard.snapshots import trees
from agentguard.snapshots.unified import unified
from tests.snapshots.memory_store import MemoryStore

OLD, NEW = "b2xkLXZhbHVlLW9sZC12YWx1ZQ", "bmV3LXZhbHVlLW5ldy12YWx1ZQ"
SECRET = "kind: Secret\nmetadata:\n  name: shop\n  namespace: shop\ntype: Opaque\ndata:\n  dsn: {}\n"
KEY = (
    "key: |\n  -----BEGIN PRIVATE KEY-----\n"
    + f"  {'QUJD' * 8}\n" * 5
    + "  {}\n  -----END PRIVATE KEY-----\n"
)


async def diff_of(before, after):
    async def tree(text):
        files = {"values.yaml": await trees.write(store, text.encode())} if text else {}
        return await trees.build(store, files)

    store = MemoryStore()
    return await unified(store, await tree(before), await tree(after))


@pytest.mark.parametrize("file", [SECRET, KEY, SECRET.replace("\n", "\r\n")], ids=["secret", "key", "crlf"])
@pytest.mark.parametrize("change", ["added", "removed", "rotated", "beside it"])
async def test_no_part_of_a_secret_is_shown(file, change):
    old, new = file.format(OLD), file.format(NEW)
    sides = {
        "added": ("", new),
        "removed": (old, ""),
        "rotated": (old, new),
        "beside it": (old, f"{old}a: 1"),
    }
    diff = await diff_of(*sides[change])
    assert (OLD in diff, NEW in diff, "QUJD" in diff, "[REDACTED:" in diff) == (False, False, False, True)


async def test_a_changed_secret_still_shows_as_a_change_in_its_place():
    diff = await diff_of(SECRET.format(OLD), "# mine\n" + SECRET.format(NEW))
    assert "@@ -1,7 +1,8 @@\n+# mine\n kind: Secret\n" in diff
    assert diff.endswith(" data:\n-  dsn: [REDACTED:secret]\n+  dsn: [REDACTED:secret]\n")


async def test_an_unchanged_line_is_hidden_if_either_side_makes_it_a_secret():
    secret = f"data:\n  dsn: {OLD}\nkind: Secret\n"
    plain = secret.replace("Secret", "ConfigMap")
    assert OLD not in await diff_of(plain, secret) + await diff_of(secret, plain)


async def test_a_file_with_too_many_secrets_is_named_and_not_shown():
    diff = await diff_of("", f"password={OLD}\n" * 10_001)
    assert (diff.startswith("diff --git a/values.yaml"), OLD in diff) == (True, False)
