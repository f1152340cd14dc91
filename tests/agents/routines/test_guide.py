"""The guide's own files and commands, from an empty folder to approved changes."""

from solver_dagster.core.config.workspace import Workspace
from tests.agents.routines.office import due_days, write
from tests.cli_runner import configure
from tests.manual import follow
from tests.servers.gemini import GeminiServer, call

QUESTION = "TRF-900, 12,500.00, is on the statement and not in the ledger. Should I list it?"
DIFFERENCES = """\
reference,ledger,statement,difference
INV-104,135.00,180.00,45.00
TRF-900,0.00,12500.00,12500.00
"""
A_RUN = write(DIFFERENCES), "Two lines differ. INV-102 is only rounding."


def test_the_guide_leads_from_nothing_to_approved_changes(tmp_path):
    root = tmp_path / "office"
    with GeminiServer(call("escalate", question=QUESTION), *A_RUN * 3) as server:

        def use_the_loopback_server(line):
            if line.startswith("solver init"):
                configure(root, model={"base_url": server.url})

        ran = follow("duties", tmp_path, keys=server.environment, after=use_the_loopback_server)

    assert " ".join(ran) == "init run answer run show undo run approve check run"
    assert (root / "departments/finance/differences.csv").read_text() == DIFFERENCES
    assert "the deposit on the new lathe" in server.asked[-1].text
    workspace = Workspace.open(root)
    assert (workspace.settings.schedule.days, due_days(workspace)) == (False, [])
