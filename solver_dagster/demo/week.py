"""The demo's days. The problems, and every reply that is replayed, are model-written."""

from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.config.files import replace_file
from solver_dagster.days.solving.solver import ATTEMPTS
from solver_dagster.problems import samples

_MISTAKES = Path(__file__).with_name("mistakes")


@dataclass(frozen=True)
class DemoDay:
    """Its replies are the files in `mistakes/<slug>/`, and then the sample's right solution."""

    slug: str
    story: str
    explanation: str = ""

    def mistakes(self, suffix: str) -> list[str]:
        """They are kept as text, since an installer would try to compile those in Python."""
        paths = sorted(_MISTAKES.glob(f"{self.slug}/attempt-*{suffix}.txt"))
        return [path.read_text() for path in paths]

    @property
    def outcome(self) -> str:
        """Every language has the same number of mistakes."""
        return "published" if len(self.mistakes(".rs")) < ATTEMPTS else "failed"

    def write_replies(self, replies: Path, suffix: str) -> None:
        folder = replies / self.slug
        replace_file(folder / "exam-1.py", samples.exam(self.slug))
        # A wrong answer that no overflow explains, as in Python, has to be confirmed.
        for second in _MISTAKES.glob(f"{self.slug}/second-exam.py"):
            replace_file(folder / second.name, second.read_text())
        sources = [*self.mistakes(suffix), samples.solution(self.slug, suffix)][:ATTEMPTS]
        for number, source in enumerate(sources, start=1):
            replace_file(folder / f"attempt-{number}{suffix}", source)
            replace_file(folder / f"attempt-{number}.md", self.explanation)


WEEK = (
    DemoDay(
        "count-lit-lamps",
        "The first attempt passes every gate.",
        "Each lamp is 0 or 1, so their sum is the count. O(n) time, O(1) space.",
    ),
    DemoDay(
        "total-freight-charge",
        "A slip in the arithmetic passes the examples. The exam catches it; a repair passes.",
        "Charge each crate the larger of its price and the minimum. O(n) time, O(1) space.",
    ),
    DemoDay(
        "strength-of-a-blend",
        "A wrong answer, a compile error, another wrong answer: nothing is published.",
        "The blend's strength is the mean of the jugs' strengths.",
    ),
    DemoDay(
        "count-calm-stretches",
        "Right, but too slow on the largest inputs. The repair is linear.",
        "A calm run of k readings holds k(k+1)/2 calm stretches, so add that up over the runs.",
    ),
    DemoDay(
        "count-downhill-paths",
        "A tree problem.",
        "Visit each hut once and count its lower children. O(n) time and space.",
    ),
    DemoDay(
        "repack-the-wagons",
        "A linked list. The first reply changes the signature; the repair keeps it.",
        "Walk the train, folding each second wagon into the one before it. O(n) time.",
    ),
    DemoDay(
        "run-a-cloakroom",
        "A design problem: a class and a sequence of calls.",
        "Keep each hook's owner in an array, and scan it for the lowest empty hook.",
    ),
)
