"""What a solved problem's own files say of it, whether this product or the original wrote them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel

from solver_dagster.core.config.files import validate
from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.tree import LINK, Tree
from solver_dagster.core.text import decode, plain, short_line
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.header import split_header
from solver_dagster.days.publishing.progress import Entry
from solver_dagster.days.publishing.publication import Provenance
from solver_dagster.judge.results import Agreement, Measured, Reach
from solver_dagster.languages.language import Language
from solver_dagster.problems.challenge import leetcode_slug
from solver_dagster.problems.challenge_format import fold_keys

Document = TypeVar("Document", bound=BaseModel)


class RecordedGate(BaseModel, frozen=True):
    name: str
    status: str
    detail: str = ""


class FailingInput(BaseModel, frozen=True):
    """As text, in a statement's notation. `got` is None if the attempt gave no answer."""

    input: str
    expected: str | None = None
    got: str | None = None

    def __str__(self) -> str:
        shown = {"Input:": self.input, "Expected:": self.expected, "Got:": self.got}
        lines = (f"{label:10}{value}" for label, value in shown.items() if value is not None)
        return "\n".join(line.replace("\n", "\n" + " " * 10) for line in lines)


class RecordedAttempt(BaseModel, frozen=True):
    """`correction` is a diff from this attempt to the accepted one."""

    number: int
    verdict: str | None = None
    failed_gate: str | None = None
    diagnostics: str = ""
    counterexample: FailingInput | None = None
    correction: str = ""


class RecordedJudgement(BaseModel, frozen=True):
    cases_run: int = 0
    seed: int | None = None
    measured: Measured | None = None
    reach: Reach | None = None


class Checks(BaseModel, frozen=True):
    """What the judge did. `exam_model` and `witnesses` are about the exam that is published."""

    judge: RecordedJudgement = RecordedJudgement()
    judged_on: str | None = None
    exam_model: str | None = None
    witnesses: list[Agreement] = []
    warnings: list[str] = []
    not_checked: list[str] = []


class Recheck(Checks, frozen=True):
    """What `solver verify` last found. `verdict` is the judge's, or `disputed`."""

    verdict: str
    date: str
    code_sha256: str
    diagnostics: str = ""
    counterexample: FailingInput | None = None
    unconfirmed_tests: list[str] = []

    @property
    def is_wrong(self) -> bool:
        return self.verdict not in ("accepted", "passed_examples", "disputed")

    @property
    def failure(self) -> str:
        """What went wrong, and on which input. Empty if the solution passed."""
        if self.counterexample is None:
            return self.diagnostics
        return "\n".join([*self.diagnostics.splitlines()[:1], str(self.counterexample)])

    def says_the_same(self, other: "Recheck") -> bool:
        fields = {"verdict", "judged_on", "unconfirmed_tests"}
        return self.model_dump(include=fields) == other.model_dump(include=fields)


class PublishedEvidence(Checks, frozen=True):
    """`replaced` is the evidence of each solution that stood here before, oldest first."""

    title: str = ""
    tags: list[str] = []
    day: str | None = None
    digest: str = ""
    code_sha256: str | None = None
    explanation: str = ""
    explained_by: str | None = None
    """The model that added the explanation later, if the solution came with none."""
    provenance: Provenance = Provenance()
    gates: list[RecordedGate] = []
    attempts: list[RecordedAttempt] = []
    accepted_by_leetcode: bool = False
    """Whether `solver send` had LeetCode accept the source that a person then handed in."""
    replaced: list["PublishedEvidence"] = []
    recheck: Recheck | None = None
    withdrawn: list[str] = []
    """The inputs of those `mistakes` that a later exam did not confirm."""

    @property
    def mistakes(self) -> list[RecordedAttempt]:
        solutions = (*self.replaced, self)
        return [made for each in solutions for made in each.attempts if made.failed_gate]

    @property
    def first(self) -> "PublishedEvidence":
        return self.replaced[0] if self.replaced else self


class _Challenge(BaseModel, frozen=True, str_strip_whitespace=True):
    title: str = ""
    leetcode_difficulty: str = ""
    source_url: str | None = None
    source_type: str | None = None


class _Body(BaseModel, frozen=True):
    description: str = ""


class _Rating(BaseModel, frozen=True):
    dominant_band: str


class _Assessment(BaseModel, frozen=True):
    ai_difficulty: _Rating | None = None


