def reference(weights, rate, minimum):
    return sum(max(weight * rate, minimum) for weight in weights)


def valid(weights, rate, minimum):
    return (
        1 <= len(weights) <= 10**4
        and 1 <= min(*weights, rate) <= max(*weights, rate) <= 10**6
        and 0 <= minimum <= 10**9
    )


def generate(rng, kind):
    if kind == "tiny":
        weights = rng.choices(range(1, 6), k=rng.randint(1, 4))
        return [weights, rng.randint(1, 4), rng.randint(0, 12)]
    length = {"wide": rng.randint(1, 4), "medium": rng.randint(20, 80), "max": 10**4}[kind]
    amounts = [1, 10**6, rng.randint(1, 10**6), rng.randint(1, 1000)]
    minimum = rng.choice([0, 10**9, rng.randint(0, 10**9)])
    return [rng.choices(amounts, k=length), rng.choice(amounts), minimum]
