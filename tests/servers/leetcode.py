"""LeetCode's GraphQL endpoint, on a real GraphQL engine: wrong queries fail and aliases work."""

from datetime import UTC, datetime

from graphql import build_schema, graphql_sync

from tests.servers.loopback import LoopbackServer, Response

SCHEMA = build_schema("""
input QuestionListFilterInput { difficulty: String }
type CodeSnippet { lang: String, langSlug: String, code: String }
type Question {
  questionId: String, questionFrontendId: String, title: String, titleSlug: String,
  difficulty: String, categoryTitle: String, isPaidOnly: Boolean, content: String,
  codeSnippets: [CodeSnippet], metaData: String, exampleTestcases: String
}
type QuestionList { totalNum: Int, data: [Question] }
type Daily { date: String, link: String, question: Question }
type Month { challenges: [Daily] }
type Query {
  question(titleSlug: String!): Question
  questionList(
    categorySlug: String, limit: Int, skip: Int, filters: QuestionListFilterInput
  ): QuestionList
  activeDailyCodingChallengeQuestion: Daily
  dailyCodingChallengeV2(year: Int!, month: Int!): Month
}
""")

CLOUDFLARE = Response(403, "<html><head><title>Just a moment...</title></head></html>")
CSRF = Response(403, "<html><p>CSRF verification failed. No Referer header.</p></html>")
TOO_FAST = Response(429, "Too many requests")
CHANGED_SCHEMA = Response(400, {"errors": [{"message": 'Cannot query field "question".'}]})


def variant(reply, **fields):
    """A copy of a saved reply with some of its question's fields replaced."""
    return {"data": {"question": reply["data"]["question"] | fields}}


def paid(reply):
    return variant(reply, isPaidOnly=True, content=None, codeSnippets=None)


def without_rust(reply):
    return variant(reply, codeSnippets=[{"lang": "MySQL", "langSlug": "mysql", "code": ""}])


class LeetCodeServer(LoopbackServer):
    """Serves saved `replies`; `dailies` maps a date to the slug of its challenge."""

    def __init__(self, replies, dailies=None):
        super().__init__()
        self.replies = list(replies)
        self.dailies = dict(dailies or {})
        self.page_rows = 100
        self.graphql_url = f"{self.url}/graphql"

    def respond(self, request):
        if (request.method, request.path) != ("POST", "/graphql"):
            return Response(404, "<html>Page not found</html>")
        if not request.headers.get("Referer"):
            return CSRF
        roots = {
            "question": lambda _, **given: self._question(given["titleSlug"]),
            "questionList": self._list,
            "activeDailyCodingChallengeQuestion": lambda _: self._daily(datetime.now(UTC).date()),
            "dailyCodingChallengeV2": self._month,
        }
        asked = request.json
        result = graphql_sync(SCHEMA, asked["query"], roots, variable_values=asked.get("variables"))
        return Response(400 if result.data is None else 200, dict(result.formatted))

    def _questions(self):
        questions = [reply["data"]["question"] for reply in self.replies]
        questions.sort(key=lambda question: int(question["questionFrontendId"]))
        # The internal id is not the number that people see.
        return [{"questionId": str(9000 + at)} | each for at, each in enumerate(questions)]

    def _question(self, slug):
        return next((each for each in self._questions() if each["titleSlug"] == slug), None)

    def _list(self, _, limit=100, skip=0, **filters):
        questions = self._questions()
        return {"totalNum": len(questions), "data": questions[skip:][: min(limit, self.page_rows)]}

    def _month(self, _, year, month):
        days = [day for day in sorted(self.dailies) if (day.year, day.month) == (year, month)]
        return {"challenges": [self._daily(day) for day in days]}

    def _daily(self, day):
        """Until today's is out, the active challenge is still the latest one."""
        day = max((known for known in self.dailies if known <= day), default=None)
        if day is None:
            return None
        slug = self.dailies[day]
        return {"date": str(day), "link": f"/problems/{slug}/", "question": self._question(slug)}
