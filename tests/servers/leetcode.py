"""LeetCode: its judge, and its endpoint on a real GraphQL engine, where wrong queries fail."""

import re
from collections import deque
from datetime import UTC, datetime
from http.cookies import SimpleCookie

from graphql import build_schema, graphql_sync

from tests.servers.loopback import LoopbackServer, Response

SCHEMA = build_schema("""
enum DifficultyEnum { EASY MEDIUM HARD }
input QuestionListFilterInput { difficulty: DifficultyEnum, tags: [String], searchKeywords: String }
type Tag { name: String, slug: String }
type CodeSnippet { lang: String, langSlug: String, code: String }
type Question {
  questionId: String, questionFrontendId: String, title: String, titleSlug: String,
  difficulty: String, categoryTitle: String, isPaidOnly: Boolean, content: String,
  codeSnippets: [CodeSnippet], metaData: String, exampleTestcases: String,
  topicTags: [Tag], hints: [String]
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
SIGNED_OUT = Response(403, {"error": "User is not authenticated"})
ACCEPTED = {
    "status_code": 10,
    "status_msg": "Accepted",
    "total_correct": 61,
    "total_testcases": 61,
    "status_runtime": "3 ms",
    "runtime_percentile": 87.5,
    "status_memory": "2.2 MB",
}


def rejected(given, expected, got="", status=(11, "Wrong Answer"), **fields):
    """The judge's result for a solution that fails on this input."""
    return {
        "status_code": status[0],
        "status_msg": status[1],
        "status_runtime": "N/A",
        "total_correct": 40,
        "total_testcases": 61,
        "runtime_percentile": None,
        "last_testcase": given,
        "expected_output": expected,
        "code_output": got,
        **fields,
    }


def variant(reply, **fields):
    """A copy of a saved reply with some of its question's fields replaced."""
    return {"data": {"question": reply["data"]["question"] | fields}}


def paid(reply):
    return variant(reply, isPaidOnly=True, content=None, codeSnippets=None)


def without_rust(reply):
    return variant(reply, codeSnippets=[{"lang": "MySQL", "langSlug": "mysql", "code": ""}])


class LeetCodeServer(LoopbackServer):
    """Serves saved `replies`; `dailies` maps a date to the slug of its challenge.

    Its judge gives the `results` in order, and accepts once they are used up. A `Response` among
    them is sent in place of a result. `cookies` are the variables that sign a person in.
    """

    def __init__(self, replies, dailies=None):
        super().__init__()
        self.replies = list(replies)
        self.dailies = dict(dailies or {})
        self.page_rows = 100
        self.graphql_url = f"{self.url}/graphql"
        self.cookies = {
            "LEETCODE_SESSION": "eyJ0.c2Vzc2lvbg.x-1",
            "LEETCODE_CSRF_TOKEN": "Zq81mT4vXw",
        }
        self.results = deque()
        self.submitted = []
        self._pending = set()

    def respond(self, request):
        if re.fullmatch(r"/problems/[^/]+/submit/|/submissions/detail/\d+/check/", request.path):
            return self._judge(request)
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

    def _judge(self, request):
        cookies = {name: it.value for name, it in SimpleCookie(request.headers["Cookie"]).items()}
        if cookies.get("LEETCODE_SESSION") != self.cookies["LEETCODE_SESSION"]:
            return SIGNED_OUT
        if request.method == "GET":
            if self._pending:
                return Response(200, {"state": self._pending.pop()})
            result = self.results.popleft() if self.results else ACCEPTED
            is_fault = isinstance(result, Response)
            return result if is_fault else Response(200, {"state": "SUCCESS", **result})
        tokens = {cookies.get("csrftoken"), request.headers["x-csrftoken"]}
        if tokens != {self.cookies["LEETCODE_CSRF_TOKEN"]} or not request.headers["Referer"]:
            return CSRF
        question = self._question(request.path.split("/")[2])
        if not question or request.json["question_id"] != question["questionId"]:
            return Response(404, "<html>Page not found</html>")
        self.submitted.append(request.json)
        self._pending = {"PENDING"}
        return Response(200, {"submission_id": 7000 + len(self.submitted)})

    def _questions(self):
        questions = [reply["data"]["question"] for reply in self.replies]
        questions.sort(key=lambda question: int(question["questionFrontendId"]))
        # The internal id is not the number that people see.
        return [{"questionId": str(9000 + at)} | each for at, each in enumerate(questions)]

    def _question(self, slug):
        return next((each for each in self._questions() if each["titleSlug"] == slug), None)

    def _list(self, _, limit=100, skip=0, filters=None, **category):
        questions = [each for each in self._questions() if _matches(each, filters or {})]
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


def _matches(question, filters):
    difficulty = question["difficulty"].upper()
    return (
        filters.get("difficulty", difficulty) == difficulty
        and set(filters.get("tags", ())) <= {tag["slug"] for tag in question.get("topicTags", ())}
        and filters.get("searchKeywords", "").lower() in question["title"].lower()
    )
