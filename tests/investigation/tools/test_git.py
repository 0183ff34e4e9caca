import os
import subprocess

import pytest

from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError
from tests.investigation.tools.repositories import ISOLATED, Repo, excerpts, said

CART = """
class Cart:
    def total(self, tax):
        return sum(self.prices) * tax

    def clear(self):
        self.prices = []


def checkout(cart):
    return cart.total(1)
"""
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def shop(repo):
    repo.first = repo.commit("Add a cart", {"cart.py": CART, "README.md": "A shop.\n"})
    return repo


def changed_tax(shop):
    return shop.commit(
        "Round totals\n\nCents went missing.", {"cart.py": CART.replace("* tax", "* tax // 1")}
    )


async def test_a_commit_is_told_with_its_message_functions_and_rollback(shop):
    commit = changed_tax(shop)
    seen = await shop.call("git_diff")
    assert said(seen, "commit")[0].endswith('"Round totals". Cents went missing.')
    assert said(seen, "change") == [f"Commit {commit} changes 1 source file (+1 -1 lines)."]
    assert said(seen, "file") == ["cart.py is changed (+1 -1): it changes `Cart.total`."]
    assert "+        return sum(self.prices) * tax // 1" in excerpts(seen, "file")[0]
    assert [each.reference for each in seen.findings if each.topic == "file"] == ["cart.py:3"]
    assert said(seen, "risk") == ["It changes code (cart.py) and no test."]
    assert excerpts(seen, "rollback") == [f"git revert {commit}"]


async def test_the_root_commit_adds_everything_and_has_no_rollback(shop):
    seen = await shop.call("git_diff", revision=shop.first[:7])
    assert said(seen, "file")[0] == "cart.py is new (10 lines), with `Cart` and `checkout`."
    assert "the repository's first" in said(seen, "change")[0]
    assert not said(seen, "rollback")


def merged(shop):
    shop.git("switch", "--create", "coupons")
    shop.commit("Add coupons", {"coupons.py": "def redeem(code):\n    return 0\n"})
    shop.git("switch", "main")
    changed_tax(shop)
    shop.git("merge", "--no-ff", "coupons", "--message", "Merge coupons")


@pytest.mark.parametrize("dots", ["..", "..."])
async def test_a_range_leaves_out_what_the_other_branch_did_since(shop, dots):
    merged(shop)
    seen = await shop.call("git_diff", revision=f"main~1{dots}coupons")
    assert seen.values["paths"] == ["coupons.py"]
    assert "of 1 commit," in said(seen, "change")[0]


@pytest.mark.parametrize(
    ("revision", "paths", "before"),
    [
        ("HEAD", ["coupons.py"], "HEAD~1"),
        ("HEAD~2..HEAD", ["cart.py", "coupons.py"], "HEAD~2"),
    ],
)
async def test_the_rollback_of_a_merge_works(shop, revision, paths, before):
    merged(shop)
    wanted = shop.git("rev-parse", f"{before}^{{tree}}")
    seen = await shop.call("git_diff", revision=revision)
    assert sorted(seen.values["paths"]) == paths
    shop.git(*excerpts(seen, "rollback")[0].split()[1:])
    assert shop.git("write-tree") == wanted


async def test_renames_binaries_links_and_line_endings(shop):
    (shop.folder / "latest").symlink_to("README.md")
    files = {"cart.py": None, "basket.py": CART, "logo.dat": b"\0\1\2", "README.md": b"A shop.\r\n"}
    shop.commit("Move things", files | {"big.sql": b"x" * (2**20 + 1)})
    assert set(said(await shop.call("git_diff"), "file")) == {
        "basket.py is renamed from cart.py, with the same text.",
        "logo.dat is new. It is binary, so its contents are not shown.",
        "big.sql is new. It is over 1 MiB, so its contents are not shown.",
        "latest is new. It is a symbolic link, so its contents are not shown.",
        "README.md differs only in its line endings.",
    }


async def test_names_and_text_in_any_encoding(shop):
    shop.commit("修复", {"说明.md": "你好\n", os.fsdecode(b"caf\xe9.txt"): b"caf\xe9\x1b[2J\n"})
    seen = await shop.call("git_diff")
    assert sorted(seen.values["paths"]) == ["caf\\xe9.txt", "说明.md"]
    assert "\x1b" not in "".join(excerpts(seen, "file"))


