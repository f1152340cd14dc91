"""LeetCode's GraphQL reply about one question, as a problem."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from solver_dagster.core.config.files import validate
from solver_dagster.core.config.section import Choice
from solver_dagster.core.errors import BadInput
from solver_dagster.problems.examples import find_examples
from solver_dagster.problems.identity import MAX_NUMBER, Slug, leetcode_url, problem_id
from solver_dagster.problems.judgeable import make_judgeable
from solver_dagster.problems.problem import Problem, Unsupported
from solver_dagster.problems.statement import read_statement
from solver_dagster.problems.visibility import visible_text


class _Snippet(BaseModel, alias_generator=to_camel):
    lang_slug: str
    code: str


class _Question(BaseModel, alias_generator=to_camel):
    question_frontend_id: int = Field(ge=1, le=MAX_NUMBER)
    title: str
    title_slug: Slug
    difficulty: Choice[Literal["easy", "medium", "hard"]]
    is_paid_only: bool = False
    content: str | None
    code_snippets: list[_Snippet] | None
    # Not LeetCode's field: with it, a problem from elsewhere can be saved in this form.
    from_leetcode: bool = True


def read_reply(data: dict[str, Any]) -> Problem:
    """`data` is the whole reply, `{"data": {"question": ...}}`. Raises `BadInput` if it is not."""
    question = _question(data)
    slug = question.title_slug
    statement = read_statement(question.content or "")
    stubs = [each.code for each in question.code_snippets or () if each.lang_slug == "rust"]
    problem = Problem(
        id=problem_id(question.question_frontend_id, slug),
        number=question.question_frontend_id,
        slug=slug,
        title=" ".join(visible_text(question.title).split()),
        difficulty=question.difficulty,
        url=leetcode_url(slug) if question.from_leetcode else None,
        from_leetcode=question.from_leetcode,
        statement=statement.markdown,
        stub=visible_text(stubs[0]).strip() if stubs else "",
    )
    if question.is_paid_only:
        unsupported = Unsupported(code="paid-only", detail="it is only for paid accounts")
    elif not stubs:
        unsupported = Unsupported(code="no-rust", detail="it has no Rust stub")
    else:
        return make_judgeable(problem, find_examples(statement.plain))[0]
    return problem.model_copy(update={"unsupported": unsupported})


def _question(data: dict[str, Any]) -> _Question:
    body = data.get("data")
    if not isinstance(body, dict) or not isinstance(body.get("question"), dict):
        raise BadInput("the reply has no `data.question`", reason="bad_problem")
    try:
        return validate(_Question, body["question"], origin="the reply's question")
    except BadInput as error:
        raise BadInput(str(error), reason="bad_problem") from None
