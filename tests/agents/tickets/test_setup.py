"""`setup` installs what real projects need, from a registry on this machine."""

import io
import shutil
import tarfile
from datetime import timedelta
from pathlib import Path

import pytest

from solver_dagster.agents.changes import working_copy
from solver_dagster.agents.tickets.checkup import check_project
from solver_dagster.agents.tickets.setup import KEPT_FOR, SetupFailed
from solver_dagster.core import clock
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.sandbox import python as python_program
from tests.agents.tickets.desk import BRANCH, BROKEN, KEY, MEND, MENDED, NO_TEST, write
from tests.requirements import require_tool
from tests.servers.chat import call
from tests.servers.loopback import LoopbackServer, Response


class Registry(LoopbackServer):
    content = b"fetched\n"

    def respond(self, request):
        return Response(200, self.content)


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


def fetching(registry):
    code = f"import urllib.request as r; print(r.urlopen('{registry.url}').read().decode())"
    return f'python3 -S -c "{code}"'


def test_only_setup_has_the_network_and_it_has_no_keys(desk, registry, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:hunter2@{registry.url[7:]}")
    desk.remote.commit({".env": "A=hunter2\n"})
    desk.configure_project(
        setup=[f"{fetching(registry)} > ~/kept", "mkdir deps; (env; cat .env) > deps/token"],
        checks=["grep fetched ~/kept", f"! {fetching(registry)}", "python3 -S test_basket.py"],
        paths=["**"],
    )
    look = call(
        "run", command=f"cat deps/token; touch deps/new; git status -s; {fetching(registry)}"
    )
    desk.model.script(NO_TEST, look, *MEND[1:])
    assert desk.take().outcome == "proposed"

    seen = desk.model.asked[-1].tool_results[0]
    assert ("PATH=" in seen, "URLError" in seen, len(registry.requests)) == (True, True, 1)
    assert not any(word in seen for word in ("hunter2", "_TOKEN", "_KEY", "?? "))
    assert desk.remote.changed("main", BRANCH) == {"src/basket.py"}


def test_its_result_is_reused_until_it_is_out_of_date(desk, monkeypatch):
    def made(**options):
        return check_project(desk.workspace, "ENG", **options).results[0].output

    monkeypatch.setattr(working_copy, "COPIED_FILES", 0)  # As for a repository of any real size.
    desk.remote.commit({"needs.txt": "one\n"})
    setup = ["cat needs.txt /proc/sys/kernel/random/uuid > made"]
    desk.configure_project(setup=setup, checks=["cat made"])
    outputs = [made()]
    desk.remote.commit({"src/basket.py": MENDED})
    assert made() == outputs[0]

    desk.remote.commit({"needs.txt": "two\n"})
    outputs += [made(), made(afresh=True)]
    desk.configure_project(setup=[*setup, "true"], checks=["cat made"])
    outputs.append(made())
    later = clock.now() + KEPT_FOR + timedelta(hours=1)
    monkeypatch.setattr(clock, "now", lambda: later)
    outputs.append(made())
    assert (len(set(outputs)), outputs[-1][:3]) == (5, "two")


def test_it_never_runs_on_what_a_model_wrote(desk):
    checks = ["grep -F '[1:]' seen", "python3 -S test_basket.py"]
    desk.configure_project(setup=["cp src/basket.py seen"], checks=checks)
    desk.model.script(*MEND, NO_TEST, write("Prices add up.\n", "src/README"), "Documented.")
    desk.take()
    shutil.rmtree(desk.root / ".solver/setup")
    desk.jira.comment(KEY, "Document it too.")
    assert desk.take().proof_kind == "docs_only"


def test_a_failed_setup_spends_no_attempt(desk):
    desk.configure_project(setup=["cat needs.txt"])
    with pytest.raises(SetupFailed):
        desk.take()
    assert (desk.model.asked, desk.comments, "needs.txt" in desk.inbox[0]) == ([], [], True)
    assert desk.solver("ticket", "check", "ENG").status == 1

    desk.remote.commit({"needs.txt": ""})
    desk.model.script(*MEND)
    assert (desk.take().outcome, desk.inbox) == ("proposed", [])
    desk.github.merge(1)
    assert desk.solver("ticket", "check", "ENG").status == 0


def assert_proposed(desk, files, test, fix, **project):
    desk.remote.commit({"src/basket.py": None, "test_basket.py": None} | files)
    desk.configure_project(paths=["src/", "test/", "tests/"], **project)
    desk.model.script(write(*test), "Two and three make five.", write(*fix), "Mended.")
    record = desk.take()
    assert record.proof_kind == "new_tests", record
    assert desk.remote.changed("main", BRANCH) == {test[1], fix[1]}


def test_pytest_with_an_editable_install(desk):
    """The product's own packages stand for those that pip would fetch."""
    packages = Path(pytest.__file__).parents[1]
    python = f"PYTHONPATH={packages} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/python"
    project = '[project]\nname = "shop"\nversion = "1"\n'
    project += '[build-system]\nrequires = []\nbuild-backend = "hatchling.build"\n'
    project += '[tool.hatch.build]\ndev-mode-dirs = ["src"]\n'
    test = "from shop import total\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
    assert_proposed(
        desk,
        {"pyproject.toml": project, "src/shop/__init__.py": BROKEN},
        (test, "tests/test_total.py"),
        (MENDED, "src/shop/__init__.py"),
        setup=[
            f"{python_program()[0]} -m venv --without-pip .venv",
            f"{python} -m pip install -q --no-index --no-build-isolation -e .",
        ],
        checks=[f"{python} -m pytest -q"],
        readable=[str(packages)],
    )


def test_npm_with_a_dependency(desk, registry):
    require_tool("npm")
    package = {
        "package.json": b'{"name": "add", "version": "1.0.0", "type": "module", "main": "a.js"}',
        "a.js": b"export default (a, b) => a + b;\n",
    }
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in package.items():
            (entry := tarfile.TarInfo(f"package/{name}")).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    registry.content = packed.getvalue()
    manifest = f'{{"type": "module", "dependencies": {{"add": "{registry.url}/add.tgz"}}}}'
    code = "import add from 'add';\nexport default (prices) => prices.slice(1).reduce(add, 0);\n"
    test = (
        "import assert from 'assert';\nimport test from 'node:test';\n"
        "import total from '../src/total.js';\n\n"
        "test('total', () => {\n  assert.equal(total([2, 3]), 5);\n});\n"
    )
    assert_proposed(
        desk,
        {"package.json": manifest, "src/total.js": code},
        (test, "test/total.test.js"),
        (code.replace(".slice(1)", ""), "src/total.js"),
        setup=[f"npm install --no-audit --no-update-notifier --registry {registry.url}"],
        checks=["node --test"],
    )


def test_a_crate_that_setup_did_not_fetch_is_named(desk):
    require_tool("cargo")
    manifest = '[package]\nname = "shop"\n[dependencies]\nrates = "1"\n'
    desk.remote.commit({"Cargo.toml": manifest, "src/lib.rs": ""})
    desk.configure_project(checks=["cargo test --offline"])
    assert check_project(desk.workspace, "ENG").dependency == "rates"


def test_cargo_from_rustup(desk):
    require_tool("cargo")
    code = "pub fn total(prices: &[u32]) -> u32 {\n    prices.iter().skip(1).sum()\n}\n"
    assert_proposed(
        desk,
        {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n', "src/lib.rs": code},
        ("#[test]\nfn two() {\n    assert_eq!(shop::total(&[2, 3]), 5);\n}\n", "tests/total.rs"),
        (code.replace(".skip(1)", ""), "src/lib.rs"),
        setup=["cargo fetch"],
        checks=["cargo test --test '*' --offline"],
    )


def test_a_branch_that_is_not_there_is_named_with_its_setting(desk):
    desk.configure_project(branch="develop")
    with pytest.raises(ConfigError, match="has no branch develop; push it, or set `branch`"):
        check_project(desk.workspace, "ENG")
