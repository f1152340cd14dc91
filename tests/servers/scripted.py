"""What the servers that stand in for a language model share: a script of answers."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass, field

from tests.servers.loopback import LoopbackServer, Response

KEY = "test-model-key-0123456789"


@dataclass
class Turn:
    """A model's answer. `calls` are (tool name, arguments); `finish` is the protocol's own word."""

    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None


def call(name, /, **arguments):
    """An answer that calls one tool. For several, use `Turn(calls=[(name, arguments), ...])`."""
    return Turn(calls=[(name, arguments)])


@dataclass
class Asked:
    """A request for a completion, in terms that do not depend on the protocol."""

    model: str
    system: str
    texts: list
    """What the user said, turn by turn."""
    tool_results: list
    """The text of every tool result so far."""
    tools: list
    fields: list
    """The properties of the JSON object that is asked for, if any."""
    body: dict
    headers: object

    @property
    def text(self):
        return "\n".join([self.system, *self.texts])


class ScriptedServer(LoopbackServer):
    """An answer is text, a dict (sent as JSON text), a `Turn`, or a `Response` such as a fault.

    It comes from `always[model]`, else the model's own script, else the common script, else
    `responder(asked)`. `asked` lists the requests for completions that passed the key check.
    """

    def __init__(self, *answers, responder=None, models=(), key=KEY):
        super().__init__()
        self.key = key
        self.models = list(models)
        self.responder = responder
        self.always = {}
        self.asked = []
        self._scripts = defaultdict(deque)
        self.script(*answers)

    def script(self, *answers, model=None):
        self._scripts[model].extend(answers)

    @property
    def asked_models(self):
        return [asked.model for asked in self.asked]

    def next_answer(self, asked):
        """A `Turn` or a `Response`."""
        if asked.model in self.always:
            answer = self.always[asked.model]
        elif script := self._scripts[asked.model] or self._scripts[None]:
            answer = script.popleft()
        elif self.responder:
            answer = self.responder(asked)
        else:
            return Response(400, {"error": {"code": 400, "message": "The script has run out."}})
        if isinstance(answer, dict):
            answer = json.dumps(answer)
        return Turn(answer) if isinstance(answer, str) else answer
