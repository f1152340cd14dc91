"""Ask the model, carry out its tool calls, and ask again, until an ending with a name."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from solver_dagster.agents.tools.tool import AgentTool, Allowance, Refused, Stop
from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.core.config.duration import format_duration
from solver_dagster.core.config.routines import AgentLimits
from solver_dagster.core.config.secrets import PLACEHOLDER, hide_own_secrets
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.gateway import REPLY_PREFIX, Gateway
from solver_dagster.core.models.messages import (
    Reply,
    Request,
    ToolCall,
    ToolResult,
    ToolResults,
    UserMessage,
)
from solver_dagster.core.text import shorten

FINISHED = "finished"
MAX_CALLS_PER_STEP = 200

_STEP = "-step-"


@dataclass(frozen=True)
class Ending:
    name: str
    """`finished`, `step_limit`, `time_limit`, `output_limit`, `cut_short`, `blocked`,
    `empty_reply`, or the name that a tool gave to `Stop`."""
    text: str
    """When finished, the model's last words; else what happened."""


def step_name(conversation: str, step: int) -> str:
    """What the gateway stores a step's reply under. Steps count from 1."""
    return f"{conversation}{_STEP}{step}"


def forget(ledger: Ledger, work: WorkKey, conversation: str) -> None:
    """Deletes its transcript and its stored replies."""
    Transcript.delete(ledger, work, conversation)
    replies = REPLY_PREFIX + conversation + _STEP
    for step in ledger.records.under(work, replies):
        ledger.records.delete(work, replies + step)


class Agent:
    """One conversation, under one set of limits however often it is continued.

    `request` gives the system prompt, model and topic. `name` tells this conversation from the
    work's others: with the same name again, stored replies are played back at no cost, and their
    tool calls are carried out again. The gateway's errors pass through.
    """

    def __init__(
        self,
        gateway: Gateway,
        ledger: Ledger,
        work: WorkKey,
        name: str,
        *,
        request: Request,
        tools: Sequence[AgentTool[Any]],
        limits: AgentLimits,
        empty_retries: int = 0,
    ) -> None:
        self._gateway, self._ledger, self._work, self._name = gateway, ledger, work, name
        self._request = replace(request, tools=[tool.declaration for tool in tools])
        self._messages = list(request.messages)
        self._tools = {tool.name: tool for tool in tools}
        self._limits, self._empty_retries = limits, empty_retries
        self._seconds_left = limits.max_time.total_seconds()
        self._deadline = 0.0
        self._output = 0
        self._has_hidden_a_secret = False
        self.replies: list[Reply] = []
        self.transcript = Transcript()
        self.transcript.add("system", request.system)

    def run(self, message: str) -> Ending:
        """Says `message`, and works until the model answers without a tool call.

        It can be called again to go on, for instance with the diagnostics of a check.
        The time in between does not count.
        """
        self._has_hidden_a_secret |= PLACEHOLDER in message  # From a check's output, or a note.
        self._messages.append(UserMessage(self._without_secrets(message)))
        self.transcript.add("user", message)
        self._deadline = time.monotonic() + self._seconds_left
        try:
            while (reply := self._ask()).tool_calls:
                self._act(reply.tool_calls)
            return Ending(FINISHED, reply.text)
        except Stop as stop:
            self.transcript.add("ending", f"{stop.ending}: {stop}")
            return Ending(stop.ending, str(stop))
        finally:
            self._seconds_left = self._deadline - time.monotonic()
            self._save()

    def _ask(self) -> Reply:
        if len(self.replies) >= self._limits.max_steps:
            raise Stop("step_limit", f"Stopped after {len(self.replies)} steps (`max_steps`).")
        self._check_time_and_output()
        self._save()
        request = replace(self._request, messages=tuple(self._messages))
        reply = self._gateway.ask(request, self._work, step_name(self._name, len(self.replies) + 1))
        self.replies.append(reply)
        self.transcript.add("model", reply.text)
        if reply.finish == "empty" and self._empty_retries:
            self._empty_retries -= 1
            return self._ask()
        if reply.fault:
            raise Stop("empty_reply" if reply.finish == "empty" else reply.finish, reply.fault)
        self._messages.append(reply)
        return reply

    def _act(self, calls: Sequence[ToolCall]) -> None:
        results = []
        for number, call in enumerate(calls):
            if number == MAX_CALLS_PER_STEP:
                raise Stop("step_limit", f"One reply had more than {number} tool calls.")
            self._check_time_and_output()
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            self.transcript.add("call", f"{call.name} {arguments}")
            result = self._without_secrets(self._call(call))
            result = shorten(result, self._limits.max_result_characters, "output")
            self._output += len(result)
            self.transcript.add("result", result)
            results.append(ToolResult(call, result))
        self._messages.append(ToolResults(results))

    def _call(self, call: ToolCall) -> str:
        if call.name not in self._tools:
            return f"Error: there is no tool {call.name}. You have: {', '.join(self._tools)}."
        tool = self._tools[call.name]
        if self._has_hidden_a_secret and PLACEHOLDER in str(call.arguments.get(tool.writes or "")):
            return (
                f"Error: {PLACEHOLDER} stands for a value that is hidden from you, and must not be "
                "written in its place. Use edit_file on the text around it."
            )
        seconds = self._deadline - time.monotonic()
        allowance = Allowance(
            seconds=min(seconds, self._limits.max_command_time.total_seconds()),
            characters=self._limits.max_result_characters,
        )
        try:
            return tool.call(call.arguments, allowance)
        except Refused as refusal:
            return f"Error: {refusal}"

    def _without_secrets(self, text: str) -> str:
        shown = hide_own_secrets(text)
        self._has_hidden_a_secret |= shown != text
        return shown

    def _check_time_and_output(self) -> None:
        if time.monotonic() >= self._deadline:
            limit = format_duration(self._limits.max_time)
            raise Stop("time_limit", f"Stopped after {limit} (`max_time`).")
        if self._output > self._limits.max_output_characters:
            output = f"{self._output:,} characters of tool output"
            raise Stop("output_limit", f"Stopped after {output} (`max_output_characters`).")

    def _save(self) -> None:
        self.transcript.save(self._ledger, self._work, self._name)
