"""An answer can be larger than any driver writes, such as that of 3Sum on -1500 to 1500."""

from solver_dagster.judge.exam.runner import Batch, ExamRunner


def test_an_input_whose_answer_no_driver_would_write_stays_legal_and_unanswered(judge):
    exam = ExamRunner(judge.language.sandbox, "reference = lambda n: 'x' * n\nvalid = bool")
    batch = Batch("large", [{"line": f"[{n}]"} for n in (17 << 20, 2)], total_steps=100)
    huge, small = exam.run({"all": batch}).records["all"]
    assert (huge.valid, huge.expected is None, small.expected) == (True, True, "xx")
