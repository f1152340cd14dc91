"""A repository's credentials reach no model, and no pull request changes them."""

from tests.agents.changes.trees import make
from tests.agents.tickets.desk import BRANCH, MEND, NO_TEST, write
from tests.servers.chat import Turn, call

SECRETS = {"src/.env": "A=hunter2\n", "src/deploy/id_rsa": "hunter2\n", ".env.test": "A=plain\n"}


def test_neither_tools_nor_checks_show_credentials(desk, tmp_path):
    tools = make(tmp_path / "tools", {"credentials.toml": "hunter2", "version": "1.85"})
    desk.remote.commit(SECRETS)
    check = "grep -r A= .; python3 -S test_basket.py"
    desk.configure_project(reveal=[".env.test"], readable=[str(tools)], checks=[check])
    calls = [
        ("read_file", {"path": "src/.env"}),
        (
            "run",
            {"command": f"grep -r . . {tools}; git log -p; echo >> src/.env; rm -r src/deploy"},
        ),
    ]
    desk.model.script(NO_TEST, Turn(calls=calls), *MEND[1:], "Done.")
    assert desk.take().outcome == "proposed"

    last = desk.model.asked[-1]
    assert "hunter2" not in str(last.body) + desk.github.pulls[0].body
    assert ("A=plain" in last.text, "1.85" in last.tool_results[1]) == (True, True)
    assert "credentials: src/.env, src/deploy/id_rsa" in last.system
    assert desk.remote.changed("main", BRANCH) == {"src/basket.py"}


def test_a_change_that_moves_credentials_is_refused(desk):
    desk.remote.commit(SECRETS)
    desk.configure(tickets={"attempts": 1})
    desk.model.script(NO_TEST, call("run", command="mv src/deploy src/old"), *MEND[1:])
    assert desk.take().reason == "forbidden_path"
    desk.assert_nothing_delivered()


def test_credentials_that_a_person_put_on_the_branch_are_not_shown(desk):
    desk.model.script(*MEND)
    desk.take()
    desk.remote.commit({"src/.env": "A=hunter2\n", "src/é/.env": "A=hunter2\n"}, BRANCH)
    desk.jira.edit("ENG-7", summary="Mend and document the total")
    desk.model.script(NO_TEST, write("Prices add up.\n", "src/README"), "Documented too.")
    assert desk.take().outcome == "proposed"
    told = desk.model.asked[-1].text
    assert ("+    return sum(prices)" in told, "hunter2" in told) == (True, False)


def test_a_hidden_test_does_not_pass(desk):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIB\n"
    desk.remote.commit({"test_keys.py": f"KEY = {key!r}\n"})
    desk.configure_project(checks=["python3 -S test_basket.py", "python3 -S test_keys.py"])
    desk.model.script(*MEND, "Done.", "Done.")
    assert desk.take().reason == "out_of_attempts"
    assert "`reveal` it: test_keys.py" in desk.inbox[0]
