import os
import warnings
from datetime import timedelta
from functools import partial

import dagster as dg
import pytest
import time_machine
from pydantic import BaseModel

from solver_dagster import SolverError, model_asset
from solver_dagster.agents.assets.checks import BrokenCheck, read_checks
from solver_dagster.core import clock
from solver_dagster.core.models import providers
from solver_dagster.views.status import StatusView
from tests.forks import Fork
from tests.servers import gemini
from tests.servers.loopback import HANG
from tests.user_assets.runs import QUIET, failure, made, verdicts, waiting

RIGHT, WRONG = {"lines": [2, 3], "total": 5}, {"lines": [2, 3], "total": 6}
FAULT = "The lines do not add up to the total."
SHOPS = dg.StaticPartitionsDefinition(["north", "south"])


class Invoice(BaseModel):
    lines: list[int]
    total: int


class Scan(dg.Config):
    text: str = "2 and 3"


class Clerk(dg.ConfigurableResource):
    language: str


class Shelf(dg.IOManager):
    def __init__(self):
        self.values, self.is_broken = {}, False

    def handle_output(self, context, obj):
        if self.is_broken:
            raise OSError("The shelf is full.")
        self.values[tuple(context.get_asset_identifier())] = obj

    def load_input(self, context):
        return self.values[tuple(context.get_asset_identifier())]


def adds_up(invoice):
    """The total is the sum of the lines."""
    return None if sum(invoice.lines) == invoice.total else FAULT


def invoice_asset(**options):
    @model_asset(**{"output": Invoice, "checks": [adds_up]} | options)
    def invoice(config: Scan) -> str:
        return f"Read this invoice: {config.text}"

    return invoice


def scanning(text):
    return {"ops": {"invoice": {"config": {"text": text}}}}


@dg.asset
def total(invoice: Invoice) -> int:
    return invoice.total


@dg.asset(deps=["invoice"])
def archive() -> None:
    pass


def test_a_repaired_reply_is_materialised_as_any_asset_would_be(project, office):
    office.configure(model={"prices": {"gemini-3.8-flash": {"input": 1, "output": 10}}})
    office.server.script("Here you are!", {"lines": [2, "x"], "total": 5}, WRONG, RIGHT)
    shelf, seen = Shelf(), []

    @dg.asset(partitions_def=SHOPS)
    def scanned_text(context) -> str:
        return f"paper from {context.partition_key}"

    def looks(invoice, ctx, scanned_text, clerk):
        seen.append((ctx.partition_key, scanned_text, clerk.language))
        invoice.lines.clear()

    @model_asset(
        output=Invoice,
        checks=[looks, adds_up],
        attempts=4,
        partitions_def=SHOPS,
        key_prefix="books",
        io_manager_key="shelf",
        group_name="money",
        kinds={"gemini"},
    )
    def invoice(context: dg.AssetExecutionContext, scanned_text: "str", clerk: "Clerk") -> str:
        """One shop's invoice."""
        return f"{context.partition_key}: read {scanned_text} in {clerk.language}"

    resources = {"shelf": shelf, "clerk": Clerk(language="Welsh")}
    result = project(scanned_text, invoice, resources=resources).run(partition_key="south")

    assert shelf.values == {("books", "invoice", "south"): Invoice(**RIGHT)}
    assert set(seen) == {("south", "paper from south", "Welsh")}
    prompt, *repairs = office.server.asked[-1].texts
    assert prompt == "south: read paper from south in Welsh"
    for repair, said in zip(repairs, ["Invalid JSON", "lines.1: ", FAULT], strict=True):
        assert said in repair
    facts = made(result)["books/invoice"]
    assert (facts["attempts"], facts["tokens"], facts["model"]) == (4, 10_000, "gemini-3.8-flash")
    assert (facts["cost"], facts["attempt 3"]) == (pytest.approx(0.0676), FAULT)
    assert verdicts(result) == {"looks": True, "adds_up": True}
    for evaluation in result.get_asset_check_evaluations():
        assert evaluation.partition == "south"
        assert evaluation.target_materialization_data.run_id == result.run_id
    spec = invoice.get_asset_spec()
    assert (spec.description, spec.group_name) == ("One shop's invoice.", "money")


def test_a_value_that_never_passes_is_not_stored_and_the_next_run_asks_afresh(project, office):
    office.server.script(WRONG, WRONG, RIGHT, RIGHT)
    shelf, retrying = Shelf(), dg.RetryPolicy(max_retries=2)
    invoice = invoice_asset(
        checks=[adds_up, lambda it: None], attempts=2, io_manager_def=shelf, retry_policy=retrying
    )
    books = project(invoice, total, archive)

    result = books.run()
    assert (made(result), shelf.values, FAULT in failure(result)) == ({}, {}, True)
    assert verdicts(result) == {"adds_up": False, "check_2": True}
    for asked in (3, 4):
        assert (books.run().output_for_node("total"), len(office.server.asked)) == (5, asked)


