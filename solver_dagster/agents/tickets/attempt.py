"""Two conversations: one writes a test for the ticket, and another then makes the change."""

import json
import logging
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NoReturn

from pydantic import Field

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tickets.changes import Change, change_in
from solver_dagster.agents.tickets.checkout import ProjectCheckout
from solver_dagster.agents.tickets.checkup import Checkup
from solver_dagster.agents.tickets.proof import Prover, TicketProof, UnfairTest, Unproven
from solver_dagster.agents.tickets.record import (
    CHANGE_CONVERSATION,
    TEST_CONVERSATION,
    Evidence,
    TicketRecord,
)
from solver_dagster.agents.tickets.roles import added_lines
from solver_dagster.agents.tickets.rules import HandOff
from solver_dagster.agents.tickets.ticket import Ticket
from solver_dagster.agents.tools.command import shell_tool
from solver_dagster.agents.tools.files import file_tools, reading_tools
from solver_dagster.agents.tools.hidden import notice_of
from solver_dagster.agents.tools.loop import FINISHED, Agent, Ending
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Refused, Stop
from solver_dagster.core.config.duration import format_duration
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.checkout import Changed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Reply, Request
from solver_dagster.core.templates import render
from solver_dagster.core.text import short_line, shorten, well_formed
from solver_dagster.core.work.attempts import Attempt, Ruling, attempt

TEST_TRIES = 2

_LOST_REPLY = ("cut_short", "empty_reply")  # Often mended by asking again, so it costs one try.
_NO_TEST, _UNCLEAR, _DISPUTED = "no_test", "unclear", "test_disputed"
_LISTED_CHARACTERS = 6000

log = logging.getLogger(__name__)


class HandOffArguments(Arguments):
    why: str = Field(description="What a person has to answer or do.")


class NoTestArguments(Arguments):
    reason: str = Field(description="Which of the two it is, and how you know.")


class DisputeArguments(Arguments):
    why: str = Field(description="What the test demands, and what the ticket says instead.")


def _ending_tool(
    name: str, description: str, shape: type[Arguments], ending: str
) -> AgentTool[Any]:
    def stop(given: Arguments, _: Allowance) -> NoReturn:
        raise Stop(ending, *given.model_dump().values())

    return AgentTool(name, description, shape, stop)


_HAND_OFF = _ending_tool("hand_off", "Leave the ticket to a person.", HandOffArguments, _UNCLEAR)
_WRITE_NO_TEST = _ending_tool(
    "no_test",
    "Say that the ticket asks for no change in behaviour, or that a check already fails for it.",
    NoTestArguments,
    _NO_TEST,
)
_DISPUTE = _ending_tool(
    "dispute_test", "Show that the test contradicts the ticket.", DisputeArguments, _DISPUTED
)


@dataclass(frozen=True)
class _BlindTest:
    said: str
    files: Changed = field(default_factory=dict)
    failure: CheckResult | None = None


@dataclass(frozen=True)
class _Finding:
    """About one try of either conversation. With nothing set, its reply was lost."""

    change: Change | None = None
    failure: CheckResult | None = None
    unproven: str = ""
    proof: TicketProof | None = None
    restored: Collection[str] = ()
    """The files of the blind test that had been changed."""

    @property
    def refusal(self) -> str:
        return self.change.refusal if self.change else ""


