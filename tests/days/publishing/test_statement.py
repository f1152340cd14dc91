"""LeetCode's statement stays out of whatever is pushed, also where a model repeats it."""

import json

import pytest

from solver_dagster.days.publishing import layout
from solver_dagster.problems import samples
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes
from tests.days.publishing.publications import manifest, original_repository, publication
from tests.judge.judges import RUST
from tests.servers.github import TOKEN, GitHubServer
from tests.world import EXAM, LAMPS, RIGHT, WRONG, days_ago, lamps_id

OPENING = "A street has a row of lamps. In the array `lamps`, `lamps[i]` is 1 if the"
ASKED = "Return the number of lamps that are lit."
ECHOES = Echoes(samples.problem(LAMPS).model_copy(update={"from_leetcode": True}))
NAME = lamps_id(1)


def echoing(source):
    checked = source.replace(", 2);", f', 2, "{ASKED} {{}}", 2);')
    commented = checked.replace("impl", f"/// {OPENING}\nimpl").replace(
        "        lamps.", "        // Each lit lamp counts once.\n        lamps."
    )
    return {"rust_source": commented, "explanation": f"{ASKED.upper()} So add up, in O(n) time."}


def history(remote):
    return remote.git("log", "--all", "--patch")


def assert_no_statement(text):
    assert "a row of lamps" not in text.lower() and "lamps that are lit" not in text.lower()


@pytest.mark.parametrize(
    ("source", "left"),
    [
        (
            "// Café.\n\n// Return the number\n// of `lamps` that are lit.\n// More.\nfn f() {}\n",
            "// Café.\n\n// [...]\n// [...].\n// More.\nfn f() {}\n",
        ),
        (f"fn f() {{}} // {ASKED}\nfn g() {{}}\n", "fn f() {} // [...].\nfn g() {}\n"),
        (f"fn/* {ASKED} /* nested */ */f() {{}}", "fn/* [...]. /* nested */ */f() {}"),
        (
            'fn f() { panic!("é\\nReturn the number of {n} lamps that are\\tlit{}", 1) }',
            'fn f() { panic!("é\\n[...] {n} [...]\\t[...]{}", 1) }',
        ),
        ("// The number of lamps that are lit is their sum.\nfn f() {}\n", None),
        ("// In the array `lamps`, `lamps[i]` is 1 if it counts.\nfn f() {}\n", None),
    ],
)
def test_rust_loses_its_echoes_and_nothing_else(source, left):
    assert RUST.code.without_echoes(source, ECHOES) == (left or source)


def test_python_loses_its_echoes_and_runs_as_before():
    source = (
        f'# {OPENING}\ndef f(n):\n    r"""é {ASKED}"""\n    return n, f"{ASKED} {{n}}"  # Mine.\n'
    )
    left = python_without_echoes(source, ECHOES)
    assert left == '# [...]\ndef f(n):\n    r"""é [...]."""\n    return n, f"[...]. {n}"  # Mine.\n'


def test_a_title_that_the_statement_repeats_stays():
    title = "Return the number of lamps that are lit"
    changes = {"title": title, "from_leetcode": True}
    assert Echoes(samples.problem(LAMPS).model_copy(update=changes)).cut_from(title) == title


def test_data_that_code_needs_is_no_echo():
    months, sentence = "Jan Feb Mar Apr May Jun Jul Aug Sep", "the cat is in the hat and the mat"
    problem = samples.problem(LAMPS)
    example = problem.examples[0].model_copy(update={"args": [sentence]})
    changes = {"statement": f"{months}. Input: {sentence}", "examples": (example,)}
    echoes = Echoes(problem.model_copy(update=changes | {"from_leetcode": True}))
    source = f'const DATA: [&str; 2] = ["{sentence}", "{months}"];'
    assert RUST.code.without_echoes(source, echoes) == source


def test_a_day_publishes_no_word_of_it_by_default(world):
    world.exams.append(f'"""{OPENING}"""\n# {ASKED}\n{EXAM}')
    unlisted = {"rust_source": f"// {OPENING}\npub struct Solution;\n", "explanation": ASKED}
    world.solutions.extend([unlisted, echoing(WRONG), echoing(RIGHT)])
    with GitHubServer(world.remote) as github:
        world.env["GITHUB_TOKEN"] = TOKEN
        world.configure(
            repository={"delivery": "pull_request"},
            github={"api_url": github.url, "repo": github.repo},
        )
        assert world.run()[1]["outcome"] == "proposed"
        [pull] = github.pulls
    assert_no_statement(history(world.remote) + pull.body)
    page = world.remote.read(layout.page_path(NAME), layout.PROPOSAL_PREFIX + NAME)
    assert "Each lit lamp counts once." in page and "So add up, in O(n) time." in page

    assert "a row of lamps" in json.dumps(world.show())
    for form in ("--json", "--code"):
        shown = world.solver("show", days_ago(0), "--public", form).stdout
        assert "Each lit lamp counts once." in shown
        assert_no_statement(shown)


def test_a_failed_days_record_does_not_repeat_it(world):
    world.exams.extend([f"raise ValueError({ASKED!r})"] * 3)
    assert "lamps that are lit" in world.run()[1]["detail"]
    assert "line 1: [...]" in history(world.remote)
    assert_no_statement(history(world.remote))


def test_a_pass_that_was_allowed_to_repeat_it_is_verified_again_for_free(world):
    world.solutions.append(echoing(RIGHT))
    world.configure(repository={"publish_statement": True})
    assert world.run(0, "--dry-run")[1]["outcome"] == "verified"
    assert "[...]" not in json.dumps(world.show())
    world.configure(repository={"publish_statement": False})
    assert (world.run()[1]["outcome"], world.requests) == ("published", ["exam", "solution"])
    assert_no_statement(history(world.remote))


def test_what_was_published_with_it_stays_and_is_not_copied_to_a_page(runner, remote):
    fetched = manifest("001-first", source_type="authorized-integration")
    body = json.dumps({"description": OPENING})
    old = {"challenges/001-first.json": fetched, "challenges/bodies/001-first.json": body}
    remote.commit(original_repository() | old)
    made = publication(7, 1, problem={"from_leetcode": True}, explanation="Walk the tree.")
    runner(repository={"publish_statement": True}).publish(made)
    kept = [*old, layout.manifest_path(made.problem.id), layout.body_path(made.problem.id)]
    before = list(map(remote.read, kept))

    today = runner("today")
    better = publication(7, None, problem={"from_leetcode": True}, digest="better")
    assert today.replace(better).outcome == "published"
    assert today.write_pages()[1] == []
    assert list(map(remote.read, kept)) == before
    assert_no_statement(remote.read(layout.page_path("001-first")))
