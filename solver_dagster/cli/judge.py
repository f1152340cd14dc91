"""`solver judge`: anyone's solutions, with no day and no publication."""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer
from pydantic_core import to_jsonable_python

from solver_dagster.cli.context import AsJson, ExamFile, NewExam, optional_workspace
from solver_dagster.cli.output import finish, print_error, print_json, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.cli.start import problem_and_files
from solver_dagster.core.config.files import MAX_FILE_BYTES, read_text
from solver_dagster.core.errors import BadInput
from solver_dagster.judge.preview import preview
from solver_dagster.languages.language import Code
from solver_dagster.languages.registry import language_of, language_of_file
from solver_dagster.practice.record import PracticeRecord
from solver_dagster.practice.session import InputResult, PracticeJudgement, PracticeSession
from solver_dagster.practice.sources import read_solution, saves
from solver_dagster.problems.examples import read_input
from solver_dagster.problems.notation import Unreadable
from solver_dagster.problems.problem import Problem, interface_of

app = typer.Typer()

_INTERNAL: Any = {"accepted_answers": True, "counterexample": {"kind", "own", "doubt", "source"}}

# It judges one file's source, prints the result and returns the exit status.
Step = Callable[[Path, str], int]


@app.command()
def judge(
    context: typer.Context,
    reference: Annotated[
        str | None,
        typer.Argument(
            metavar="[PROBLEM]", help="The problem. Omit it in a folder from `solver start`."
        ),
    ] = None,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]")] = None,
    exam: ExamFile = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, help="Repeat the inputs of the verdict that printed this seed."),
    ] = None,
    as_json: AsJson = False,
    own_inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="TEXT",
            help="Run only this input, with one argument a line; repeat it for more. `-` reads "
            "standard input.",
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Judge again at each save.")] = False,
    new_exam: NewExam = False,
) -> None:
    """Judge solutions, also plain LeetCode snippets, on the examples and an exam."""
    workspace, problem, files = problem_and_files(
        context, reference, files or [], optional_workspace
    )
    if new_exam and own_inputs:
        raise BadInput("--input never asks the model; run --new-exam without it first")
    supplied = read_text(exam) if exam else None
    session = PracticeSession(workspace, problem, supplied, seed, new_exam=new_exam)
    inputs, record = [_arguments(problem, text) for text in own_inputs or ()], PracticeRecord()

    def step(file: Path, source: str) -> int:
        nonlocal session
        if watch and (latest := record.completed(session.problem)) != session.problem:
            session = PracticeSession(workspace, latest, supplied, seed)  # After a `solver send`.
        settings = workspace.settings
        session.language = language_of_file(file, settings) or language_of(settings)
        if inputs:
            return _run_inputs(session, as_json, inputs, file, source)
        judgement = _judge_source(session, as_json, watch, file, source)
        if len(files) == 1:  # Several files are being compared, and need not be the person's.
            record.note_verdict(session.problem, file, source, judgement)
        if not judgement.passed:
            return 1
        return session.exam_error.exit_status if session.exam_error else 0

    if not watch:
        finish(_round(step, files).values())
    statuses: dict[Path, int] = {}
    for file in files:
        read_text(file)  # Waiting for a file that is not there would hide a typing error.
    with suppress(KeyboardInterrupt):
        for saved in saves(files):
            statuses |= dict.fromkeys(saved, 1)  # Until it has its verdict.
            statuses |= _round(step, saved)
            _note(f"{datetime.now().astimezone():%X} Waiting for a save. Ctrl-C ends this.\n")
    finish(statuses.values())


def _round(step: Step, files: list[Path]) -> dict[Path, int]:
    """A file that cannot be read does not stop the others."""
    statuses = {}
    with showing_progress(len(files)) as advance:
        for file in files:
            try:
                source = read_solution(file)
            except BadInput as error:
                print_error(error)
                statuses[file] = error.exit_status
            else:
                statuses[file] = step(file, source)
            advance()
    return statuses


