"""LeetCode's GraphQL reply about one question, as a problem."""

from typing import Any

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from solver_dagster.core.config.files import validate
from solver_dagster.core.config.section import Choice
from solver_dagster.core.errors import BadInput
from solver_dagster.problems.examples import find_examples
from solver_dagster.problems.identity import MAX_NUMBER, Slug, leetcode_url, problem_id
from solver_dagster.problems.judgeable import make_judgeable
from solver_dagster.problems.problem import Difficulty, Problem, Unsupported
from solver_dagster.problems.statement import read_statement
from solver_dagster.problems.visibility import visible_text


class _Snippet(BaseModel, alias_generator=to_camel):
    lang_slug: str
    code: str


class Tag(BaseModel, frozen=True):
    name: str
    slug: str = ""


class _Question(BaseModel, alias_generator=to_camel):
    question_frontend_id: int = Field(ge=1, le=MAX_NUMBER)
    title: str
    title_slug: Slug
    difficulty: Choice[Difficulty]
    is_paid_only: bool = False
    content: str | None
    code_snippets: list[_Snippet] | None
    topic_tags: list[Tag] | None = None
    hints: list[str] | None = None
    # Not LeetCode's field: with it, a problem from elsewhere can be saved in this form.
    from_leetcode: bool = True


def read_reply(data: dict[str, Any]) -> Problem:
    """`data` is the whole reply, `{"data": {"question": ...}}`. Raises `BadInput` if it is not."""
    question = _question(data)
    slug = question.title_slug
    url = leetcode_url(slug) if question.from_leetcode else None
    statement = read_statement(question.content or "", url)
    snippets = reversed(question.code_snippets or ())
    stubs = {each.lang_slug: visible_text(each.code).strip() for each in snippets}
    rust_stub = stubs.pop("rust", None)
    problem = Problem(
        id=problem_id(question.question_frontend_id, slug),
        number=question.question_frontend_id,
        slug=slug,
        title=_one_line(question.title),
        difficulty=question.difficulty,
        url=url,
        from_leetcode=question.from_leetcode,
        statement=statement.markdown,
        stub=rust_stub or "",
        stubs=stubs,
        tags=tuple(_one_line(tag.name) for tag in question.topic_tags or ()),
        hints=None if question.hints is None else tuple(filter(str.strip, question.hints)),
    )
    if question.is_paid_only:
        unsupported = Unsupported(code="paid-only", detail="it is only for paid accounts")
    elif rust_stub is None:
        unsupported = Unsupported(code="no-rust", detail="it has no Rust stub")
    else:
        return make_judgeable(problem, find_examples(statement.plain))[0]
    return problem.model_copy(update={"unsupported": unsupported})


def _one_line(text: str) -> str:
    return " ".join(visible_text(text).split())


def _question(data: dict[str, Any]) -> _Question:
    body = data.get("data")
    if not isinstance(body, dict) or not isinstance(body.get("question"), dict):
        raise BadInput("the reply has no `data.question`", reason="bad_problem")
    try:
        return validate(_Question, body["question"], origin="the reply's question")
    except BadInput as error:
        raise BadInput(str(error), reason="bad_problem") from None
