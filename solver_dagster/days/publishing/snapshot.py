"""The solutions repository as it was at one fetch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from solver_dagster.core.errors import BadInput, ConfigError
from solver_dagster.core.git.repository import GitRepository, Heads
from solver_dagster.core.git.tree import Tree
from solver_dagster.core.text import decode
from solver_dagster.days.publishing import failures, layout
from solver_dagster.days.publishing.progress import Entry, ProgressFile, day_of
from solver_dagster.days.publishing.publication import FailedDay
from solver_dagster.days.publishing.published import PublishedProblem, read_published
from solver_dagster.days.publishing.survey import Survey, solver_workflows, sonar_settings
from solver_dagster.languages.language import Gates, Language
from solver_dagster.problems.challenge import leetcode_slug
from solver_dagster.problems.challenge_format import fold_keys
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.problem import Problem


@dataclass(frozen=True)
class PublishedDay:
    problem_id: str
    commit: str


class Snapshot:
    """Answers come from the list of files and the progress file, not from each problem's files."""

    def __init__(
        self, language: Language, git: GitRepository, heads: Heads, branch: str, tree: Tree
    ) -> None:
        self.language = language
        self._git = git
        self.heads = heads
        self.branch = branch
        self.tree = tree

    @property
    def head(self) -> str | None:
        """The main branch's commit, or None if the remote is empty."""
        return self.tree.commit

    def read(self, path: str) -> str | None:
        return self.tree.read(path)

    def require_its_language(self, languages: Iterable[Language]) -> None:
        """Raises if what was published or proposed here is in another of these languages."""
        for other in () if self.modules else languages:
            if other.name != self.language.name and (held := self._held_in(other)):
                where, way_out = held
                raise ConfigError(
                    f"the solutions repository holds {where}, and cannot change "
                    f'to {self.language.title}; set `language = "{other.name}"` under [repository] '
                    f"(`solver init --language {other.name}`), or {way_out}",
                    reason="other_language",
                )

    def _held_in(self, language: Language) -> tuple[str, str] | None:
        """What the repository has in this language, and how to be rid of it."""
        files = language.repository
        if any(
            layout.evidence_path(name) in self.tree or name in self.progress.completed
            for name in files.module_ids(self.tree)
        ):
            return f"solutions in {language.title}", "start another repository"
        for branch, head in self.heads.items():
            name = branch.removeprefix(layout.PROPOSAL_PREFIX)
            if name != branch and files.snippet_path(name) in self._git.tree(head):
                where = f"a solution in {language.title} on the branch {branch}"
                return where, "close its pull request and delete that branch"
        return None

    @cached_property
    def progress(self) -> ProgressFile:
        return ProgressFile(self.read(layout.PROGRESS))

    @cached_property
    def gates(self) -> Gates:
        """The gates, with the rules that a module published now would be under."""
        return self.language.gates(self.read)

    @cached_property
    def modules(self) -> set[str]:
        """The ids of the problems that have a module."""
        return self.language.repository.module_ids(self.tree)

    @cached_property
    def pages(self) -> set[str]:
        """The ids of the problems that have a page."""
        return self.tree.names_in(layout.PAGES, ".md")

    @cached_property
    def solved(self) -> set[str]:
        return self.modules | self.progress.completed.keys()

    def has(self, problem_id: str, number: int | None = None) -> bool:
        return self.solved_as(problem_id, number) is not None

    def solved_as(self, problem_id: str, number: int | None = None) -> str | None:
        """The id under which a problem is solved. LeetCode's `number` finds a renamed one too."""
        if problem_id in self.solved:
            return problem_id
        return None if number is None else self._solved_numbers.get(number)

    def id_of(self, problem: Problem) -> str | None:
        """As `solved_as`. The number of a problem that is not LeetCode's identifies nothing."""
        return self.solved_as(problem.id, problem.number if problem.from_leetcode else None)

    @cached_property
    def skipped(self) -> dict[int, str]:
        """The reason for each number that the sequence passed over."""
        return {
            number: str(entry.get("reason", name.partition("-")[2]))
            for name, entry in self.progress.skipped.items()
            if (number := layout.number_of(name)) is not None
        }

    @cached_property
    def taken_numbers(self) -> set[int]:
        """The numbers that are solved, skipped or have a challenge file."""
        waiting = {layout.number_of(name) for name in self._manifests.keys() - self.solved}
        return {n for n in waiting if n is not None} | {*self._solved_numbers, *self.skipped}

    def pending(self) -> list[str]:
        """The paths of the challenge files that are still to be solved, next first."""
        paths = {name: self._manifests[name] for name in self._manifests.keys() - self.solved}
        files = self.tree.files(paths.values())
        queue = []
        for name, path in paths.items():
            fields = _manifest_fields(files[path].content)
            if not (leetcode_slug(fields) and self.has(name, layout.number_of(name))):
                queue.append((str(fields.get("challenge_date") or date.max).strip(), name, path))
        return [path for _, _, path in sorted(queue)]

    def has_challenge(self, problem_id: str) -> bool:
        return problem_id in self._manifests

    def published(
        self, problem_ids: Iterable[str], changes: Mapping[str, str] | None = None
    ) -> list[PublishedProblem]:
        """These problems as their files describe them, once `changes` are made."""
        return read_published(self.language, self.tree, problem_ids, changes)

    def evidence(self, problem_id: str) -> dict[str, Any] | None:
        return read_evidence(self.tree, problem_id)

    def exam(self, problem: Problem) -> str | None:
        """The exam that was published with a problem's solution."""
        return self.read(layout.exam_path(self.id_of(problem) or problem.id))

    def has_replaced(self, problem_id: str, digest: str) -> bool:
        """Whether the module is one that passed the gates to take the place of that solution."""
        [problem] = self.published([problem_id])
        replaced = problem.evidence.replaced if problem.evidence else []
        return not problem.is_edited and any(old.digest == digest for old in replaced)

    def attempts(self, problem_ids: Iterable[str]) -> dict[str, int]:
        """How many attempts each problem took, where its evidence says. One read for all."""
        names = {layout.evidence_path(name): name for name in problem_ids}
        counts = {}
        for path, text in self.tree.texts(names).items():
            match layout.from_json(path, text):
                case {"replaced": [{"provenance": {"attempts": int(count)}}, *_]} | {
                    "provenance": {"attempts": int(count)}
                }:
                    counts[names[path]] = count
        return counts

    @cached_property
    def with_evidence(self) -> set[str]:
        """The problems that this product solved. One that it only verified has no snippet."""
        names, files = self.tree.names_in(layout.EVIDENCE, ".json"), self.language.repository
        return {name for name in names & self.modules if files.snippet_path(name) in self.tree}

    @cached_property
    def unindexed(self) -> list[Entry]:
        """Progress entries that are missing or lack their day, as after a merged pull request."""
        completed = self.progress.completed
        undated = {name for name in self.with_evidence if "day" not in completed.get(name, {})}
        unlisted = (self.modules & self._manifests.keys()) - completed.keys()
        return [self._entry(name) for name in sorted(undated | unlisted)]

    def published_days(self) -> dict[date, PublishedDay]:
        days: dict[date, PublishedDay] = {}
        for entry in (*self.progress.completed.values(), *self.unindexed):
            if day := day_of(entry, layout.PROGRESS):
                commit = entry.get("commit") or self.commit_of(entry["id"])
                days.setdefault(day, PublishedDay(entry["id"], commit))
        return days

    def commit_of(self, problem_id: str) -> str:
        """The commit that brought a solved problem."""
        paths = layout.evidence_path(problem_id), self.language.repository.module_path(problem_id)
        recorded = self.progress.completed.get(problem_id, {})
        if "day" in recorded and recorded.get("commit"):  # Other entries may predate a rebase.
            return str(recorded["commit"])
        return next((self.tree.added_in(p) for p in paths if p in self.tree), str(self.head))

    def proposed(self) -> list[tuple[str, date | None]]:
        """Each unsolved problem that has a branch, with the day that claims it."""
        names = sorted(
            branch.removeprefix(layout.PROPOSAL_PREFIX)
            for branch in self.heads
            if branch.startswith(layout.PROPOSAL_PREFIX)
        )
        found = ((name, self.proposed_evidence(name)) for name in names if name not in self.solved)
        return [(name, day_of(proof, layout.evidence_path(name))) for name, proof in found if proof]

    def proposed_evidence(self, problem_id: str) -> dict[str, Any] | None:
        """The evidence on a problem's own branch."""
        head = self.heads.get(layout.PROPOSAL_PREFIX + problem_id)
        return read_evidence(self._git.tree(head), problem_id)

    def failed_days(self) -> list[FailedDay]:
        """Oldest first. A day that was published after it failed is left out."""
        recorded = failures.read(self._git.tree(self.heads.get(layout.FAILURES_BRANCH)))
        mended = self.published_days() if recorded else {}
        return [failure for failure in recorded if failure.day not in mended]

    def survey(self) -> Survey:
        taken = self.taken_numbers
        return Survey(
            branch=self.branch,
            empty=self.head is None,
            solved=len(self.solved),
            skipped=len(self.skipped),
            pending=[PurePosixPath(path).stem for path in self.pending()],
            next_number=min(set(range(1, len(taken) + 2)) - taken),
            sonar=sonar_settings(self.tree),
            old_workflows=solver_workflows(self.tree),
        )

    @cached_property
    def _manifests(self) -> dict[str, str]:
        """The path of each challenge file, by its id."""
        names = self.tree.names_in(layout.CHALLENGES, ".json")
        return {name.lower(): layout.manifest_path(name) for name in names}

    @cached_property
    def _solved_numbers(self) -> dict[int, str]:
        numbered = ((layout.number_of(name), name) for name in sorted(self.solved))
        return {number: name for number, name in numbered if number is not None}

    def _entry(self, problem_id: str) -> Entry:
        entry: Entry = {"id": problem_id, "commit": self.commit_of(problem_id)}
        if (evidence := self.evidence(problem_id)) is not None:
            entry["day"] = evidence.get("day")
        return entry | self.published([problem_id])[0].facts


def read_evidence(tree: Tree, problem_id: str) -> dict[str, Any] | None:
    path = layout.evidence_path(problem_id)
    text = tree.read(path)
    if text is None:
        return None
    evidence = layout.from_json(path, text)
    if not isinstance(evidence, dict):
        raise layout.broken(path, "must hold an object")
    day_of(evidence, path)
    return evidence


def _manifest_fields(content: bytes) -> dict[str, Any]:
    """A broken manifest has none. It goes last, and is explained by whoever reads it in full."""
    try:
        return fold_keys(parse_object(decode(content), "a manifest"))
    except BadInput:
        return {}