def _judge_source(
    session: PracticeSession, as_json: bool, watch: bool, file: Path, source: str
) -> PracticeJudgement:
    def before_asking() -> None:
        _note(f"{file}: the examples pass. Asking the model for an exam.")

    judgement = (session.judge_again if watch else session.judge)(source, before_asking)
    if as_json:
        fields = judgement.model_dump(exclude=_INTERNAL)
        print_json({"file": str(file), **fields, "prints": session.prints(source, judgement)})
    else:
        _print_judgement(file, judgement, session.language.code)
        _print_prints(session.prints(source, judgement))
    return judgement


def _run_inputs(
    session: PracticeSession, as_json: bool, inputs: list[list[Any]], file: Path, source: str
) -> int:
    verdicts = set()
    for args in inputs:
        result = session.run_input(source, args)
        verdicts.add(result.verdict)
        if as_json:
            print_json({"file": str(file), **to_jsonable_python(result)})
        else:
            _print_result(file, result, session, is_one_of_several=len(inputs) > 1)
        if result.verdict in ("compile_error", "forbidden"):
            break
    return 0 if verdicts <= {None, "accepted"} else 1


def _arguments(problem: Problem, text: str) -> list[Any]:
    if text == "-" and len(text := sys.stdin.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise BadInput(f"the input is larger than the limit of {MAX_FILE_BYTES:,} characters")
    try:
        return read_input(text, interface_of(problem))
    except Unreadable as fault:
        example = "\n".join(preview(value, 200) for value in problem.examples[0].args)
        raise BadInput(
            f"the input cannot be used: {fault}. Write one argument a line, such as\n{example}",
            reason="bad_own_input",
        ) from None


def _print_judgement(file: Path, judgement: PracticeJudgement, code: Code) -> None:
    seed = "" if judgement.seed is None else f", seed {judgement.seed}"
    is_sure = judgement.verdict == "accepted" and not judgement.undecided
    style = "red" if not judgement.passed else "green" if is_sure else "yellow"
    cases = f"{judgement.cases_run} case{'s' * (judgement.cases_run != 1)}"
    say(f"{file}: {judgement.verdict} ({cases}{seed})", style=style)
    if judgement.diagnostics:
        say(indent(code.located(judgement.diagnostics, file), "  "))
    if judgement.expected_from and "\nExpected:" in judgement.diagnostics:
        say(f"  The expected answer is from {judgement.expected_from}", style="dim")
    if judgement.measured:
        say(f"  Measured: {judgement.measured.summary}")
    if judgement.reach and judgement.passed:
        say(f"  Reach: {judgement.reach.summary}", style="dim")
    for line in judgement.warnings:
        say(indent(f"Warning: {code.located(line, file)}", "  "), style="yellow")
    for line in judgement.not_checked:
        say(f"  Not checked: {line}", style="dim")


def _print_result(
    file: Path, result: InputResult, session: PracticeSession, *, is_one_of_several: bool
) -> None:
    style = {None: "yellow", "accepted": "green"}.get(result.verdict, "red")
    say(f"{file}: {result.verdict or 'answered'} (your input)", style=style)
    if result.verdict in ("compile_error", "forbidden"):
        say(indent(session.language.code.located(result.diagnostics, file), "  "))
        return
    if is_one_of_several:
        say(f"  Input:     {preview(result.args)}")
    if result.diagnostics:
        say(f"  The solution {session.language.code.located(result.diagnostics, file)}.")
    else:
        say(f"  Answer:    {preview(result.got)}")
    if result.expected is not None:
        say(f"  Reference: {preview(result.expected)}")
        say(f"  The reference is from {result.expected_from}", style="dim")
    if not session.has_exam:
        say("  Not checked: there is no exam yet, so no reference to compare with.", style="dim")
    elif result.valid is False:
        say("  Not checked: the exam finds that this input breaks the constraints.", style="dim")
    elif result.expected is None:
        say("  Not checked: the exam's reference gave no answer to this input.", style="dim")
    elif result.verdict is None:
        say("  Not checked: several answers can be right, and the exam cannot tell.", style="dim")
    _print_prints(result.prints)


def _print_prints(prints: str) -> None:
    if prints:
        say("  It printed:")
        say(indent(prints.rstrip("\n"), "    | ", lambda _: True))


def _note(text: str) -> None:
    say(text, style="dim", stderr=True)
