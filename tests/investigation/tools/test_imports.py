import subprocess
import sys

import pytest

from agentguard.errors import InvalidInputError, NotFoundError
from tests.investigation.tools.repositories import excerpts, said

PRICES = (
    "def _round(x):\n    return x\n\n\ndef price(x):\n    return _round(x)\n\n\ndef label():\n    return ''\n"
)
SHOP = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['src']\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": PRICES,
    "src/shop/cart.py": "from .prices import price as cost\n\n\ndef total():\n    return cost(1)\n",
    "src/shop/banner.py": "from shop import prices\n\n\ndef show():\n    return prices.label()\n",
    "src/shop/web/__init__.py": "from ..cart import total\n",
    "src/shop/web/health.py": "OK = 1\n",
    "src/shop/alone.py": '"""\nimport shop.prices\n"""\n',
    "tests/test_a_banner.py": "from shop.banner import show\n",
    "tests/test_b_label.py": "from shop.prices import label\n",
    "tests/test_c_web.py": "from shop.web import total\n\n\ndef test_total():\n    assert total() == 1\n",
    "tests/test_d_cost.py": "import shop.prices\ndef test_cost():\n    assert shop.prices.price(1) == 1\n",
    "tests/test_e_nothing.py": "import json\n",
}


@pytest.fixture
def shop(repo):
    repo.commit("Add a shop", SHOP)
    repo.commit("Round", {"src/shop/prices.py": PRICES.replace("return x", "return int(x)")})
    return repo


async def test_importers_that_use_the_change_come_first(shop):
    seen = await shop.call("find_importers")
    assert said(seen, "importer") == [
        "src/shop/cart.py imports src/shop/prices.py, and uses `price`, which the change may affect.",
        "src/shop/banner.py imports src/shop/prices.py, and names nothing that changed.",
    ]
    assert said(seen, "indirect_importer")[0] == (
        "src/shop/web/__init__.py depends on `price` in src/shop/prices.py through src/shop/cart.py."
    )
    assert "src/shop/web/health.py" in seen.values["reached"]
    assert "src/shop/alone.py" not in seen.values["reached"]


async def test_tests_are_ranked_by_what_they_use_and_their_command_runs(shop):
    seen = await shop.call("find_tests")
    assert [each[11] for each in seen.values["tests"]] == ["d", "b", "c", "a"]
    [command] = excerpts(seen, "command")
    done = subprocess.run([sys.executable, *command.split()[1:]], cwd=shop.folder, capture_output=True)  # noqa: ASYNC221
    assert b"2 passed" in done.stdout


async def test_it_reads_the_revision_and_not_the_working_tree(shop):
    shop.commit("Add", {"src/shop/later.py": "import shop.prices\n"})
    shop.write({"src/shop/loose.py": "import shop.prices\n", "src/shop/prices.py": PRICES})
    added = {"src/shop/later.py", "src/shop/loose.py"}
    assert not added & {*(await shop.call("find_importers", revision="HEAD~1")).values["importers"]}
    assert added < {
        *(await shop.call("find_importers", revision="uncommitted", paths=["prices"])).values["importers"]
    }


async def test_imports_of_what_is_gone_come_first(shop):
    shop.commit(
        "Drop", {"src/shop/prices.py": PRICES.replace("def label", "def tag"), "src/shop/banner.py": None}
    )
    assert set(said(await shop.call("find_importers"), "importer")[:2]) == {
        "tests/test_a_banner.py still imports src/shop/banner.py, which is deleted.",
        "tests/test_b_label.py still imports `label`, which src/shop/prices.py no longer has.",
    }


@pytest.mark.parametrize("name", ["shop.prices", "prices.py", "./src/shop/prices.py", "prices"])
async def test_a_module_is_named_in_any_usual_way(shop, name):
    assert (await shop.call("find_importers", paths=[name])).values["paths"] == ["src/shop/prices.py"]


async def test_a_name_that_fits_none_or_several(shop):
    with pytest.raises(NotFoundError, match=r"no shop\.taxes"):
        await shop.call("find_tests", paths=["shop.taxes"])
    with pytest.raises(InvalidInputError, match="could be"):
        await shop.call("find_tests", paths=["__init__.py"])


async def test_a_fixture_carries_a_change_to_its_tests(repo):
    conftest = "from app import start\n\n\n@fixture\ndef server():\n    return start()\n"
    files = {"t/conftest.py": conftest, "t/test_a.py": "A = 1\n", "t/test_b.py": "def test(server): ...\n"}
    repo.commit(
        "Add", files | {"app.py": "def start(): ...\n", "other/test_c.py": "", "lonely.py": "A = 1\n"}
    )
    seen = await repo.call("find_tests", paths=["app.py", "lonely.py"])
    assert seen.values["tests"] == ["t/test_b.py", "t/test_a.py"]
    assert seen.values["untested"] == ["lonely.py"]


@pytest.mark.parametrize(
    ("files", "how"),
    [
        (
            {"a/user.py": "X = 1\n\ndef f():\n    try:\n        pass\n    except E:\n        import a.x\n"},
            "imports",
        ),
        ({"a/user.py": b"\xef\xbb\xbffrom . import (\r\n    x,\r\n)\r\n"}, "imports"),
        ({"a/user.py": 'import a.x\n"""\nimport\ndef f():\n"""\n'}, "imports"),
        ({"a/user.py": "if TYPE_CHECKING:\n    from a.x import T\n"}, "for its types only"),
        ({"a/user.py": 'HANDLER = "a.x:run"\n'}, "in a string"),
        ({"a/user.py": "import x\n"}, "imports"),
    ],
)
async def test_ways_to_depend_on_a_python_module(repo, files, how):
    repo.commit("Add", files | {"a/x.py": ""})
    [says] = said(await repo.call("find_importers", paths=["a/x.py"]), "importer")
    assert how in says


