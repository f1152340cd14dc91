"""Showing by running that a change works: something fails without it, and passes with it.

Nothing here reads a test to see whether it is honest. Each question is put to the checks, on some
mixture of the old and the new files.
"""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import Literal

from pydantic import BaseModel

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.tickets.checkout import ProjectCheckout
from solver_dagster.agents.tickets.checkup import missing_dependency
from solver_dagster.agents.tickets.inline_tests import doc_tests
from solver_dagster.agents.tickets.roles import (
    SCRIPT_SUFFIXES,
    Roles,
    added_lines,
    additions_alone,
    edited,
    only_inserts,
    text,
    with_tests_of,
)
from solver_dagster.agents.tickets.tripwire import with_tripwires
from solver_dagster.core.git.checkout import Changed
from solver_dagster.core.git.tree import File
from solver_dagster.core.text import short_line

ProofKind = Literal["checks_fixed", "new_tests", "updated_tests", "docs_only", "tests_only"]

_NAMES_TRIED = 4
_MODULE = re.compile(r"^(?:pub\S* )?mod (\w+);", re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)(#|//) .*")
_NUMBER = re.compile(r"\d+")
_IMPORT_ROOTS = ("", "src", "lib")
_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1""")


class TicketProof(BaseModel, frozen=True):
    kind: ProofKind
    text: str
    failure: CheckResult | None = None
    """How a check fails on the old code."""


class Unproven(Exception):
    """The message says what is missing, to the model and to a person alike."""


class UnfairTest(Unproven):
    """The fault is the blind test's, so no repair of the change can mend it."""


class Prover:
    """A `test` is what the first conversation wrote, and `changed` is what both wrote."""

    def __init__(self, checkout: ProjectCheckout, ticket_text: str) -> None:
        self._checkout, self._ticket = checkout, ticket_text
        self._failure, self._old = checkout.failure, checkout.git.file
        self._roles = Roles(checkout)

    def missing_dependency(self, failure: CheckResult | None) -> str | None:
        """What a failure lacks, unless it is a file that the ticket asks for."""
        lacks = missing_dependency(self._checkout, failure)
        return None if lacks is None or f"{lacks}.py" in self._ticket else lacks

    def accept_test(self, test: Changed) -> CheckResult:
        """How the checks fail because of a blind test. Raises `Unproven` if they do not."""
        if not test:
            raise Unproven("No test was written.")
        self._roles.find_test_scripts(test)
        if others := self._roles.code_in(test) | self._roles.having(test, "docs"):
            raise Unproven(f"Only tests may be written, and these are none: {_listed(others)}.")
        if not self._failure(test):
            raise Unproven(
                "The checks pass with the new tests on the old code, so either they do not run "
                "those tests, or the tests do not show what the ticket asks for."
            )
        if (failure := self._failure_caused_by(test)) is None:
            raise Unproven("The checks failed before, and the new tests add no failure to that.")
        lacks = self.missing_dependency(failure)
        if lacks and not self._is_new_module(lacks):
            raise Unproven(
                f"The tests fail for lack of {short_line(lacks)}, which is not installed."
            )
        return failure

    def keeping(self, test: Changed, changed: Changed) -> Changed:
        """The change, with the blind test as it was written."""
        inline = self._roles.having(test, "code")
        kept = {p: with_tests_of(p, changed.get(p, self._old(p)), test[p]) for p in inline}
        return changed | test | {path: file for path, file in kept.items() if file}

    def frozen(self, test: Changed) -> list[str]:
        """The files of a blind test that hold no code."""
        return sorted(test.keys() - self._roles.having(test, "code").keys())

    def prove(self, test: Changed, changed: Changed) -> TicketProof:
        """For a change with which all checks pass. Raises `Unproven`."""
        self._roles.find_test_scripts(changed)
        if failure := self._failure_caused_by(test) if test else None:
            return self._by_blind_test(test, changed, failure)
        if not self._roles.code_in(changed):
            return self._without_code(changed)
        if failure := self._failure({}):
            return self._by_failing_check(changed, failure)
        raise Unproven(
            "It changes code, and no test fails without that. As no test was written for the "
            "ticket beforehand, only documentation and tests may change."
        )

    def edits_to_review(
        self, test: Changed, changed: Changed, proof: TicketProof | None
    ) -> Changed:
        """What changes the checks' demands, other than by adding tests."""
        is_updated = bool(proof and proof.kind == "updated_tests")

        def is_an_edit(path: str, file: File | None) -> bool:
            if (old := self._old(path)) is None:
                return self._roles.of(path, file) == "settings" or path.endswith("conftest.py")
            is_blind_addition = path in test and only_inserts(text(old), text(test[path]))
            return is_updated or not is_blind_addition

        found = {p: it for p, it in self._roles.tests_in(changed).items() if is_an_edit(p, it)}
        return found | self._inseparable_edits(changed)

    def _failure_caused_by(self, test: Changed) -> CheckResult | None:
        """A check that failed before, such as a linter, proves nothing by failing again."""
        failing: list[str] = []
        while before := self._failure({}, failing):
            failing.append(before.command)
        if failure := self._failure(test, failing):
            return failure
        for command in failing:
            others = set(failing) - {command}
            before, failure = self._failure({}, others), self._failure(test, others)
            if not (before and failure):
                continue
            is_named = any(_is_named_in(failure, path) for path in self.frozen(test))
            is_new = is_named or _NUMBER.sub("", before.output) != _NUMBER.sub("", failure.output)
            if is_new and not self._passes_without(self._own_tests() - test.keys(), test, others):
                return failure
        return None

    def _by_blind_test(self, test: Changed, changed: Changed, failure: CheckResult) -> TicketProof:
        roles = self._roles
        if not roles.code_in(changed):
            raise Unproven("It makes the test pass without changing any code.")
        if is_updated := bool(self._failure(roles.mix(code=changed, tests=test))):
            self._require_fair_updates(test, changed)
        self._require_running(test, changed, failure)
        self._refuse_stand_ins(test, changed, failure)
        self._refuse_made_up_names(test, changed)
        touches_old_tests = any(self._old(p) or roles.of(p, it) != "test" for p, it in test.items())
        if touches_old_tests and self._own_tests() and not is_updated:
            is_updated = bool(self._failure(roles.mix(code=changed, tests={})))
        said = (
            f"With a test that was written before the change and without sight of it, "
            f"{_command(failure)} fails on the old code and passes on the new."
        )
        if is_updated or self._inseparable_edits(changed):
            said += " Existing tests or test settings had to change: review those edits."
            return TicketProof(kind="updated_tests", text=said, failure=failure)
        return TicketProof(kind="new_tests", text=said, failure=failure)

    def _require_fair_updates(self, test: Changed, changed: Changed) -> None:
        """For when the checks pass only with the second conversation's edits to tests."""
        roles = self._roles
        edits = {path: file for path, file in roles.tests_in(changed).items() if path not in test}
        around = roles.having(edits, "support", "settings")
        if around and not self._failure(test | around):
            raise Unproven(
                f"Its edits to {_listed(around)} make the test pass on the old code too."
            )
        if not self._failure(roles.mix(code={}, tests=edits)):
            raise Unproven(
                f"It breaks the repository's own tests, and its edits to {_listed(edits)} only "
                "delete or loosen those: they also pass on the old code."
            )
        cases = roles.having(edits, "test").keys()
        helpers = {p for p in roles.having(edits, "support") if p.endswith(SCRIPT_SUFFIXES)}
        others = cases | (self._own_tests() - test.keys() if helpers else set())
        unhelped = {path: file for path, file in changed.items() if path not in helpers}
        if (cases or helpers) and not self._passes_without(others, unhelped):
            where = _listed(cases | helpers)
            raise Unproven(f"The test passes only together with the edits to {where}.")

    def _by_failing_check(self, changed: Changed, failure: CheckResult) -> TicketProof:
        if self._inseparable_edits(changed) or self._failure(
            self._roles.mix(code=changed, tests={})
        ):
            raise Unproven(
                "The checks failed before the change, and still fail with its code and the "
                "repository's own tests and test settings. Changing those is no proof."
            )
        self._refuse_stand_ins({}, changed, failure)
        failing = [path for path in self._own_tests() if _is_named_in(failure, path)]
        self._require_running(failing, changed, failure)
        text = (
            f"{_command(failure)} failed before the change, and passes after it with the "
            "repository's own tests unchanged."
        )
        return TicketProof(kind="checks_fixed", text=text, failure=failure)

    def _without_code(self, changed: Changed) -> TicketProof:
        roles = self._roles
        if not (tests := roles.tests_in(changed)):
            text = "Only documentation changes, which needs no proof."
            return TicketProof(kind="docs_only", text=text)
        settings = roles.having(tests, "settings")
        had_tests = self._own_tests() or any(map(self._old, tests))
        is_first_test = roles.having(tests, "test") and not had_tests  # Finding none is a failure.
        if settings or (self._failure({}) and not is_first_test):
            where = _listed(settings or tests)
            raise Unproven(f"It changes what the checks demand, in {where}, and none of the code.")
        if not any(
            "".join(added_lines(self._old(p), it).values()).strip() for p, it in tests.items()
        ):
            raise Unproven("It only takes tests away.")
        return TicketProof(kind="tests_only", text="Only tests change, which needs no proof.")

    def _require_running(
        self, tests: Iterable[str], changed: Changed, failure: CheckResult
    ) -> None:
        """Whatever keeps a test from failing, be it in a setting or in the code, shows here."""
        tripped: Changed = {}
        for path in tests:
            if (file := changed.get(path, self._old(path))) and self._roles.holds_tests(path, file):
                new_lines = added_lines(self._old(path), file)
                if source := with_tripwires(path, text(file), new_lines, failure.output):
                    tripped[path] = edited(file, source)
        if tripped and not self._failure(changed | tripped):
            raise Unproven(
                f"With the change, the checks also pass if the tests in {_listed(tripped)} are "
                "made to fail. So those tests no longer run to their end, or no longer count."
            )

    def _refuse_stand_ins(self, test: Changed, changed: Changed, failure: CheckResult) -> None:
        """A new file can pose as a package, or patch the code only while the checks run."""
        # Deeper down, a framework may find it by itself, as it does a migration.
        on_top = {
            path: file
            for path, file in self._roles.code_in(changed).items()
            if not self._old(path)
            and posixpath.dirname(path.removesuffix("/__init__.py")) in _IMPORT_ROOTS
        }
        rest = {path: file for path, file in changed.items() if path not in on_top}
        lacks = self.missing_dependency(self._failure(rest)) if on_top else None
        if lacks and self._is_imported(lacks):
            raise Unproven(
                f"The new {_listed(on_top)} stands in for {short_line(lacks)}, which the "
                "repository imports and which is not installed. It has to come from `setup`."
            )
        asked = " ".join([self._ticket, failure.output])
        imported = _names_in(" ".join([self._added_text(test), failure.lacks or ""]))
        unasked = {
            path: file
            for path, file in on_top.items()
            if posixpath.basename(path) not in asked
            and imported.isdisjoint(_names_in(posixpath.splitext(path)[0]) - set(_IMPORT_ROOTS))
        }
        if unasked and not self._failure(test | unasked):
            raise Unproven(
                f"The new {_listed(unasked)} would make the checks pass with none of the existing "
                "code changed, and the ticket asks for no such file."
            )

    def _refuse_made_up_names(self, test: Changed, changed: Changed) -> None:
        """A test of a name that nobody asked for is passed by adding that name, bug or no bug."""
        code = self._roles.code_in(self._roles.mix(code=changed, tests={}))
        new_files = (posixpath.splitext(path)[0] for path in code if not self._old(path))
        in_test, in_code = self._added_text(test), "\n".join([self._added_text(code), *new_files])
        # A word of a message or of data is no name, unless all that it comes from is a comment.
        shared = _names_in(_STRING.sub("", in_test)) & _names_in(_STRING.sub("", in_code))
        shared |= _names_in(in_test) & _names_in(in_code) - _names_in(_COMMENT.sub("", in_code))
        new = sorted(name for name in shared if not self._checkout.mentions(rf"\b{name}\b"))
        asked = [name for name in new if _as_words(name) in _as_words(self._ticket)]
        unasked = [name for name in new if name not in asked]
        if not (unasked and self._passes_by_additions(code, changed)):
            return
        name = self._first_needed(unasked, changed)
        # What a ticket asks for can have parts that it does not name, such as a parameter.
        if name and not self._first_needed(asked, changed):
            raise UnfairTest(
                f"The test passes by using the new {name}, which the ticket does not ask for, and "
                "needs no change to the existing code. If it is wanted, name it in the ticket."
            )

    def _passes_by_additions(self, code: Changed, changed: Changed) -> bool:
        """Whether the test does without the change's edits to existing lines of code."""
        edits = [p for p, it in code.items() if not only_inserts(text(self._old(p)), text(it))]

        def undone(path: str, last: bool) -> File | None:
            file = additions_alone(self._old(path), code[path], last=last)
            return with_tests_of(path, file, changed[path])

        return any(
            not self._failure(changed | {path: undone(path, last) for path in edits})
            for last in (True, False)
        )

    def _first_needed(self, names: Iterable[str], changed: Changed) -> str | None:
        """One that the tests take from the code. Any other would do in both: it is no keyword."""
        for name in sorted(names, key=len, reverse=True)[:_NAMES_TRIED]:
            rename = partial(re.compile(rf"\b{name}\b").sub, f"{name[0]}0{name[1:]}")
            renamed = {
                path if self._old(path) else rename(path): file and edited(file, rename(text(file)))
                for path, file in changed.items()
            }
            if not self._failure(renamed) and self._failure(
                self._roles.mix(code=renamed, tests=changed)
            ):
                return name
        return None

    def _added_text(self, changed: Changed) -> str:
        added = (added_lines(self._old(path), file) for path, file in changed.items())
        return "\n".join(line for lines in added for line in lines.values())

    def _is_new_module(self, name: str) -> bool:
        return _as_words(name) in _as_words(self._ticket) and not self._is_imported(name)

    def _is_imported(self, name: str) -> bool:
        """A relative import, or a path, names one of the repository's own files."""
        return self._checkout.mentions(rf"(import|from|require)[\s('\"]+{re.escape(name)}\b")

    def _passes_without(
        self, paths: Iterable[str], changed: Changed, skipping: Collection[str] = ()
    ) -> bool:
        """Some test runners fail on a file that is missing, and others on one that is empty."""
        files = {p: it for p in paths if (it := changed.get(p, self._old(p)))}
        inline = {
            p: with_tests_of(p, it, None) for p, it in self._roles.having(files, "code").items()
        }
        emptied = {path: edited(file, "") for path, file in files.items()}
        return any(
            not self._failure(changed | it | inline, skipping)
            for it in (dict.fromkeys(files), emptied)
        )

    def _own_tests(self) -> set[str]:
        paths = self._checkout.git.versions
        likely = (p for p in paths if p.endswith(".rs") or self._roles.of(p, None) == "test")
        return {path for path in likely if self._roles.holds_tests(path, self._old(path))}

    def _inseparable_edits(self, changed: Changed) -> Changed:
        """Tests that cannot be put back beside the new code: doc tests, and a lost module's."""
        found: Changed = {}
        for path, file in self._roles.having(changed, "code").items():
            old, new = text(self._old(path)), text(file)
            modules = set(_MODULE.findall(old)) - set(_MODULE.findall(new))
            is_lost = not file and self._roles.holds_tests(path, self._old(path))
            if is_lost or modules or doc_tests(old) - doc_tests(new):
                found[path] = file
        return found


def _as_words(name_or_text: str) -> str:
    """So that `averagePrice` and `average_prices` are both found in "the average price"."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name_or_text)
    return "".join(f" {word.lower().removesuffix('s')} " for word in words)


def _names_in(source: str) -> set[str]:
    return set(re.findall(r"\b[A-Za-z_][A-Za-z0-9_]+\b", source))


def _is_named_in(failure: CheckResult, path: str) -> bool:
    return posixpath.basename(path) in failure.command + failure.output


def _listed(paths: Iterable[str]) -> str:
    return short_line(", ".join(sorted(paths)))


def _command(result: CheckResult) -> str:
    return f"`{short_line(result.command, 200)}`"