async def test_uncommitted_work_is_staged_unstaged_and_new_but_not_ignored(shop):
    shop.commit("Ignore", {".gitignore": "*.log\n"})
    assert said(await shop.call("git_diff", revision="uncommitted"), "change") == [
        "There is no uncommitted work."
    ]
    shop.write({"staged.py": "A = 1\n", "README.md": None})
    shop.git("add", "staged.py")
    shop.write({"cart.py": CART.replace("[]", "()"), "new/loose.py": "B = 1\n", "debug.log": "noise\n"})
    index = (shop.folder / ".git/index").read_bytes()
    seen = await shop.call("git_diff", revision="uncommitted")
    assert sorted(seen.values["paths"]) == ["README.md", "cart.py", "new/loose.py", "staged.py"]
    assert "Cart.clear" in seen.values["functions"]
    assert (shop.folder / ".git/index").read_bytes() == index


async def test_a_repository_with_no_commit(repo):
    repo.write({"a.py": "A = 1\n"})
    assert (await repo.call("git_diff", revision="uncommitted")).values["paths"] == ["a.py"]
    with pytest.raises(NotFoundError, match="no commit yet"):
        await repo.call("git_log")


async def test_risks(shop):
    narrowed = CART.replace("self, tax", "self, tax, region").replace("def checkout", "def pay")
    widened = narrowed.replace("clear(self)", "clear(self, keep=False)")
    shop.commit(
        "Regions", {"cart.py": widened, "db/migrations/2.sql": "ALTER\n", "tests/test_cart.py": "A = 1\n"}
    )
    migration, removed, resigned = said(await shop.call("git_diff"), "risk")
    assert "db/migrations/2.sql" in migration
    assert "no longer has `checkout`" in removed
    assert "now takes (self, tax, region), and took (self, tax)" in resigned


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.go", "package a\n\nfunc (c *Cart) Total() int {\n\treturn 1\n}\n\nfunc B() {\n}\n", "Cart.Total"),
        ("a.go", "package a\n\nconst (\n\tLow = 0\n\tHigh = 1\n)\n", "High"),
        ("a.ts", "export class Cart {\n  total(): number {\n    return 1;\n  }\n}\n", "Cart.total"),
        ("a.js", "const a = 0;\nexport const total = (\n  x,\n) => {\n  return 1;\n};\n", "total"),
        ("a.py", "\ufeff@cache(1)\r\nasync def total():\r\n    pass\r\n", "total"),
    ],
)
async def test_changed_functions_are_named(repo, path, text, name):
    repo.commit("Add", {path: text.encode()})
    repo.commit("Change", {path: text.replace("1", "2").encode()})
    assert (await repo.call("git_diff")).values["functions"] == [name]


async def test_secrets_are_never_shown(shop):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 9 + "{}\n" + "AAAA\n" * 9
    key += "-----END PRIVATE KEY-----\n"
    shop.commit("Add", {".env": "COLOUR=hunterblue\n", "notes.txt": key.format("FirstSecretLine")})
    files = {".env": "COLOUR=huntergreen\n", "notes.txt": key.format("OtherSecretLine")}
    shop.commit(f"Use {TOKEN}", files | {"api.py": f'KEY = "{TOKEN}"\n'})
    seen = [await shop.call(tool) for tool in ("git_diff", "git_log", "git_blame")]
    seen.append(await shop.call("git_blame", paths=["."]))
    text = "".join(each.model_dump_json() for each in seen)
    assert not [each for each in ("hunter", "SecretLine", TOKEN[4:20]) if each in text]
    assert any("api.py adds what looks like a secret" in each for each in said(seen[0], "risk"))


async def test_a_secret_file_stays_hidden_under_a_new_name(shop):
    text = "".join(f"COLOUR{number}=hunterblue\n" for number in range(20))
    shop.commit("Add", {".env": text})
    shop.commit("Move", {".env": None, "colours.txt": text + "MORE=1\n"})
    assert "hunter" not in (await shop.call("git_diff")).model_dump_json()


async def test_nothing_in_the_config_is_run(shop, tmp_path):
    touch = f"touch {tmp_path / 'ran'}"
    shop.commit("Attributes", {".gitattributes": "* diff=x filter=x\n"})
    for name in ("diff.x.textconv", "diff.external", "filter.x.clean", "filter.x.smudge", "core.fsmonitor"):
        shop.git("config", name, touch)
    shop.write({"cart.py": CART.replace("[]", "()")})
    for tool in ("git_diff", "git_log", "git_blame", "find_tests"):
        assert (await shop.call(tool, revision="uncommitted")).findings
    assert not (tmp_path / "ran").exists()
    subprocess.run(["git", "status"], cwd=shop.folder, env=ISOLATED, capture_output=True)  # noqa: ASYNC221
    assert (tmp_path / "ran").exists()


