# Model-written. It follows prelude.py.
# ruff: noqa
def reference(h, w, across, down):
    def widest(cuts, end):
        return max(b - a for a, b in itertools.pairwise([0, *sorted(cuts), end]))

    return widest(across, h) * widest(down, w) % MOD


fast = reference


def valid(h, w, across, down):
    return all(
        2 <= end <= 10**9 and within(cuts, 1, 10**5, 1, end - 1) and len(set(cuts)) == len(cuts)
        for end, cuts in ((h, across), (w, down))
    )


def generate(rng, kind):
    ends = [number(rng, kind, 2, 10**9) for _ in "hw"]
    return [
        *ends,
        *(rng.sample(range(1, end), min(end - 1, size(rng, kind, 1, 500, 10**5))) for end in ends),
    ]
