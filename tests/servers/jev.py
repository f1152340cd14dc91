"""TypeSafe's System One protocol: it answers each question under the name it was asked by."""

from tests.servers.loopback import LoopbackServer, Response

KEY = "test-jev-key-0123456789"
MODEL = "jev-1.13.0"

MISSING = ...  # Not a plain `object()`, whose address would end up in test ids.
FORBIDDEN = Response(403, {"detail": {"error_type": "authentication_error"}})
UNPROCESSABLE = Response(422, {"detail": [{"loc": ["body"], "msg": "Too long", "type": "value"}]})
RATE_LIMITED = Response(429, {"detail": "Too many requests"}, {"Retry-After": "0"})
OVERLOADED = Response(529, {"detail": "Overloaded"})


class JevServer(LoopbackServer):
    """By default a score is level 1, and a choice is the first option.

    `answers[name]` may be another level or option, a dict of fields to change, or `MISSING`.
    """

    def __init__(self, **answers):
        super().__init__()
        self.answers = answers

    @property
    def config(self):
        return f'[jev]\nbase_url = "{self.url}"\nretry_pause_seconds = 0\n'

    @property
    def environment(self):
        return {"TYPESAFE_API_KEY": KEY}

    def respond(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return Response(401, {"detail": {"error_type": "authentication_error"}})
        if (request.method, request.path) != ("POST", "/v1/systemone"):
            return Response(404, {"detail": "Not Found"})
        answers = {
            name: _answer(question, self.answers.get(name))
            for name, question in request.json["questions"].items()
            if self.answers.get(name) is not MISSING
        }
        usage = {"input_tokens": 700, "output_tokens": 23}
        return Response(200, {"model": MODEL, "usage": usage, "answers": answers})


def _answer(question, wanted):
    changes, picked = (wanted, None) if isinstance(wanted, dict) else ({}, wanted)
    criteria = question["criteria"]
    if question["type"] == "score":
        legend = {str(level): text for level, text in enumerate(criteria)}
        shares = _shares(list(legend), str(1 if picked is None else picked))
        score = round(sum(int(level) * share for level, share in shares.items()), 2)
        answer = {"score": score, "legend": legend}
    else:
        choice = changes.get("choice") or picked or next(iter(criteria))
        shares = _shares(list(criteria), choice)
        answer = {"choice": choice}
    return {"type": question["type"], "confidence": 0.9, "probabilities": shares} | answer | changes


def _shares(outcomes, likeliest):
    runner_up = next((each for each in reversed(outcomes) if each != likeliest), None)
    shares = {runner_up: 0.1, likeliest: 0.9} if runner_up else {likeliest: 1.0}
    return dict.fromkeys(outcomes, 0.0) | shares
