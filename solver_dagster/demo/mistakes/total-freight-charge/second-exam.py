def reference(weights, rate, minimum):
    heavy = [weight for weight in weights if weight * rate >= minimum]
    return sum(heavy) * rate + (len(weights) - len(heavy)) * minimum


def valid(weights, rate, minimum):
    fits = all(1 <= amount <= 10**6 for amount in (*weights, rate))
    return fits and 1 <= len(weights) <= 10**4 and 0 <= minimum <= 10**9


def generate(rng, kind):
    most = 6 if kind == "tiny" else 10**6
    length = {"medium": 50, "max": 10**4}.get(kind, rng.randint(1, 5))
    weights = [rng.randint(1, most) for _ in range(length)]
    return [weights, rng.randint(1, most), rng.randint(0, min(most * most, 10**9))]
