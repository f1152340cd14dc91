import pytest
from pydantic import BaseModel

from solver_dagster.core.models.messages import MalformedReply, Reply


class Exam(BaseModel):
    python_source: str


def reply(text):
    return Reply(text=text, model="m", requested_model="m", provider="p")


@pytest.mark.parametrize(
    "wrapper",
    [
        "{}",
        "```json\n{}\n```\n",
        "```\n{}```",
        "Here it is:\r\n```JSON\r\n{}\r\n```\r\nDone.",
        '```json\n{{"python_source": "a draft"}}\n```\nBetter: ```json {}```\n```\n{{"n": 1}}\n```',
    ],
)
def test_json_may_be_fenced(wrapper):
    text = wrapper.format('{"python_source": "# ```"}')
    assert reply(text).parse(Exam).python_source == "# ```"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Here it is", "Invalid JSON"),
        ("[" * 100_000, "Invalid JSON"),
        ('Here:\n```json\n{"source": ""}\n```', "python_source: Field required"),
        ("```{" + '"a":{' * 100_000, "Invalid JSON"),
        ("[]", "should be an object"),
        ("{}", "python_source: Field required"),
        ('{"python_source": 1}', "python_source: Input should be a valid string"),
    ],
    ids=["prose", "nested", "fenced", "fenced and nested", "list", "missing", "wrong type"],
)
def test_a_malformed_reply_says_what_is_wanted(text, fault):
    with pytest.raises(MalformedReply, match=f"the fields python_source.*{fault}"):
        reply(text).parse(Exam)