@pytest.mark.parametrize(("text", "requests"), [("2 and 3", 2), ("3 and 2", 3)])
def test_a_rerun_pays_again_only_for_another_prompt(project, office, text, requests):
    office.server.script(WRONG, RIGHT, RIGHT)
    books = project(invoice_asset(io_manager_def=(shelf := Shelf())))
    shelf.is_broken = True
    assert "The shelf is full" in failure(books.run())
    shelf.is_broken = False
    assert books.run(config=scanning(text)).success
    assert len(office.server.asked) == requests


def materialize_invoice():
    dg.materialize([invoice_asset()], run_config=QUIET)


def test_a_rerun_after_a_kill_pays_for_no_reply_twice(project, office):
    office.server.script(WRONG)
    office.server.responder = lambda _: process.kill() or HANG
    process = Fork(materialize_invoice, env=dict(os.environ))
    process.wait()

    office.server.script(RIGHT)
    assert made(project(invoice_asset()).run())["invoice"]["attempts"] == 2
    assert [len(asked.texts) for asked in office.server.asked] == [1, 2, 2]


def test_a_check_that_raises_costs_no_repair_and_loses_no_reply(project, office):
    office.server.script(RIGHT)
    result = project(invoice_asset(checks={"adds_up": lambda it: it.sum})).run()
    assert (made(result), verdicts(result)) == ({}, {"adds_up": False})
    assert "AttributeError" in failure(result)
    assert project(invoice_asset()).run().success
    assert len(office.server.asked) == 1


def test_a_spent_quota_waits_and_the_sensor_goes_on_with_what_was_asked_for(project, office):
    office.configure(model={"daily_requests": 1, "reserve": 0, "fallbacks": []})
    office.server.script(WRONG, RIGHT)

    @dg.asset(deps=["scanner"])
    def paper(config: Scan, clerk: Clerk) -> None:
        pass

    config = scanning("5 in all") | {"resources": {"clerk": {"config": {"language": "Manx"}}}}
    config["ops"]["paper"] = {"config": {"text": "A4"}}
    job = dg.define_asset_job("totals", ["paper", "invoice", "total"], config=config)
    assets = (dg.AssetSpec("scanner"), paper, invoice_asset(deps=[paper]), total, archive)
    books = project(*assets, jobs=[job], resources={"clerk": Clerk.configure_at_launch()})

    result = books.defs.resolve_job_def("totals").execute_in_process(
        instance=books.instance, tags={"team": "money"}
    )
    assert (list(made(result)), "resume_waiting_assets" in waiting(result)) == (["paper"], True)
    assert books.instance.get_run_by_id(result.run_id).tags["solver/outcome"] == "deferred"
    assert "asset invoice until" in office.solver("status").stdout
    assert "has not taken it up" in stopped_in_ten_minutes(office)
    assert (books.due(), office.ledger.inbox.waiting()) == ([], [])
    assert stopped_in_ten_minutes(office) == ""
    [request] = books.due(days=1)
    assert (request.tags["team"], request.run_key) == ("money", books.due(days=2)[0].run_key)

    office.configure(model={"daily_requests": 2})
    assert list(made(books.resume())) == ["invoice", "total"]
    assert (len(office.server.asked), books.due(days=1)) == (2, [])


def stopped_in_ten_minutes(office):
    with time_machine.travel(clock.now() + timedelta(minutes=10)):
        return "".join(it.words for it in StatusView(office.workspace, office.ledger).stopped)


def test_what_needs_two_waiting_assets_goes_on_with_the_last_of_them(project, office):
    slow, quick = "gemini-3.8-flash", "gemini-3.6-flash"
    office.server.always = {slow: gemini.PER_DAY, quick: gemini.quota("Minute", delay="90s")}

    @dg.asset(partitions_def=SHOPS, deps=["invoice", "receipt"])
    def both() -> None:
        pass

    invoice = invoice_asset(model=slow, partitions_def=SHOPS)
    books = project(invoice, invoice_asset(model=quick, name="receipt"), both)
    result = books.run(partition_key="north")
    assert (result.success, made(result)) == (True, {})

    office.server.always = dict.fromkeys((slow, quick), RIGHT)
    assert list(made(books.resume(seconds=91))) == ["receipt"]
    other_shops = dg.StaticPartitionsDefinition(["south"])
    assert project(invoice_asset(partitions_def=other_shops)).due(days=1) == []
    assert list(made(books.resume(days=1))) == ["invoice", "both"]


