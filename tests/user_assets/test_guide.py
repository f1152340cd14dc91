"""The guide and the example project, run as they are written."""

import pickle
import re
import shutil
import sys
from types import ModuleType

import dagster as dg

from tests.agents.routines.office import write
from tests.manual import PROJECT, example
from tests.triggers.shell import PROGRAMS, output_of
from tests.user_assets.runs import QUIET, made, verdicts

EXAMPLE = PROJECT / "examples" / "invoices"


def test_the_guides_code_makes_one_code_location(office, monkeypatch):
    monkeypatch.setenv("SOLVER_WORKSPACE", str(office.root))
    office.duty(produces=["differences.csv"], checks=["grep -q A1 statement.csv"])
    office.server.script({"lines": [12, 3], "total": 15}, write("A1\n"), "Done.")
    monkeypatch.setitem(sys.modules, "definitions", ModuleType("definitions"))
    names = vars(sys.modules["definitions"])
    for holding in ("@model_asset", "build_definitions(", "duty_asset("):
        exec(example("dagster", holding).replace("/srv/solver", str(office.root)), names)

    dg.Definitions.validate_loadable(names["defs"])
    assert names["defs"].resolve_job_def("solver__daily")
    assert names["defs"].resolve_sensor_def("solver__upkeep")
    result = dg.materialize([names["scanned_text"], names["invoice"]], run_config=QUIET)
    assert (result.output_for_node("invoice").total, verdicts(result)) == (15, {"adds_up": True})
    result = dg.materialize([names["bank_export"], names["books"]], run_config=QUIET)
    assert list(made(result)) == ["bank_export", "reconcile"]


def test_the_example_runs_with_no_key_on_dagsters_default_executor(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "x", ignore=shutil.ignore_patterns(".*"))
    (home := tmp_path / "home").mkdir()
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    [command] = re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)

    output_of(f"{PROGRAMS}/{command}", cwd=folder, DAGSTER_HOME=home)

    stored = pickle.loads((home / "storage" / "payment" / "bakery").read_bytes())
    assert stored == "Pay 74.50 for invoice B-1042."
    with dg.DagsterInstance.from_config(str(home)) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey("invoice"))
    facts = event.asset_materialization.metadata
    assert (facts["attempts"].value, "6800 cents" in facts["attempt 1"].value) == (2, True)