@dataclass(frozen=True, kw_only=True)
class PublishedProblem:
    """`module` is without its header. A file that cannot be read is in `faults`, and left out."""

    id: str
    title: str
    url: str | None
    statement: str
    difficulty: str | None
    jev_difficulty: str | None
    model: str | None
    attempts: int | None
    module: str
    snippet: str | None
    evidence: PublishedEvidence | None
    faults: list[BadInput] = field(default_factory=list)

    @property
    def tags(self) -> list[str]:
        """LeetCode's. A solution from before they were recorded has them once it is verified."""
        solutions = [self.evidence, *self.evidence.replaced] if self.evidence else []
        return next((each.tags for each in solutions if each.tags), [])

    @property
    def is_edited(self) -> bool:
        """Whether the module or the snippet is known to differ from what passed the gates."""
        checked = self.evidence.code_sha256 if self.evidence else None
        return checked not in (None, self.code_sha256)

    @property
    def code_sha256(self) -> str:
        return code_sha256(self.module, self.snippet or "")

    @property
    def recheck(self) -> Recheck | None:
        """None also if the code has changed since it was verified."""
        last = self.evidence.recheck if self.evidence else None
        return last if last and last.code_sha256 == self.code_sha256 else None

    @property
    def facts(self) -> Entry:
        """What its row in the table shows. They are kept in the progress file."""
        names = ("title", "url", "difficulty", "jev_difficulty", "attempts", "tags")
        return {name: value for name in names if (value := getattr(self, name))}


def code_sha256(module: str, snippet: str) -> str:
    """Line endings do not count, since git or a repository's formatter may change them."""
    code = f"{module}\0{snippet}".replace("\r\n", "\n")
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


def read_published(
    language: Language,
    tree: Tree,
    problem_ids: Iterable[str],
    changes: Mapping[str, str] | None = None,
) -> list[PublishedProblem]:
    """Read these problems from `tree` as it would be with `changes`, all in one go."""
    names, changes = list(problem_ids), changes or {}
    paths = (path for name in names for path in _paths(language, name))
    stored = tree.files(path for path in paths if path not in changes)
    texts = {
        path: plain(decode(file.content)) for path, file in stored.items() if file.mode != LINK
    }
    texts |= changes
    return [_describe(language, name, texts) for name in names]


def _paths(language: Language, name: str) -> list[str]:
    challenge = layout.manifest_path(name), layout.body_path(name)
    records = layout.evidence_path(name), layout.assessment_path(name)
    code = language.repository.module_path(name), language.repository.snippet_path(name)
    return [*code, *challenge, *records]


def _describe(language: Language, name: str, texts: Mapping[str, str]) -> PublishedProblem:
    faults: list[BadInput] = []

    def read(model: type[Document], path: str) -> Document | None:
        if path not in texts:
            return None
        try:
            fields: Any = layout.from_json(path, texts[path])
            fields = fold_keys(fields) if isinstance(fields, dict) else fields
            return validate(model, fields, origin=f"{path} in the solutions repository")
        except BadInput as fault:
            faults.append(fault)
            return None

    challenge = read(_Challenge, layout.manifest_path(name)) or _Challenge()
    is_elsewhere = challenge.source_url or leetcode_slug({"id": name, **challenge.model_dump()})
    body = None if is_elsewhere else read(_Body, layout.body_path(name))
    evidence = read(PublishedEvidence, layout.evidence_path(name))
    rating = (read(_Assessment, layout.assessment_path(name)) or _Assessment()).ai_difficulty
    source = texts.get(language.repository.module_path(name), "")
    header, module = split_header(language, source)
    counted = header.get("Attempts", "")
    attempts = int(counted) if counted.isdecimal() and len(counted) < 10 else None
    difficulty = challenge.leetcode_difficulty or header.get("LeetCode difficulty", "")
    return PublishedProblem(
        id=name,
        title=short_line(challenge.title or (evidence.title if evidence else ""), 200),
        url=challenge.source_url,
        statement=body.description if body else "",
        difficulty=difficulty.lower() or None,
        jev_difficulty=rating.dominant_band if rating else None,
        model=evidence.provenance.model if evidence else header.get("Model"),
        attempts=evidence.first.provenance.attempts if evidence else attempts,
        module=module,
        snippet=texts.get(language.repository.snippet_path(name)),
        evidence=evidence,
        faults=faults,
    )
