"""Showing that a change works: something has to fail without it and pass with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.tickets import assertions
from solver_dagster.agents.tickets.change_parts import ChangedFile, SortedChange, Texts
from solver_dagster.agents.tickets.changes import Changed
from solver_dagster.agents.tickets.check_scripts import is_test
from solver_dagster.core.text import short_line

Failure = Callable[[Changed], CheckResult | None]
"""The check that fails with these changes, if any does."""

ProofKind = Literal["checks_fixed", "new_tests", "updated_tests", "docs_only", "tests_only"]


class TicketProof(BaseModel, frozen=True):
    kind: ProofKind
    text: str
    failure: CheckResult | None = None
    """How a check fails on the old code."""


class Unproven(Exception):
    """The message says what is missing, to the model and to a person alike."""


def prove(change: SortedChange, failure: Failure) -> TicketProof:
    """For a change with which all checks pass."""
    _refuse_weakening(change.changed)
    if path := change.dropped_module:
        raise Unproven(f"It keeps the tests in {path} from running.")
    if all(file.role == "docs" for file in change.changed):
        text = "Only documentation changes, which needs no proof."
        return TicketProof(kind="docs_only", text=text)
    if not any(file.changes_code for file in change.changed):
        return _only_tests(change, failure)

    before, edited = failure({}), _names(filter(_edits_old_tests, change.changed))
    also = f" It also edits existing tests, in {edited}: review those edits." if edited else ""
    if before and not _old_tests_fail(change, failure):
        text = (
            f"{_command(before)} failed before the change, and passes after it with the "
            "repository's own tests unchanged."
        )
        return TicketProof(kind="checks_fixed", text=text + also, failure=before)
    if before and change.had_tests:  # Else they may have failed for finding no test to run.
        raise Unproven(
            "The checks failed before the change, and still fail with its code and the "
            "repository's own tests and test settings. Changing those is no proof."
        )

    if not any(map(_adds_tests, change.changed)):
        raise Unproven(
            "No test shows that the change does anything. It needs a test that fails on the old "
            "code and passes on the new."
        )
    if not (on_old_code := failure(change.mix("old", lambda file: file.new_tests))):
        raise Unproven(
            "The checks also pass with the new tests on the old code, so these show nothing. It "
            "needs a test that the checks run, and that fails without the change."
        )
    if all(file.changes_only_comments for file in change.changed if file.changes_code):
        raise Unproven("Of the code, it changes only comments.")
    kind: ProofKind = "new_tests"
    if change.had_tests and _old_tests_fail(change, failure):
        kind = _require_fair_updates(change, failure)
    text = (
        f"With the change's {kind.replace('_', ' ')}, {_command(on_old_code)} fails on the old "
        "code and passes on the new."
    )
    return TicketProof(kind=kind, text=text + also, failure=on_old_code)


def _refuse_weakening(changed: Sequence[ChangedFile]) -> None:
    for file in changed:
        line = None
        if file.role in ("test", "rust") and not file.old:
            # A skipped test can still fail on the old code, by importing what is not there.
            line = assertions.skipped_test(file.test_texts[1])
        elif file.role in ("test", "rust", "test_settings"):
            line = assertions.added_skip(*file.test_texts)
        if line := line or (assertions.added_escape(*file.texts) if file.changes_code else None):
            raise Unproven(f"It keeps a test from running, in {file.path}: {short_line(line)}")
    # All files together, so that a test may move.
    texts = [file.test_texts for file in changed if file.role in ("test", "rust")]
    old, new = ("\n".join(pair[side] for pair in texts) for side in (0, 1))
    if line := assertions.lost_assertion(old, new):
        raise Unproven(f"It deletes or loosens a test: {short_line(line)}")


def _only_tests(change: SortedChange, failure: Failure) -> TicketProof:
    edited = [file for file in change.changed if _edits_old_tests(file) or _edits_settings(file)]
    if edited or (failure({}) and change.had_tests):
        where = _names(edited or change.changed)
        raise Unproven(f"It changes what the checks demand, in {where}, and none of the code.")
    if not any(map(_adds_tests, change.changed)):
        raise Unproven("It adds no test, and changes nothing that a test could show.")
    return TicketProof(kind="tests_only", text="It only adds tests, which needs no proof.")


def _old_tests_fail(change: SortedChange, failure: Failure) -> bool:
    if any(file.edits_doc_tests for file in change.changed) and failure({}):
        return True
    return failure(change.mix("new", lambda file: file.old_tests)) is not None


def _require_fair_updates(change: SortedChange, failure: Failure) -> ProofKind:
    """A test that the new code breaks may expect another value, which the old code does not give.

    The old tests alone can also fail a check of coverage, which whole new tests then mend.
    """

    def updates(file: ChangedFile, *, with_new_tests: bool = False) -> Texts:
        if file.role == "test_settings" or not file.new:
            return file.old_tests
        if not file.old:
            return file.new_tests if with_new_tests else file.old_tests
        if file.role == "test_data":
            return file.new_tests
        added = file.new_tests if with_new_tests else {}
        return {**added} | {
            block: assertions.updated(
                old, file.new_tests.get(block, ""), with_new_tests=with_new_tests
            )
            for block, old in file.old_tests.items()
        }

    if broken := failure(change.mix("new", lambda file: updates(file, with_new_tests=True))):
        raise Unproven(
            f"It breaks the repository's own tests ({_command(broken)}), and its edits to them do "
            "more than give them new names or values."
        )
    if not (on_old_code := change.mix("old", updates)):
        return "new_tests"
    if not failure(on_old_code):
        raise Unproven("It loosens a test, which now passes on the old code and on the new.")
    return "updated_tests"


def _adds_tests(file: ChangedFile) -> bool:
    old, new = (Counter(assertions.statements(text)) for text in file.test_texts)
    is_all_tests = file.role in ("rust", "test_data") or is_test(file.path)
    return file.role != "test_settings" and any(
        is_all_tests or assertions.is_assertion(line) for line in new - old
    )


def _edits_old_tests(file: ChangedFile) -> bool:
    """Whether it does more than add lines and change imports."""
    old, new = (assertions.statements(text) for text in file.test_texts)
    lines = (line.rstrip(",") for line in new)
    kept = (line.rstrip(",") for line in old if not assertions.is_import(line))
    return not all(line in lines for line in kept)


def _edits_settings(file: ChangedFile) -> bool:
    return file.role == "test_settings" and not file.path.endswith("conftest.py")


def _names(files: Iterable[ChangedFile]) -> str:
    return short_line(", ".join(file.path for file in files))


def _command(result: CheckResult) -> str:
    return f"`{short_line(result.command, 200)}`"
