def reference(volumes, strengths):
    salt = sum(volume * strength for volume, strength in zip(volumes, strengths, strict=True))
    return salt / sum(volumes)


def valid(volumes, strengths):
    return (
        1 <= len(volumes) == len(strengths) <= 10**4
        and 1 <= min(volumes) <= max(volumes) <= 10**6
        and 0 <= min(strengths) <= max(strengths) <= 100
    )


def generate(rng, kind):
    length = {"medium": rng.randint(20, 80), "max": 10**4}.get(kind, rng.randint(1, 4))
    if kind == "tiny":
        return [rng.choices(range(1, 5), k=length), rng.choices(range(5), k=length)]
    volumes = rng.choices([1, 10**6, rng.randint(1, 10**6)], k=length)
    return [volumes, rng.choices([0, 100, rng.randint(0, 100)], k=length)]
