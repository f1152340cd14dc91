"""From the provider's refusal to the inbox, and on again after a top-up, in real runs."""

import shutil
from contextlib import ExitStack

import pytest

from tests.core.work.kinds import Day, Duty, Task, Ticket
from tests.servers import gemini


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (Day, gemini.NO_CREDIT_AS_429),
        (Duty, gemini.SPENDING_CAP),
        (Task, gemini.NO_CREDIT),
        (Ticket, gemini.NO_CREDIT),
    ],
)
def test_the_work_waits_and_the_inbox_has_the_providers_words(tmp_path, empty_state, make, fault):
    root = shutil.copytree(empty_state, tmp_path / "workspace" / ".solver").parent
    with ExitStack() as stack:
        kind = make(root, stack.enter_context(gemini.GeminiServer()), stack)
        run = kind.start_by_itself(fault)

        assert (kind.work.outcome, kind.work.reason) == ("deferred", "no_balance")
        [notice] = kind.inbox
        assert fault.body["error"]["message"] in notice
        assert len(kind.server.asked) == 1

        kind.re_execute(run)
        assert (kind.work.outcome, kind.inbox) == (kind.done, [])