async def test_nothing_outside_the_repository_is_read(shop, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.py").write_text("OUTSIDE_TEXT = 1\n")
    shop.commit("Add", {"lib/a.py": "A = 1\n", "b.py": "B = 1\n"})
    shop.write({"lib/a.py": None, "b.py": None})
    (shop.folder / "lib").rmdir()
    (shop.folder / "lib").symlink_to(outside)
    (shop.folder / "b.py").symlink_to(outside / "a.py")
    assert "OUTSIDE_TEXT" not in (await shop.call("git_diff", revision="uncommitted")).model_dump_json()
    for path in ("../outside/a.py", str(outside / "a.py")):
        for tool in ("git_blame", "git_log", "find_importers"):
            with pytest.raises(InvalidInputError, match="outside the repository"):
                await shop.call(tool, paths=[path])
    for elsewhere in (outside, tmp_path):
        shop.git("config", "core.worktree", elsewhere)
        with pytest.raises(NotPermittedError, match="elsewhere"):
            await shop.call("git_diff", revision="uncommitted")


async def test_a_shallow_clone_says_what_it_lacks(shop, tmp_path):
    changed_tax(shop)
    shop.commit("Explain", {"README.md": "A small shop.\n"})
    shop.git("clone", "--depth=2", f"file://{shop.folder}", tmp_path / "shallow")
    clone = Repo(tmp_path / "shallow")
    assert (await clone.call("git_diff")).values["paths"] == ["README.md"]
    for revision in ("HEAD~1", "HEAD~2", shop.first):
        with pytest.raises(NotFoundError, match="--unshallow"):
            await clone.call("git_diff", revision=revision)
    assert "shallow clone's history ends" in said(await clone.call("git_log"), "limit")[0]
    assert "or earlier" in said(await clone.call("git_blame", paths=["cart.py"]), "blame")[0]


async def test_bare_clones_and_linked_worktrees(shop, tmp_path):
    shop.git("clone", "--bare", shop.folder, tmp_path / "bare.git")
    shop.git("worktree", "add", "--detach", tmp_path / "linked")
    bare, linked = Repo(tmp_path / "bare.git"), Repo(tmp_path / "linked")
    assert (await bare.call("git_blame", paths=["cart.py"])).values["commits"] == [shop.first]
    with pytest.raises(InvalidInputError, match="bare"):
        await bare.call("git_diff", revision="uncommitted")
    linked.write({"a.py": "A = 1\n"})
    assert (await linked.call("git_diff", revision="uncommitted")).values["paths"] == ["a.py"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
async def test_a_repository_of_another_user(shop):
    for path in (shop.folder, *shop.folder.rglob("*")):
        os.lchown(path, 54321, 54321)
    assert (await shop.call("git_log")).values["commits"] == [shop.first]


@pytest.mark.parametrize("revision", ["nope", "HEAD~9", "HEAD:cart.py", "--all", "a\0b", "HEAD..nope", "@{"])
async def test_a_bad_revision_is_named(shop, revision):
    with pytest.raises(NotFoundError, match="has no commit"):
        await shop.call("git_diff", revision=revision)


async def test_a_log_follows_a_rename_and_skips_other_files(shop):
    tax = changed_tax(shop)
    shop.commit("Explain", {"README.md": "More.\n"})
    shop.git("mv", "cart.py", "basket.py")
    moved = shop.commit("Rename", {})
    assert (await shop.call("git_log", paths=["basket.py"])).values["commits"] == [moved, tax, shop.first]
    assert (await shop.call("git_log", paths=["cart.py"], limit=2)).values["commits"] == [moved, tax]
    assert len((await shop.call("git_log", revision=f"{tax}..HEAD")).values["commits"]) == 2


async def test_blame_of_lines_and_of_what_a_commit_replaced(shop):
    tax = changed_tax(shop)
    seen = await shop.call("git_blame", paths=["cart.py"], first_line=2, last_line=5)
    assert [each.partition(" by ")[0] for each in said(seen, "blame")] == [
        f"Lines 2 and 4-5 of cart.py come from commit {shop.first}",
        f"Line 3 of cart.py comes from commit {tax}",
    ]
    assert (await shop.call("git_blame")).values["commits"] == [shop.first]
    with pytest.raises(InvalidInputError, match="has 10 lines"):
        await shop.call("git_blame", paths=["cart.py"], first_line=11)


async def test_a_huge_commit_stays_small_and_says_so(shop):
    shop.commit("Vendor", {f"lib/m{number}.py": f"A{number} = 1\n" * 200 for number in range(400)})
    seen = await shop.call("git_diff")
    assert len(seen.model_dump_json()) < 64_000
    assert said(seen, "limit") == ["Of the 400 changed files, 30 are described, and the first 300 were read."]
