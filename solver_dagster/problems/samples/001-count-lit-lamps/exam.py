def reference(lamps):
    return lamps.count(1)


def valid(lamps):
    return 1 <= len(lamps) <= 10**4 and set(lamps) <= {0, 1}


def generate(rng, kind):
    longest = {"tiny": 8, "wide": 16, "medium": 100, "max": 10**4}[kind]
    length = longest if kind == "max" else rng.randint(1, longest)
    share_lit = rng.random()
    return [rng.choices([1, 0], [share_lit, 1 - share_lit], k=length)]