class TicketAttempt:
    """Run again on the same commit, it plays the stored replies back and makes the same change."""

    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        ticket: Ticket,
        record: TicketRecord,
        checkout: ProjectCheckout,
    ) -> None:
        self._ledger, self._ticket, self._record = ledger, ticket, record
        self._gateway, self._checkout = Gateway(workspace, ledger), checkout
        self._settings, self._project = checkout.settings, checkout.project
        words = "\n".join([ticket.summary, ticket.description, *ticket.comments])
        self._prover = Prover(checkout, words)
        self._replies: list[Reply] = []
        self._time_left = self._settings.max_time
        self._dropped: set[str] = set()

    def run(self, earlier_change: str) -> tuple[Changed, Evidence]:
        """A change that passes every check, as git stores it, with its proof. Else `HandOff`."""
        checkout, checkup = self._checkout, Checkup.of(self._ticket.project, self._checkout)
        if self._prover.missing_dependency(checkup.failure):
            raise HandOff(str(checkup), reason="check_cannot_start")
        shown = checkout.hidden.shown_part(earlier_change)
        paths = [path for path in checkout.git.versions if not checkout.hidden.hides(path)]
        briefing = {
            "ticket": json.dumps(self._ticket.content, indent=2, ensure_ascii=False),
            "files": shorten(well_formed("\n".join(paths)), _LISTED_CHARACTERS, "list"),
            "earlier_change": shorten(shown, self._settings.max_result_characters),
            "failure": checkup.failure,
        }
        test = self._write_test(_render("ticket", **briefing, test=None))
        diff = shorten(checkout.git.diff(test.files), self._settings.max_result_characters)
        summary, found = self._change(_render("ticket", **briefing, test=test, diff=diff), test)

        changed = found.change.files if found.change else {}
        edits = self._prover.edits_to_review(test.files, changed, found.proof)
        return checkout.git.stored(changed), Evidence(
            summary=summary,
            models=sorted({reply.model for reply in self._replies}),
            tokens=sum(reply.usage.total for reply in self._replies),
            before=checkup.results,
            after=checkout.check(changed),
            proof=found.proof,
            unproven=found.unproven,
            about_the_test=test.said,
            test_edits=checkout.git.diff(edits) if edits else "",
            dropped=sorted(self._dropped),
        )

    def _write_test(self, opening: str) -> _BlindTest:
        log.info("%s: writing a test", self._ticket.key)
        with self._conversation(TEST_CONVERSATION, _BlindTest(""), _WRITE_NO_TEST) as (agent, copy):

            def propose(made: Sequence[Attempt[Ending, _Finding]]) -> Ending:
                said = _render("test_repair", found=made[-1].finding) if made else opening
                return self._say(agent, said, _BlindTest(""), may_repeat=not made)

            def check(_: int, ending: Ending) -> tuple[Ruling, _Finding]:
                if ending.name != FINISHED:
                    return "accept" if ending.name == _NO_TEST else "repair", _Finding()
                if (change := self._take_change(copy)).refused:
                    return "repair", _Finding(change)
                try:
                    return "accept", _Finding(change, self._prover.accept_test(change.files))
                except Unproven as why:
                    return "repair", _Finding(change, unproven=str(why))

            tries = attempt(propose, check, limit=TEST_TRIES)

        said, found = tries.last.proposal.text, tries.last.finding
        if tries.ending == "accepted":
            return _BlindTest(said, found.change.files if found.change else {}, found.failure)
        if not self._project.require_proof:
            return _BlindTest("")
        if found.refusal:
            raise HandOff(f"The test was refused: {found.refusal}.", reason="forbidden_path")
        raise HandOff(
            f"No test that fails for this ticket could be written. {found.unproven} The model "
            f"said: {short_line(said, 600)}",
            reason="unproven",
        )

    def _change(self, opening: str, test: _BlindTest) -> tuple[str, _Finding]:
        limit, own_tools = self._settings.attempts, [_DISPUTE] if test.files else []
        with self._conversation(CHANGE_CONVERSATION, test, *own_tools) as (agent, copy):

            def propose(made: Sequence[Attempt[Ending, _Finding]]) -> Ending:
                self._record.attempts = number = len(made) + 1
                log.info("%s: attempt %d", self._ticket.key, number)
                said = _render("repair", found=made[-1].finding) if made else opening
                return self._say(agent, said, test, may_repeat=number < limit)

            def check(_: int, ending: Ending) -> tuple[Ruling, _Finding]:
                return (
                    self._judge(copy, test) if ending.name == FINISHED else ("repair", _Finding())
                )

            attempts = attempt(propose, check, limit=limit)

        if attempts.ending != "accepted":
            raise self._giving_up(len(attempts.made), attempts.last.finding)
        return attempts.last.proposal.text, attempts.last.finding

    def _judge(self, copy: WorkingCopy, test: _BlindTest) -> tuple[Ruling, _Finding]:
        change = self._take_change(copy)
        changed = self._prover.keeping(test.files, change.files)
        restored = [path for path in test.files if changed[path] != change.files.get(path)]
        if restored:
            self._checkout.reset(copy, changed)
        found = _Finding(replace(change, files=changed), restored=restored)
        if change.refused:
            return "repair", found
        if failure := self._checkout.failure(changed):
            return "repair", replace(found, failure=failure)
        try:
            proof = self._prover.prove(test.files, changed) if changed else None
        except Unproven as why:
            ruling: Ruling = "stop" if isinstance(why, UnfairTest) else "repair"
            return ruling if self._project.require_proof else "accept", replace(
                found, unproven=str(why)
            )
        return "accept", replace(found, proof=proof)

    def _take_change(self, copy: WorkingCopy) -> Change:
        """What is refused is also taken back in the copy."""
        change = change_in(copy, self._checkout)
        self._dropped.update(change.dropped)
        if change.refused:
            self._checkout.reset(copy, change.files)
        return change

    def _giving_up(self, attempts: int, found: _Finding) -> HandOff:
        after = f"After {attempts} attempt{'s' * (attempts != 1)},"
        if found.refusal:
            said = f"{after} the change was refused: {found.refusal}."
            return HandOff(said, reason="forbidden_path")
        if failure := found.failure:
            said = f"`{failure.command}` {failure.ending}: {short_line(failure.output[-600:], 600)}"
            if names := short_line(", ".join(sorted(self._checkout.hidden.credentials))):
                said += f" If the checks need any of these hidden files, `reveal` it: {names}"
            return HandOff(f"{after} {said}", reason="out_of_attempts")
        said = f"the checks pass, but the change is not shown to work. {found.unproven}"
        return HandOff(f"{after} {said}", reason="unproven")

    def _say(self, agent: Agent, message: str, test: _BlindTest, *, may_repeat: bool) -> Ending:
        """Raises `HandOff` for an ending that the conversation does not go on from."""
        began = time.monotonic()
        ending = agent.run(message)
        self._time_left -= timedelta(seconds=time.monotonic() - began)
        if ending.name in (FINISHED, _NO_TEST) or (ending.name in _LOST_REPLY and may_repeat):
            return ending
        said = {
            _UNCLEAR: f"The agent asks: {short_line(ending.text, 800)}{self._other_side(test)}",
            _DISPUTED: "The agent says that the test contradicts the ticket: "
            f"{short_line(ending.text, 700)}{self._other_side(test)}",
            "step_limit": f"Stopped after {len(self._replies) + len(agent.replies)} steps "
            "(`max_steps`).",
            "time_limit": f"Stopped after {format_duration(self._settings.max_time)} (`max_time`).",
        }
        raise HandOff(said.get(ending.name, ending.text), reason=ending.name)

    def _other_side(self, test: _BlindTest) -> str:
        if not test.files:
            return ""
        old = self._checkout.git.file
        lines = (it for p, new in test.files.items() for it in added_lines(old(p), new).values())
        test_text = short_line(well_formed(" ".join(lines)), 500)
        return (
            f" The test's writer said: {short_line(test.said, 400)} The test, in "
            f"{short_line(', '.join(test.files), 150)}: {test_text}"
        )

    @contextmanager
    def _conversation(
        self, name: str, test: _BlindTest, *own_tools: AgentTool[Any]
    ) -> Iterator[tuple[Agent, WorkingCopy]]:
        """On a copy that holds the test. It has the steps and the time that the other left."""
        checkout, settings = self._checkout, self._settings
        system = _render(
            f"{name}_system",
            **self._project.model_dump(),
            hidden=notice_of(checkout.hidden.credentials),
            test_files=list(test.files),
        )
        left = {"max_steps": settings.max_steps - len(self._replies), "max_time": self._time_left}
        with checkout.copy(test.files) as copy:
            writing = (tool for tool in file_tools(copy) if tool.writes)
            tools = [
                *reading_tools([copy], gitignore=True),
                *(_sparing(self._prover.frozen(test.files), tool, copy) for tool in writing),
                shell_tool(checkout.commands.shell(copy)),
            ]
            agent = Agent(
                self._gateway,
                self._ledger,
                self._record.work,
                name,
                request=Request(system, [], model=settings.model, topic=self._ticket.key),
                tools=[*tools, *own_tools, _HAND_OFF],
                limits=settings.model_copy(update=left),
            )
            yield agent, copy
        self._replies += agent.replies


def _sparing(paths: Collection[str], tool: AgentTool[Any], copy: WorkingCopy) -> AgentTool[Any]:
    def act(given: Any, allowance: Allowance) -> str:
        if "/".join(copy.parts(given.path)) in paths:
            raise Refused(f"{given.path} holds the ticket's test, which you cannot change")
        return tool.act(given, allowance)

    return replace(tool, act=act)


def _render(name: str, **values: object) -> str:
    return render(f"agents/tickets/prompts/{name}.md.j2", **values).removesuffix("\n")
