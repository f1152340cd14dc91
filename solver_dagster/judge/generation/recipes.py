"""Which inputs the judge makes. Each list begins with what is cheapest, or most telling."""

from dataclasses import dataclass, field, replace
from itertools import product
from math import inf, prod
from random import Random

from solver_dagster.judge.results import InputKind
from solver_dagster.problems.relations import Ranges

MOST_ELEMENTS = 10**6
NEAR_MISS = "near miss"
"""An order in which lists and texts are all alike up to their last elements. Later arguments are
half as large as they may be, since a pattern or a window then costs the most to slide along."""

_HARD_CASES: list[tuple[tuple[str, ...], str | None]] = [
    (("any",), "random"),
    (("highest",), "equal"),
    (("any",), NEAR_MISS),
    (("any",), "rising"),
    (("lowest", "highest"), "equal"),
    (("stretched",), None),
    (("ends",), "alternating"),
    (("any",), "falling"),
    (("highest", "lowest"), "equal"),
    (("high",), "random"),
    (("lowest",), NEAR_MISS),
    (("lowest",), "equal"),
    (("tiled",), None),
    (("low",), "random"),
    (("padded",), None),
    (("counting",), "random"),
    (("counting",), "rising"),
    (("ends",), "spike"),
    (("any",), "mountain"),
    (("ends",), "runs"),
]
_OTHER_LARGE = 32
_CORNERS, _CARELESS_LARGE = 60, 10
_MOST_MAGNITUDE = 2**63


@dataclass(frozen=True)
class Recipe:
    """What is left open is decided by `seed`, and alike at every size.

    `sources` are taken by the arguments in turn. With `fill`, lengths are as near to `size` as
    the bounds allow. A `careless` input ignores the traits, and only serves to try `valid`.
    """

    seed: str
    size: int
    magnitude: float = inf
    sources: tuple[str, ...] = ()
    order: str | None = None
    fill: bool = False
    careless: bool = False
    forced: Ranges = field(default_factory=dict)


def compared(seed: int, effort: int, greatest: float) -> dict[str, tuple[InputKind, list[Recipe]]]:
    """In series that each grow in one way, since `reference` may be slow in either."""
    greatest = min(max(greatest, 100), _MOST_MAGNITUDE)

    def series(
        name: str, count: int, sizes: tuple[int, int], magnitudes: tuple[float, float]
    ) -> list[Recipe]:
        return [
            Recipe(
                f"{seed} {name} {at}",
                size=round(_between(*sizes, at / count / effort)),
                magnitude=_between(*magnitudes, at / count / effort),
            )
            for at in range(count * effort)
        ]

    return {
        "tiny": ("tiny", series("tiny", 50, (3, 9), (3, 40))),
        "wide": ("wide", series("wide", 80, (3, 9), (40, greatest**2))),
        "long": ("medium", series("long", 30, (9, 300 * effort), (5, 2000))),
        "long and wide": ("medium", series("both", 20, (9, 300 * effort), (greatest, greatest))),
    }


def corners(seed: int, singles: Ranges) -> list[Recipe]:
    """Single numbers at their ends and around zero together, as in `[-2**31, -1]`."""
    choices = [
        [(place, (each, each)) for each in sorted({low, -1, 0, 1, high}) if low <= each <= high]
        for place, (low, high) in singles.items()
    ]
    rng = Random(f"{seed} corners")
    drawn = (map(rng.choice, choices) for _ in range(_CORNERS))
    rows = product(*choices) if prod(map(len, choices)) <= _CORNERS else drawn
    return [Recipe(f"{seed} corner {at}", 4, forced=dict(row)) for at, row in enumerate(rows)]


def largest(seed: int) -> list[Recipe]:
    chosen = [*_HARD_CASES, *[((), None)] * _OTHER_LARGE]
    return [
        Recipe(f"{seed} max {at}", MOST_ELEMENTS, inf, sources, order, fill=True)
        for at, (sources, order) in enumerate(chosen)
    ]


def sparse(seed: int) -> list[Recipe]:
    """Few elements, far apart: the worst case for a loop over values."""
    sources = [
        ("ends",),
        ("ends", "highest"),
        ("ends", "lowest"),
        ("highest",),
        ("any",),
        ("high",),
    ]
    return [
        Recipe(f"{seed} sparse {at}", size, inf, each, order, fill=True)
        for at, (size, order) in enumerate([(2, "alternating"), (5, "spike")])
        for each in sources
    ]


def careless(seed: int) -> list[Recipe]:
    return [Recipe(f"{seed} careless {at}", 8, 30, careless=True) for at in range(40)]


def careless_at(seed: int, size: int) -> list[Recipe]:
    """The plainest shapes, which break most promises."""
    return [replace(each, size=size, careless=True) for each in largest(seed)[:_CARELESS_LARGE]]


def _between(first: float, last: float, share: float) -> float:
    return float(first * (last / first) ** share)
