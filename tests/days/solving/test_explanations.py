"""Which explanation is published, and when it gets a warning."""

import pytest

from solver_dagster.days.solving.explanations import contradiction, of_repair
from solver_dagster.judge.results import Measured
from tests.judge.judges import RUST
from tests.judge.made_up import count_lit

FIRST = "Adds the lamps up, in O(n) time."
SUM, OTHER = count_lit("lamps.iter().sum()"), "fn a() { while b < c { d += e[f]; g.push(h) } }"


@pytest.mark.parametrize(
    ("said", "source", "published"),
    [
        ("I fixed the overflow by using i64.", SUM, FIRST),
        ("Switched to i64. The previous attempt overflowed. Still O(n).", SUM, FIRST),
        ("", SUM, FIRST),
        ("This keeps the borrow checker happy.", SUM, FIRST),
        ("Resolved the compile error by adding the import.", SUM, FIRST),
        ("The sum is an i64, so it no longer overflows.", SUM, FIRST),
        ("I\u2019ve rewritten the loop.", SUM, FIRST),
        ("Same approach as before, but with i64.", SUM, FIRST),
        ("Sums them in one pass, in O(n); I fixed it.", SUM, "Sums them in one pass, in O(n)."),
        ("Removed lamps wait on a stack.", SUM, "Removed lamps wait on a stack."),
        (
            "Fixed it. Counts the ones in a single pass, in O(n) time.",
            SUM,
            "Counts the ones in a single pass, in O(n) time.",
        ),
        ("A window of fixed size slides along.", SUM, "A window of fixed size slides along."),
        ("I replaced the loop.", OTHER, ""),
    ],
)
def test_the_explanation_is_of_the_solution_and_not_of_its_repair(said, source, published):
    earlier = [(FIRST, SUM.replace("sum", "sum::<i64>"))]
    assert of_repair(said, source, earlier, RUST.code) == published


@pytest.mark.parametrize(
    ("explanation", "growth", "is_contradicted"),
    [
        ("Each call takes O(1) time and the store O(n) space.", "linear per call", True),
        ("O(log n) per call, with O(capacity) memory.", "linear per call", True),
        ("It takes O(n log n) time.", "quadratic", True),
        ("It takes O(n log(n)) time.", "linear", False),
        ("Each lookup is O(1), so it is O(n * k) in all.", "quadratic", False),
        ("It takes O(n²) time and O(1) space.", "quadratic", False),
        ("It tries O(2^n) subsets.", "cubic or worse", False),
        ("It takes O(1) time.", "too small to tell", False),
        ("Every call runs in constant time.", "linear per call", True),
        ("Time: O(1)\nSpace: O(n)", "linear per call", True),
        ("Time and space complexity are O(1).", "linear", True),
        ("A naive scan takes O(n^2). This takes O(n).", "quadratic", True),
        ("It takes $O(n \\cdot m)$ time.", "quadratic", False),
        ("It is fast.", "quadratic", False),
    ],
)
def test_a_claim_is_held_against_the_measurement(explanation, growth, is_contradicted):
    found = contradiction(explanation, Measured(seconds=0.05, memory_mb=3, growth=growth))
    assert bool(found) == is_contradicted