async def test_modules_of_one_name_are_kept_apart(repo):
    for service in ("one", "two"):
        repo.write({f"{service}/{name}": "" for name in ("pyproject.toml", "app/__init__.py", "app/db.py")})
        repo.write({f"{service}/app/json.py": "", f"{service}/app/main.py": "import json\nimport app.db\n"})
    repo.commit("Add", {})
    assert (await repo.call("find_importers", paths=["two/app/db.py"])).values["reached"] == [
        "two/app/main.py"
    ]
    assert (await repo.call("find_importers", paths=["two/app/json.py"])).values["reached"] == []


async def test_a_data_file_reaches_the_code_that_names_it(shop):
    shop.commit("Add", {"src/shop/rates.yaml": "a: 1\n", "src/shop/rates.py": 'FILE = HERE / "rates.yaml"\n'})
    shop.commit("Raise", {"src/shop/rates.yaml": "a: 2\n"})
    assert (await shop.call("find_importers")).values["importers"] == ["src/shop/rates.py"]


async def test_what_was_not_analysed_is_said(shop):
    shop.commit("Add", {"old.py": "print 'a'\nimport shop\n", "plugins.py": "import_module(name)\n"})
    shop.commit("Mixed", {"Main.java": "class A {}\n", "app.ini": "a=1\n", "src/shop/prices.py": PRICES})
    limits = " ".join(said(await shop.call("find_tests"), "limit"))
    for words in (".java files are not analysed", "No code names app.ini", "old.py could not", "plugins.py"):
        assert words in limits


async def test_typescript(repo):
    repo.commit(
        "Add",
        {
            "web/package.json": '{"devDependencies": {"vitest": "3"}}',
            "web/tsconfig.json": '{"extends": "./base"}',
            "web/base.json": '{ // aliases\n "compilerOptions": {"paths": {"@/*": ["./src/*"],},}}',
            "kit/package.json": '{"name": "@shop/kit", "main": "dist/index.js"}',
            "kit/src/index.ts": 'export * from "./money.js";\n',
            "kit/src/money.ts": "export function cents() {}\nexport type Money = number;\n",
            "web/src/cart.ts": 'import {\n  cents as c, // why\n} from "@shop/kit";\nexport const sum = c;\n',
            "web/src/lazy.js": 'const a = require("./cart"), b = import("./gone");\n',
            "web/src/quoted.ts": '// import "./cart"\nconst a = `import "./cart"`; /* require("./cart") */\n',
            "web/src/page.test.tsx": 'import { sum } from "@/cart";\n',
        },
    )
    seen = await repo.call("find_importers", paths=["money.ts"])
    assert seen.values["reached"] == ["kit/src/index.ts", "web/src/cart.ts", "web/src/lazy.js"]
    assert "`./gone`" in said(seen, "limit")[0]
    seen = await repo.call("find_tests", paths=["money.ts"])
    assert said(seen, "test")[0].startswith(
        "web/src/page.test.tsx reaches `Money` and `cents` in kit/src/money.ts"
    )
    assert seen.values["commands"] == ["(cd ./web && npx vitest run src/page.test.tsx)"]


async def test_go(repo):
    api = 'package api\n\nimport (\n\t// "example.com/shop/tax"\n\t"example.com/shop/cart"\n)\n'
    api += "\nvar A = cart.Total\n"
    repo.commit(
        "Add",
        {
            "go.mod": "module example.com/shop\n",
            "cart/cart.go": "package cart\n\nfunc Total() int {\n\treturn sum()\n}\n",
            "cart/sum.go": "package cart\n\nfunc sum() int {\n\treturn 1\n}\n",
            "tax/tax.go": "package tax\n",
            "api/api.go": api,
            "api/api_test.go": "package api\n",
            "cart/cart_test.go": "package cart\n\nvar b = Total\n",
        },
    )
    assert (await repo.call("find_importers", paths=["sum.go"])).values["reached"] == [
        "cart/cart.go",
        "api/api.go",
    ]
    assert (await repo.call("find_importers", paths=["tax"])).values["reached"] == []
    assert (await repo.call("find_tests", paths=["sum.go"])).values["commands"] == ["go test ./cart ./api"]


async def test_a_hostile_name_stays_one_word_of_the_command(repo):
    repo.commit("Add", {"app.py": "", "tests/test_a b;$(c).py": "import app\n"})
    seen = await repo.call("find_tests", paths=["app.py"])
    assert seen.values["commands"] == ["python -m pytest 'tests/test_a b;$(c).py'"]


async def test_tests_that_import_nothing_are_offered_by_their_names(repo):
    tests = ["tests/worker/test_jobs.py", "tests/worker/test_faults.py"]
    repo.commit("Add", dict.fromkeys(["app/worker/jobs.py", "tests/web/test_pages.py", *tests], ""))
    seen = await repo.call("find_tests", paths=["app"])
    assert seen.values["tests"] == tests
    assert all("no import leads" in each for each in said(seen, "test"))