def test_the_sensor_goes_past_no_failed_asset_and_no_blocking_check(project, office):
    office.server.responder = lambda _: gemini.PER_DAY

    @dg.asset
    def broken():
        raise OSError

    def checked(name, **result):
        spec = dg.AssetCheckSpec("gate", asset=name, blocking=True)
        made = dg.MaterializeResult(check_results=[dg.AssetCheckResult(**result)])
        return dg.asset(lambda: made, name=name, check_specs=[spec])

    upstream = {
        "broken": broken,
        "refused": checked("refused", passed=False),
        "warned": checked("warned", passed=False, severity=dg.AssetCheckSeverity.WARN),
    }
    below = [dg.asset(lambda: None, name=f"after_{it}", deps=["invoice", it]) for it in upstream]

    @dg.multi_asset(specs=[dg.AssetSpec("sums", deps=["invoice"]), dg.AssetSpec("twin")])
    def one_step():
        pass

    books = project(invoice_asset(), *upstream.values(), *below, one_step)
    books.run()
    [request] = books.due(days=1)
    names = [key.to_user_string() for key in request.asset_selection]
    assert names == ["after_warned", "invoice", "sums", "twin"]


def test_a_cancelled_run_is_not_gone_on_with(project, office):
    office.server.responder = lambda _: gemini.PER_DAY
    books = project(invoice_asset())
    run = books.run().dagster_run
    assert len(books.due(days=1)) == 1
    books.instance.report_run_canceled(run)
    assert books.due(days=1) == []
    assert "A person stopped its run" in stopped_in_ten_minutes(office)


def test_an_outage_is_left_to_the_retry_policy(project, office):
    office.server.script(WRONG, gemini.OVERLOADED, RIGHT)
    invoice = invoice_asset(model="gemini-3.8-flash", retry_policy=dg.RetryPolicy(max_retries=1))
    assert made(project(invoice).run())["invoice"]["attempts"] == 2


def test_checks_gate_when_they_are_not_selected_and_can_run_on_the_stored_value(project, office):
    office.server.script(WRONG, RIGHT)
    options = {"partitions_def": SHOPS, "io_manager_key": "shelf"}
    books = project(invoice_asset(**options), resources={"shelf": (shelf := Shelf())})
    result = books.run(dg.AssetSelection.all().without_checks(), partition_key="north")
    assert (made(result)["invoice"]["attempts"], verdicts(result)) == (2, {})

    shelf.values["invoice", "north"].total = 7
    result = books.run(dg.AssetSelection.all_asset_checks(), tags={"dagster/partition": "north"})
    assert (made(result), verdicts(result), len(office.server.asked)) == ({}, {"adds_up": False}, 2)


def test_with_no_workspace_it_needs_only_a_key(office, tmp_path, monkeypatch):
    monkeypatch.setattr(providers, "_GEMINI_URL", office.server.url)
    monkeypatch.chdir(tmp_path)
    office.server.script({"value": ["oak", "ash"]})

    @model_asset(output=list[str])
    async def trees():
        return "Name two trees."

    assert dg.materialize([trees], run_config=QUIET).output_for_node("trees") == ["oak", "ash"]
    assert (tmp_path / ".solver" / "ledger.db").exists()
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(dg.Failure, match="GEMINI_API_KEY is not set"):
        dg.materialize([trees], run_config=QUIET)


def test_a_function_that_returns_no_prompt_asks_nothing(project, office):
    @model_asset(output=Invoice)
    def forgetful():
        pass

    assert "must return its prompt" in failure(project(forgetful).run())
    assert office.server.asked == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"attempts": 0}, "1 or more"),
        ({"checks": ["adds_up"]}, "plain function"),
        ({"checks": [lambda: None]}, "needs a parameter"),
        ({"checks": [lambda it, context, confg: None]}, "takes `confg`"),
        ({"backfill_policy": dg.BackfillPolicy.single_run()}, "one partition"),
    ],
)
def test_a_mistake_is_named_where_the_asset_is_defined(options, said):
    with pytest.raises(SolverError, match=said):
        invoice_asset(**options)


def test_calling_the_asset_directly_says_how_to_test_it():
    with pytest.raises(SolverError, match="materialize"):
        list(invoice_asset()(Scan()))


def test_defining_an_asset_warns_of_nothing_and_leaves_no_filter():
    with warnings.catch_warnings(action="error"):
        filters = list(warnings.filters)
        invoice_asset(partitions_def=SHOPS)
        assert warnings.filters == filters


def test_every_check_gets_a_name_of_its_own():
    def at_least(value, least):
        return None if value >= least else f"Below {least}."

    functions = [partial(at_least, least=1), partial(at_least, least=9), lambda context, it: None]
    checks = read_checks(functions, ())
    faults = {check.name: check.fault(5, None, {}) for check in checks}
    assert faults == {"at_least": None, "at_least_2": "Below 9.", "check_3": None}


@pytest.mark.parametrize("said", [True, False, "", [], dg.AssetCheckResult(passed=False)])
def test_an_unclear_verdict_is_no_pass(said):
    [check] = read_checks([lambda _: said], ())
    with pytest.raises(BrokenCheck, match="returned"):
        check.fault(5, None, {})


def test_a_failed_assertion_is_a_fault_and_holds_no_secret(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "tok-0123456789")

    def known(value):
        raise AssertionError(f"No shop {value} for tok-0123456789.")

    assert read_checks([known], ())[0].fault(5, None, {}) == "No shop 5 for [secret]."
