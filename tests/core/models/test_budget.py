import socket
import subprocess
import sys
from datetime import UTC, date, datetime

import pytest

from solver_dagster.core.errors import BadKey, QuotaSpent, Unavailable
from solver_dagster.core.ledger.requests import Meter
from solver_dagster.core.models.providers import configured_providers
from tests.servers.gemini import MODELS, OVERLOADED

FIRST, SECOND, LAST = MODELS

TAKER = """
import sys
from datetime import date
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.requests import Meter

requests = Ledger.open(Workspace.open(sys.argv[1])).requests
print("ready", flush=True)
input()
meter = Meter("gemini", "m", date(2026, 12, 1))
print(sum(requests.take(meter, off_peak=False, limit=40) for _ in range(40)))
"""

READER = """
import sys
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway

workspace = Workspace.open(sys.argv[1])
gateway = Gateway(workspace, Ledger.open(workspace))
gateway.budget(), gateway.spending()
print({"google.genai", "typesafe_sdk", "dagster"} & set(sys.modules))
"""


def test_the_default_budget_is_the_free_tiers(desk):
    budgets = desk().gateway.budget()
    assert [(each.model, each.limit, each.reserved) for each in budgets] == [
        (FIRST, 20, 7),
        (SECOND, 20, 7),
        (LAST, 500, 7),
    ]


@pytest.mark.parametrize(
    ("value", "limits"),
    [
        ("7", [7, 7, 7]),
        ('"7"', [7, 7, 7]),
        ('"Unlimited"', [None, None, None]),
        ('{ "gemini-3.6-flash" = 0 }', [20, 0, 500]),
        ('{ gemini-3.8-flash = "unlimited", gemini-3.6-flash = 9, "*" = 1 }', [None, 9, 1]),
    ],
)
def test_the_budget_is_configurable(desk, value, limits):
    budgets = desk(f"[model]\ndaily_requests = {value}").gateway.budget()
    assert [each.limit for each in budgets] == limits


def test_a_worst_case_day_is_kept_for_the_scheduled_run(desk, gemini):
    gemini.responder = lambda _: "done"
    here = desk(gemini.config + "fallbacks = []\ndaily_requests = 9")
    assert here.gateway.has_room(2)
    assert not here.gateway.has_room(3)

    here.ask(), here.ask(model=FIRST)
    with pytest.raises(QuotaSpent, match="7 are kept for the scheduled run") as failure:
        here.ask()
    assert failure.value.not_before == here.gateway.next_reset()
    assert here.gateway.has_room(7, may_use_reserve=True)

    for _ in range(7):
        here.ask(may_use_reserve=True)
    with pytest.raises(QuotaSpent, match="9 of its 9"):
        here.ask(may_use_reserve=True)
    assert len(gemini.asked) == 9


def test_a_spent_budget_gives_way_to_the_fallback(desk, gemini):
    gemini.responder = lambda _: "done"
    here = desk(gemini.config + "daily_requests = 8")
    assert [here.ask().model for _ in range(3)] == [FIRST, SECOND, LAST]


def test_a_model_that_the_day_does_not_use_has_no_reserve(desk):
    assert desk().gateway.budget_of("gemini-4-flash").left(may_use_reserve=False) == 20


def test_a_request_is_counted_while_it_is_under_way_and_given_back_if_unanswered(desk, gemini):
    here, counted = desk(gemini.config + "fallbacks = []"), []

    def overloaded(_):
        counted.append(here.gateway.budget_of(FIRST).used)
        return OVERLOADED

    gemini.responder = overloaded
    with pytest.raises(Unavailable):
        here.ask()
    assert (counted, here.gateway.budget_of(FIRST).used) == ([1, 1, 1], 0)
    [spent] = here.gateway.spending()
    assert (spent.requests, spent.unanswered) == (3, 3)


def test_an_outage_never_makes_work_wait_for_the_reset(desk, gemini):
    here = desk(gemini.config + "fallbacks = []\ndaily_requests = 2\nreserve = 0")
    gemini.script(*[OVERLOADED] * 6, "Back again.")
    for _ in range(2):
        with pytest.raises(Unavailable) as outage:
            here.ask()
        assert outage.value.reason == "model_unavailable"
    assert here.ask().text == "Back again."


def test_a_request_that_found_no_connection_is_given_back(desk, gemini):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        here = desk(gemini.config.replace(gemini.url, address))
        with pytest.raises(Unavailable, match="cannot reach"):
            here.ask()
    assert [each.used for each in here.gateway.budget()] == [0, 0, 0]


def test_a_wrong_key_does_not_use_up_the_day(desk, gemini, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-wrong-key")
    here = desk(gemini.config)
    with pytest.raises(BadKey):
        here.ask()
    assert (len(gemini.requests), here.gateway.budget_of(FIRST).used) == (1, 0)


def test_other_quota_days_do_not_count(desk):
    here = desk()
    here.ledger.requests.add(Meter("gemini", FIRST, date(2020, 1, 1)), off_peak=False, requests=20)
    assert here.gateway.budget_of(FIRST).left() == 20


@pytest.mark.parametrize(
    ("moment", "day", "reset"),
    [
        ("2026-12-02T04:17", "2026-12-01", "2026-12-02T08:00"),
        ("2026-12-02T08:00", "2026-12-02", "2026-12-03T08:00"),
        ("2027-03-14T08:30", "2027-03-14", "2027-03-15T07:00"),
    ],
)
def test_geminis_quota_day_is_pacific(desk, moment, day, reset):
    [provider] = configured_providers(desk().workspace.settings)
    moment = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    assert provider.quota_day(moment).isoformat() == day
    assert provider.next_reset(moment) == datetime.fromisoformat(reset).replace(tzinfo=UTC)


def test_rival_processes_never_overdraw(desk):
    command = [sys.executable, "-c", TAKER, desk().workspace.root]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    rivals = [subprocess.Popen(command, **pipes) for _ in range(3)]
    assert [rival.stdout.readline() for rival in rivals] == ["ready\n"] * 3
    for rival in rivals:
        print(file=rival.stdin, flush=True)
    assert sum(int(rival.communicate()[0]) for rival in rivals) == 40


def test_each_token_is_priced_by_the_hour_it_was_used_in(desk, gemini, chat):
    gemini.script("unpriced")
    chat.responder = lambda _: "done"
    price = "{ input = 2, output = 10, off_peak_input = 1, off_peak_output = 5 }"
    config = f"{gemini.config}{chat.provider_config}prices.deepseek-flash = {price}\n"
    desk(config + 'off_peak.peak = ["00:00-24:00"]').ask(model="deepseek-flash")
    here = desk(config + "off_peak.peak = []")
    here.ask(model="deepseek-flash"), here.ask()

    deepseek, google = here.gateway.spending()

    assert (deepseek.requests, deepseek.tokens.total) == (2, 3000)
    assert deepseek.cost == pytest.approx((1000 * 2 + 500 * 10 + 1000 * 1 + 500 * 5) / 1e6)
    assert (google.model, google.tokens.thinking, google.cost) == (FIRST, 1200, None)


def test_reading_the_budget_loads_no_sdk(desk):
    root = desk('[model]\noff_peak = "deepseek-2026-12"').workspace.root
    assert subprocess.check_output([sys.executable, "-c", READER, root], text=True) == "set()\n"
