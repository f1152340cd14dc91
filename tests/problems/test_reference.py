import json
from datetime import date

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.problems import samples
from solver_dagster.problems.challenge import challenge_files
from solver_dagster.problems.reference import resolve
from solver_dagster.problems.reply import read_reply
from solver_dagster.problems.statement import read_hint
from tests.servers.leetcode import variant

CALM = "count-calm-stretches"


@pytest.mark.parametrize(
    "text",
    [
        "3",
        " 003 ",
        "#3",
        CALM,
        CALM.title(),
        f"003-{CALM}",
        "count calm stretches",
        " Count  Calm Stretches! ",
        "3. Count Calm Stretches",
        "CountCalmStretches",
        f"https://leetcode.com/problems/{CALM}",
        f"https://www.leetcode.com/problems/{CALM}/description/?envType=daily-question#top",
        f"HTTP://LeetCode.cn/problems/{CALM}/solutions/12/quick/",
        f"<https://leetcode.com/contest/weekly-contest-1/problems/{CALM}/>",
        f"leetcode.com/problems/{CALM}/",
    ],
)
def test_every_way_to_name_a_problem(leetcode, text):
    assert resolve(text, leetcode).id == f"003-{CALM}"


def test_a_slug_may_start_with_digits(server, leetcode):
    server.replies.append(variant(samples.reply(CALM), titleSlug=f"101-{CALM}"))
    assert resolve(f"101-{CALM}", leetcode).slug == f"101-{CALM}"


def test_a_title_is_found_however_its_numbers_are_written_or_its_slug_was_renamed(server, leetcode):
    for number, title in enumerate(["Lock (Keeper's) II", "3Locks"], start=20):
        names = {"questionFrontendId": str(number), "titleSlug": f"old-{number}", "title": title}
        server.replies.append(variant(samples.reply(CALM), **names))
    assert [resolve(it, leetcode).number for it in ("lock keepers 2", "three locks")] == [20, 21]


@pytest.mark.parametrize("text", ["count calm streches", "calm", "cuont-calm-stretches"])
def test_a_title_that_is_only_near_is_listed_and_not_guessed(leetcode, text):
    with pytest.raises(BadInput, match=r"one of these:\n  3\. Count Calm Stretches"):
        resolve(text, leetcode)


def test_a_reply_gives_tags_hints_and_addresses_that_lead_to_leetcode():
    links = '<a href="/problems/a/">A</a> <img src="//assets.leetcode.com/b.png"> <img src="c.png">'
    reply = variant(
        samples.reply(CALM),
        fromLeetcode=True,
        content=f'{links} <a href="javascript:go()">D</a> <a href="http://[">E</a>',
        topicTags=[{"name": "Hash Table", "slug": "hash-table"}],
        hints=["While i<n, add 2<sup>i</sup> to <code>sum</code> if x>0.", " "],
    )
    problem = read_reply(reply)
    assert problem.statement == (
        "[A](https://leetcode.com/problems/a/) ![](https://assets.leetcode.com/b.png) "
        f"![](https://leetcode.com/problems/{CALM}/c.png) D E"
    )
    assert problem.tags == ("Hash Table",)
    assert [*map(read_hint, problem.hints)] == ["While i<n, add 2^i to sum if x>0."]


@pytest.mark.parametrize(
    "text", ["3", CALM, "Count Calm Stretches", f"leetcode.com/problems/{CALM}"]
)
def test_a_stored_problem_needs_no_network(server, leetcode, text):
    problem = samples.problem(CALM)
    assert resolve(text, leetcode, {3: problem, CALM: problem}.get) is problem
    assert not server.requests


@pytest.mark.parametrize(
    "text",
    ["", "99", "no-such", f"004-{CALM}", "missing.json", "x" * 5000, "https://example.invalid/a"],
    ids=lambda text: text[:20],
)
def test_what_names_no_problem_is_refused(leetcode, text):
    with pytest.raises(BadInput) as refusal:
        resolve(text, leetcode)
    assert refusal.value.reason == "unknown_problem"


def test_a_saved_reply_may_have_a_byte_order_mark_and_windows_lines(leetcode, tmp_path):
    saved = tmp_path / "my problem.JSON"
    saved.write_text(samples.path(CALM).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert resolve(str(saved), leetcode) == samples.problem(CALM)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"data": {"question": None}}, "no `data.question`"),
        (variant(samples.reply(CALM), titleSlug="../up"), "titleSlug"),
        (variant(samples.reply(CALM), questionFrontendId="three"), "questionFrontendId"),
    ],
)
def test_a_broken_reply_names_its_file(leetcode, tmp_path, document, message):
    (tmp_path / "saved.json").write_text(json.dumps(document))
    with pytest.raises(BadInput, match=rf"saved\.json: .*{message}"):
        resolve(str(tmp_path / "saved.json"), leetcode)


@pytest.fixture
def manifest(tmp_path):
    files = challenge_files(samples.problem(CALM), date(2026, 12, 1))
    (tmp_path / "repository/challenges/bodies").mkdir(parents=True)
    for path, text in files.items():
        (tmp_path / "repository" / path).write_text(text)
    return tmp_path / f"repository/challenges/003-{CALM}.json"


def test_a_challenge_finds_its_body_from_any_folder(leetcode, manifest, monkeypatch):
    monkeypatch.chdir(manifest.parent / "bodies")
    assert resolve(f"../{manifest.name}", leetcode) == samples.problem(CALM)


def test_a_link_cannot_lead_a_body_out_of_the_repository(leetcode, manifest, tmp_path):
    body = manifest.parent / "bodies" / manifest.name
    body.symlink_to(body.rename(tmp_path / "outside.json"))
    with pytest.raises(BadInput, match="is not a file inside"):
        resolve(str(manifest), leetcode)
