import json

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.problems import samples
from tests.cli_runner import configure, solver
from tests.servers.leetcode import CLOUDFLARE, LeetCodeServer, paid, variant

LAMPS = "count-lit-lamps"


def test_files_are_read_with_no_workspace_and_a_bad_one_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.json").write_text("{")
    (tmp_path / "paid.json").write_text(json.dumps(paid(samples.reply(LAMPS))))

    result = solver("problem", samples.path(LAMPS), "broken.json", "paid.json", "--json")

    free, locked = result.lines
    assert result.status == 2
    assert "broken.json is not valid JSON" in result.stderr
    assert (free["number"], free["slug"], free["supported"]) == (1, LAMPS, True)
    assert free["examples"][0] == {"args": [[1, 0, 1]], "expected": 2}
    assert "10^4" in free["statement"]
    assert (locked["supported"], locked["reason_code"]) == (False, "paid-only")
    assert "paid" in locked["reason"]
    assert not (tmp_path / ".solver").exists()


def test_people_see_the_signature_the_examples_and_the_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reply = variant(samples.reply("share-the-lifts"), title="[red]Lifts\x1b[2J")
    (tmp_path / "lifts.json").write_text(json.dumps(reply))

    result = solver("problem", "lifts.json")

    assert result.status == 0
    assert result.stdout.startswith("12. [red]Lifts (medium)\n")
    assert "pub fn share_lifts(rooms: Vec<i32>) -> Vec<Vec<i32>>" in result.stdout
    assert "[250] -> [[250]]" in result.stdout
    assert "order is free in the outer list and inner lists" in result.stdout


def test_a_blocked_endpoint_defers_only_what_is_not_stored(tmp_path):
    stored = samples.problem("share-the-lifts")
    with LeetCodeServer([samples.reply(LAMPS)]) as server:
        configure(tmp_path, leetcode={"url": server.graphql_url, "retries": 0})
        Ledger.open(Workspace.open(tmp_path)).backlog.remember(
            stored.id, number=12, slug=stored.slug, document=stored.model_dump(mode="json")
        )
        server.faults.append(CLOUDFLARE)

        result = solver("problem", "2", "12", "1", "--json", workspace=tmp_path)

    assert result.status == 3
    assert "blocked" in result.stderr
    assert [line["number"] for line in result.lines] == [12, 1]
