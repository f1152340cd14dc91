"""The agent changes a copy of the repository, and its checks feed a bounded number of repairs."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from pydantic import Field

from solver_dagster.agents.changes.checks import CheckResult, run_checks
from solver_dagster.agents.tickets.change_parts import SortedChange
from solver_dagster.agents.tickets.changes import Changed, Original
from solver_dagster.agents.tickets.proof import TicketProof, Unproven, prove
from solver_dagster.agents.tickets.record import CONVERSATION, Evidence, TicketRecord
from solver_dagster.agents.tickets.rules import HandOff, check_paths
from solver_dagster.agents.tickets.ticket import Ticket
from solver_dagster.agents.tools.command import shell_in, shell_tool
from solver_dagster.agents.tools.files import file_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden, notice_of
from solver_dagster.agents.tools.loop import FINISHED, Agent, Ending
from solver_dagster.agents.tools.stand_ins import StandIns
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Stop
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.tree import File, write_files
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.sandbox.scratch import temporary_scratch
from solver_dagster.core.templates import render
from solver_dagster.core.text import short_line, shorten
from solver_dagster.core.work.attempts import Attempt, Ruling, attempt

_LOST_REPLY = ("cut_short", "empty_reply")  # Often mended by asking again, so it costs one attempt.

log = logging.getLogger(__name__)

Proposal = tuple[Ending, Changed]
Results = list[CheckResult]


class HandOffArguments(Arguments):
    why: str = Field(description="What a person has to answer or do.")


def _hand_off(given: HandOffArguments, _: Allowance) -> NoReturn:
    raise Stop("unclear", f"The agent asks: {given.why}")


@dataclass(frozen=True)
class _Finding:
    results: Results
    proof: TicketProof | None = None
    unproven: str = ""

    @property
    def repair_prompt(self) -> str:
        return _render("repair", failure=_failure(self.results), unproven=self.unproven)

    def hand_off(self, attempts: int, hidden: Hidden) -> HandOff:
        if failure := _failure(self.results):
            said = f"`{failure.command}` {failure.ending}: {short_line(failure.output[-600:], 600)}"
            if names := short_line(", ".join(sorted(hidden.credentials))):
                said += f" If the checks need any of these hidden files, `reveal` it: {names}"
            return HandOff(f"After {attempts} attempts, {said}", reason="out_of_attempts")
        said = f"the checks pass, but the change is not shown to work. {self.unproven}"
        return HandOff(f"After {attempts} attempts, {said}", reason="unproven")


class TicketAttempt:
    """Run again on the same files, it plays the stored replies back and makes the same change."""

    def __init__(
        self, workspace: Workspace, ledger: Ledger, ticket: Ticket, record: TicketRecord
    ) -> None:
        self._ledger, self._ticket, self._record = ledger, ticket, record
        self._gateway = Gateway(workspace, ledger)
        self._sandbox = Sandbox(workspace.settings.sandbox)
        self._settings = workspace.settings.tickets
        self._project = self._settings.projects[ticket.project]
        self._hidden = Hidden(self._project.reveal, workspace.state)
        self._readable = [workspace.resolve(path) for path in self._project.readable]
        self._stand_ins: StandIns
        self._results: dict[frozenset[tuple[str, File | None]], Results] = {}

    def run(self, files: Mapping[str, File], earlier_change: str) -> tuple[Changed, Evidence]:
        """A change within the rules that passes every check, with its proof. Else `HandOff`."""
        readable = [Folder(path, self._hidden).searched() for path in self._readable]
        with temporary_scratch() as scratch:
            write_files(scratch, files)
            self._hidden = Folder(scratch, self._hidden).searched().hidden
        emptied = {path: replace(files[path], content=b"") for path in self._hidden.credentials}
        with StandIns.of(self._sandbox, readable) as self._stand_ins:
            return self._change({**files, **emptied}, self._hidden.shown_part(earlier_change))

    def _change(self, files: Mapping[str, File], earlier_change: str) -> tuple[Changed, Evidence]:
        original = Original(files, self._project.ignore)
        before = self._run_checks(original, {})
        opening = _render(
            "ticket",
            ticket=json.dumps(self._ticket.content, indent=2, ensure_ascii=False),
            earlier_change=shorten(earlier_change, self._settings.max_result_characters),
            failure=_failure(before),
        )
        with temporary_scratch() as scratch:
            write_files(scratch, files)
            agent = self._agent(self._folder(scratch))

            def propose(made: Sequence[Attempt[Proposal, _Finding]]) -> Proposal:
                log.info("%s: attempt %d", self._ticket.key, len(made) + 1)
                self._record.attempts = len(made) + 1
                found = made[-1].finding if made else None
                ending = agent.run(found.repair_prompt if found else opening)
                if ending.name in _LOST_REPLY and self._record.attempts < self._settings.attempts:
                    return ending, {}
                if ending.name != FINISHED:
                    raise HandOff(ending.text, reason=ending.name)
                changed = original.changes_in(scratch, self._settings)
                check_paths(changed, self._project.paths, self._hidden)
                return ending, changed

            def check(_: int, proposal: Proposal) -> tuple[Ruling, _Finding]:
                ending, changed = proposal
                if ending.name != FINISHED:
                    return "repair", _Finding([])
                found = self._judge(original, changed)
                lacks_proof = found.unproven and self._project.require_proof
                return "repair" if _failure(found.results) or lacks_proof else "accept", found

            attempts = attempt(propose, check, limit=self._settings.attempts)

        (ending, changed), found = attempts.last.proposal, attempts.last.finding
        if attempts.ending != "accepted":
            raise found.hand_off(len(attempts.made), self._hidden)
        return changed, Evidence(
            summary=ending.text,
            models=sorted({reply.model for reply in agent.replies}),
            tokens=sum(reply.usage.total for reply in agent.replies),
            before=before,
            after=found.results,
            proof=found.proof,
            unproven=found.unproven,
        )

    def _judge(self, original: Original, changed: Changed) -> _Finding:
        results = self._run_checks(original, changed)
        if _failure(results) or not changed:
            return _Finding(results)
        try:
            proof = prove(
                SortedChange(original.files, changed, self._project.checks),
                lambda mixed: _failure(self._run_checks(original, mixed)),
            )
        except Unproven as why:
            return _Finding(results, unproven=str(why))
        return _Finding(results, proof)

    def _folder(self, root: Path) -> Folder:
        return Folder(root, self._hidden, self._settings.legacy_encoding)

    def _agent(self, folder: Folder) -> Agent:
        system = _render(
            "system", hidden=notice_of(self._hidden.credentials), **self._project.model_dump()
        )
        return Agent(
            self._gateway,
            self._ledger,
            self._record.work,
            CONVERSATION,
            request=Request(system, [], model=self._settings.model, topic=self._ticket.key),
            tools=[
                *file_tools(folder),
                shell_tool(shell_in(folder, self._stand_ins)),
                AgentTool("hand_off", "Leave the ticket to a person.", HandOffArguments, _hand_off),
            ],
            limits=self._settings,
        )

    def _run_checks(self, original: Original, changed: Changed) -> Results:
        """On a fresh copy: what is checked is exactly what is pushed."""
        if (key := frozenset(changed.items())) not in self._results:
            with temporary_scratch() as scratch:
                write_files(scratch, original.with_changes(changed))
                self._results[key] = run_checks(
                    self._project.checks,
                    shell_in(self._folder(scratch), self._stand_ins),
                    self._settings.max_command_time,
                )
        return self._results[key]


def _failure(results: Results) -> CheckResult | None:
    return next((result for result in results if not result.passed), None)


def _render(name: str, **values: object) -> str:
    return render(f"agents/tickets/prompts/{name}.md.j2", **values).removesuffix("\n")
