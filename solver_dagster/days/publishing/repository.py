"""Publishing to the solutions repository. The remote decides what is published."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from solver_dagster.core import markdown
from solver_dagster.core.config.repository import LOCAL_REMOTE
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, PushRefused, Unavailable
from solver_dagster.core.git.github import GitHub, PullRequest, current
from solver_dagster.core.git.repository import GitRepository, Heads, Push
from solver_dagster.core.git.tree import LINK, File, write_files
from solver_dagster.days.publishing import failures, index, layout
from solver_dagster.days.publishing.page import page_changes
from solver_dagster.days.publishing.problem_files import problem_files, without_echoes
from solver_dagster.days.publishing.progress import day_of
from solver_dagster.days.publishing.publication import (
    Delivered,
    FailedDay,
    Proposal,
    Publication,
    Revision,
    Skipped,
)
from solver_dagster.days.publishing.rechecks import Finding, describe_findings, recheck_changes
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.languages.language import Language
from solver_dagster.languages.registry import every_language, language_of
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.problem import Problem

_ADDS = (
    "It adds only its own files; the index is updated after the merge. Closing this pull request "
    "sets the problem aside."
)
_REPLACES = "It takes the place of the published one, which stays if this pull request is closed."
_INDEX_TITLE = "chore: update the index of solutions"


class SolutionsRepository:
    """Keep one for as long as a process works: what it has read of a commit, it reads only once."""

    def __init__(
        self,
        workspace: Workspace,
        find_problem: Callable[[str], Problem | None] = lambda _: None,
        before_push: Callable[[], None] = lambda: None,
    ) -> None:
        """`find_problem` gives, by its id, the problem whose statement a failure may repeat.

        `before_push` can raise to stop a push whose commit is ready.
        """
        self._find_problem, self._before_push = find_problem, before_push
        self._settings = workspace.settings
        self._language = language_of(self._settings)
        self._git = GitRepository(workspace, self._settings.repository.remote)
        self._is_default = self._git.remote.folder == workspace.resolve(LOCAL_REMOTE)
        self._latest: Snapshot | None = None

    def fetch(self) -> Snapshot:
        self._prepare()
        return self._snapshot(self._git.fetch())

    def commit_url(self, commit: str) -> str | None:
        return self._git.remote.commit_url(commit)

    def publish(self, publication: Publication) -> Delivered:
        """Put a solution on the main branch, in one push, unless its day or problem is there."""
        problem, day = publication.problem, publication.day
        results: list[Delivered] = []

        def plan(snapshot: Snapshot) -> Push | None:
            if found := self._already(snapshot, publication):
                results.append(found)
                return None
            files = self._files(publication, snapshot)
            files |= index.build_changes(snapshot, [problem.id])
            solution = self._git.commit(snapshot.head, files, _subject(problem.id))
            entry = {"id": problem.id, "commit": solution, "day": day and day.isoformat()}
            entry |= snapshot.published([problem.id], files)[0].facts
            records = index.record_changes(snapshot, [entry], publication.skipped)
            message = f"chore: record published LeetCode {problem.id}"
            results.append(self._delivered(problem.id, day, solution, already=False))
            return Push(snapshot.branch, self._git.commit(solution, records, message))

        self._deliver(plan)
        return results[-1]

    def reindex(self, skipped: Iterable[Skipped] = ()) -> Snapshot:
        """Add what the build, the progress file and the README lack, and fetch the result.

        With delivery by pull request, a main branch that refuses the push is sent one.
        """
        skipped = list(skipped)

        def changes(snapshot: Snapshot) -> dict[str, str]:
            return index.build_changes(snapshot) | index.record_changes(snapshot, (), skipped)

        def plan(snapshot: Snapshot) -> Push | None:
            files = changes(snapshot)
            if not files and snapshot.branch in snapshot.heads:
                return None
            return Push(snapshot.branch, self._git.commit(snapshot.head, files, _INDEX_TITLE))

        def plan_branch(snapshot: Snapshot) -> Push | None:
            if not (files := changes(snapshot)):
                return None
            earlier = snapshot.heads.get(layout.INDEX_BRANCH)
            commit = self._git.commit(snapshot.head, files, _INDEX_TITLE)
            return Push(layout.INDEX_BRANCH, commit, replaces=earlier)

        if self._settings.repository.delivery != "pull_request":
            return self._deliver_and_fetch(plan)
        return self._push_or_propose_index(plan, plan_branch)

    def replace(self, publication: Publication) -> Revision:
        """Put a solution in place of the published one. Its day and its row stay as they are."""
        name, publication = publication.problem.id, self._publishable(publication)

        def changes(snapshot: Snapshot) -> dict[str, str]:
            [old] = snapshot.published([name])
            there = old.evidence and (old.module, old.evidence.digest, old.evidence.explanation)
            is_there = there == (publication.module, publication.digest, publication.explanation)
            if is_there and not old.is_edited:
                return {}
            return self._files(publication, snapshot) | index.build_changes(snapshot, [name])

        return self._revise(
            changes,
            subject=f"feat: replace LeetCode {name} solution",
            branch=layout.REPLACEMENT_PREFIX + name,
            body=_description(
                {"explanation": publication.explanation, **publication.evidence}, _REPLACES
            ),
        )

    def write_pages(self, *, dry_run: bool = False) -> tuple[Revision, list[BadInput]]:
        """Bring every page and the index up to date. Also returns why any page was passed over."""
        faults: list[BadInput] = []

        def changes(snapshot: Snapshot) -> dict[str, str]:
            names = sorted(name for name in snapshot.modules if layout.is_id(name))
            found = snapshot.published(names)
            faults[:] = [fault for problem in found for fault in problem.faults]
            whole = [problem for problem in found if problem.module and not problem.faults]
            pages = page_changes(snapshot, whole)
            return pages | index.description_changes(snapshot, whole) if whole else {}

        revision = self._revise(
            changes,
            subject="docs: write the pages of published problems",
            branch=layout.PAGES_BRANCH,
            body="These pages are written from each problem's published files. No code changes.",
            dry_run=dry_run,
        )
        return revision, faults

    def record_rechecks(self, findings: Sequence[Finding], *, dry_run: bool = False) -> Revision:
        return self._revise(
            lambda snapshot: recheck_changes(snapshot, findings),
            subject="docs: record the verification of published solutions",
            branch=layout.RECHECK_BRANCH,
            body=describe_findings(findings),
            dry_run=dry_run,
        )

    def record_failure(self, failure: FailedDay) -> None:
        problem = self._find_problem(failure.problem_id)
        if problem and not self._settings.repository.publish_statement:
            detail = Echoes(problem).cut_from(failure.detail)
            failure = failure.model_copy(update={"detail": detail})

        def plan(snapshot: Snapshot) -> Push | None:
            head = snapshot.heads.get(layout.FAILURES_BRANCH)
            recorded = failures.read(self._git.tree(head))
            updated = failures.adding(recorded, failure)
            if updated == recorded:
                return None
            message = markdown.title(
                f"chore: record that {failure.day} failed on {failure.problem_id}"
            )
            commit = self._git.commit(head, {failures.PATH: failures.render(updated)}, message)
            return Push(layout.FAILURES_BRANCH, commit)

        if not self._git.remote.folder and not self.fetch().heads:
            self.reindex()  # A host makes the first branch that it is given the default one.
        self._deliver(plan)

    def propose(self, publication: Publication) -> Proposal | Delivered:
        """Push the problem's own files to its branch, and see that it has one pull request.

        If the day or the problem is on the main branch already, that is returned as by `publish`.
        If either has a branch already, that proposal is returned, with its own day and problem.
        """
        self._github()  # A missing token should stop this before anything is pushed.
        problem_id = publication.problem.id
        snapshot = self.fetch()
        is_set_up = self._language.repository.manifest in snapshot.tree
        if snapshot.branch not in snapshot.heads or not is_set_up:
            self.reindex()

        def claimant(snapshot: Snapshot) -> str | None:
            claims = dict(snapshot.proposed())
            same_day = (name for name, day in claims.items() if day and day == publication.day)
            return next(same_day, problem_id if problem_id in claims else None)

        def plan(snapshot: Snapshot) -> Push | None:
            if self._already(snapshot, publication) or claimant(snapshot):
                return None
            files = self._files(publication, snapshot)
            commit = self._git.commit(snapshot.head, files, _subject(problem_id))
            return Push(layout.PROPOSAL_PREFIX + problem_id, commit)

        snapshot = self._deliver_and_fetch(plan)
        result = self._already(snapshot, publication) or self._proposal(
            snapshot, claimant(snapshot) or problem_id
        )
        if result is None:
            raise Unavailable(
                f"the branch of {problem_id} was deleted just after the push; run again"
            )
        return result

    def proposal_state(self, problem_id: str) -> Proposal | None:
        """Where a problem's pull request stands. A branch that has none yet is given one.

        After `merged`, call `reindex`. After `closed`, record the failure and then `withdraw`.
        """
        return self._proposal(self.fetch(), problem_id)

    def withdraw(self, problem_id: str) -> None:
        """Delete a problem's branch, which ends its claim. GitHub keeps the commits."""
        branch = layout.PROPOSAL_PREFIX + problem_id
        if head := self.fetch().heads.get(branch):
            self._git.delete_branch(branch, head)

    def export(self, snapshot: Snapshot, publication: Publication, folder: Path) -> None:
        """Write the repository, as it would be with `publication`, into an empty folder."""
        changes = self._files(publication, snapshot)
        changes |= index.build_changes(snapshot, [publication.problem.id])
        stored = snapshot.tree.files(snapshot.tree.paths)
        # The scanner runs outside the sandbox, and would follow a link out of the folder.
        plain = {path: file for path, file in stored.items() if file.mode != LINK}
        write_files(folder, plain | {path: File(new.encode()) for path, new in changes.items()})

    def _files(self, publication: Publication, snapshot: Snapshot) -> dict[str, str]:
        statement = self._settings.repository.publish_statement
        return problem_files(self._publishable(publication), snapshot, statement=statement)

    def _publishable(self, publication: Publication) -> Publication:
        is_allowed = self._settings.repository.publish_statement
        return publication if is_allowed else without_echoes(publication)

    def _revise(
        self,
        changes: Callable[[Snapshot], dict[str, str]],
        *,
        subject: str,
        branch: str,
        body: str,
        dry_run: bool = False,
    ) -> Revision:
        """One commit, delivered as the settings say: `branch` and `body` are a pull request's."""
        delivery = "dry_run" if dry_run else self._settings.repository.delivery
        github = self._github() if delivery == "pull_request" else None
        changed: list[str] = []

        def plan(snapshot: Snapshot) -> Push | None:
            files = changes(snapshot)
            changed[:] = sorted(files)
            if not files or delivery == "dry_run":
                return None
            # An open pull request is brought up to date, so that there is only one.
            earlier = snapshot.heads.get(branch) if github else None
            commit = self._git.commit(snapshot.head, files, subject)
            return Push(branch if github else snapshot.branch, commit, replaces=earlier)

        pushed = self._deliver(plan)
        if pushed and github:
            pull = github.ensure_pull_request(
                branch, pushed.commit, base=self.fetch().branch, title=subject, body=body
            )
            github.update(pull.number, title=subject, body=body)
            return Revision(outcome="proposed", changed=changed, url=pull.url)
        if pushed is None:
            return Revision(outcome="verified" if changed else "unchanged", changed=changed)
        url = self.commit_url(pushed.commit)
        return Revision(outcome="published", changed=changed, commit=pushed.commit, url=url)

    def _prepare(self) -> None:
        if self._is_default:
            self._git.create_local()

    def _snapshot(self, heads: Heads) -> Snapshot:
        latest = self._latest
        if latest is None or latest.heads != heads:
            branch, head = self._git.main_branch(heads, self._settings.repository.branch)
            tree = latest.tree if latest and latest.head == head else self._git.tree(head)
            latest = Snapshot(self._language, self._git, heads, branch, tree)
            latest.require_its_language(every_language(self._settings))
            self._latest = latest
        return latest

    def _deliver(self, plan: Callable[[Snapshot], Push | None]) -> Push | None:
        def confirmed(heads: Heads) -> Push | None:
            if push := plan(self._snapshot(heads)):
                self._before_push()
            return push

        self._prepare()
        return self._git.deliver(confirmed)

    def _deliver_and_fetch(self, plan: Callable[[Snapshot], Push | None]) -> Snapshot:
        pushed = self._deliver(plan)
        return self.fetch() if pushed or self._latest is None else self._latest

    def _already(self, snapshot: Snapshot, publication: Publication) -> Delivered | None:
        problem, day = publication.problem, publication.day
        if day and (published := snapshot.published_days().get(day)):
            return self._delivered(published.problem_id, day, published.commit, already=True)
        name = snapshot.id_of(problem)
        if name is None:
            return None
        solved_on = day_of(snapshot.evidence(name) or {}, layout.evidence_path(name))
        return self._delivered(name, solved_on, snapshot.commit_of(name), already=True)

    def _delivered(self, name: str, day: date | None, commit: str, *, already: bool) -> Delivered:
        url = self.commit_url(commit)
        return Delivered(commit=commit, url=url, problem_id=name, day=day, already=already)

    def _github(self) -> GitHub:
        return GitHub(self._settings.github, self._settings.github.repo or self._git.remote.repo)

    def _push_or_propose_index(
        self,
        plan: Callable[[Snapshot], Push | None],
        plan_branch: Callable[[Snapshot], Push | None],
    ) -> Snapshot:
        if not self._has_index_waiting(snapshot := self.fetch()):
            try:
                snapshot = self._deliver_and_fetch(plan)
            except PushRefused:
                if snapshot.branch not in snapshot.heads:
                    raise
                snapshot = self._deliver_and_fetch(plan_branch)
        if self._has_index_waiting(snapshot):
            body = _index_body(self._language)
            self._pull_request(snapshot, layout.INDEX_BRANCH, _INDEX_TITLE, body)
        elif (needless := snapshot.heads.get(layout.INDEX_BRANCH)) and not snapshot.unindexed:
            self._git.delete_branch(layout.INDEX_BRANCH, needless)
        return snapshot

    def _has_index_waiting(self, snapshot: Snapshot) -> bool:
        """Whether the index's branch is built on the main branch as that is now."""
        head, main = snapshot.heads.get(layout.INDEX_BRANCH), snapshot.head
        return bool(head and main and head != main and self._git.contains(head, main))

    def _pull_request(self, snapshot: Snapshot, branch: str, title: str, body: str) -> PullRequest:
        return self._github().ensure_pull_request(
            branch, snapshot.heads[branch], base=snapshot.branch, title=title, body=body
        )

    def _proposal(self, snapshot: Snapshot, problem_id: str) -> Proposal | None:
        branch = layout.PROPOSAL_PREFIX + problem_id
        proposed, merged = snapshot.proposed_evidence(problem_id), snapshot.evidence(problem_id)
        pull: PullRequest | None
        if proposed and not snapshot.has(problem_id):
            pull = self._pull_request(
                snapshot, branch, _subject(problem_id), _description(proposed)
            )
        else:
            pull = current(self._github().pull_requests(branch), None)
        if pull is None:
            return None
        state = pull.state
        if merged and proposed in (None, merged):
            state = "merged"  # Also if a person squashed it by hand, which GitHub calls closed.
        elif state == "merged" and not self.fetch().evidence(problem_id):
            state = "closed"  # The merge was reverted.
        return Proposal(
            problem_id=problem_id,
            day=day_of(proposed or merged or {}, layout.evidence_path(problem_id)),
            branch=branch,
            number=pull.number,
            url=pull.url,
            state=state,
        )


def _subject(problem_id: str) -> str:
    return f"feat: add LeetCode {problem_id} solution"


def _index_body(language: Language) -> str:
    package = language.repository.package_noun
    places = f"the {package}, the progress file" if package else "the progress file"
    untested = f" Until it is merged, `{language.test_command}` does not build them."
    return (
        "The main branch takes changes only by pull request. This one lists the merged solutions "
        f"in {places} and the README, and is rewritten as more are merged."
    ) + (untested if package else "")


def _description(evidence: dict[str, Any], effect: str = _ADDS) -> str:
    facts = {key: value for key, value in evidence.items() if key != "explanation"}
    return "\n\n".join(
        [
            f"This solution passed the gates listed below. {effect}",
            "## Explanation",
            markdown.block(str(evidence.get("explanation") or "None was given.")),
            "## Evidence",
            markdown.block(layout.to_json(facts), "json"),
        ]
    )
