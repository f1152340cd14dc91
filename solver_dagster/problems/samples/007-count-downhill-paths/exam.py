def reference(root):
    huts = [height for height in root if height is not None]
    # In level order, places 2i + 1 and 2i + 2 hold the children of the i-th hut.
    return sum(
        height is not None and height < huts[place // 2] for place, height in enumerate(root[1:])
    )


def valid(root):
    huts = [height for height in root if height is not None]
    return len(huts) <= 2000 and all(abs(height) <= 10**4 for height in huts)


def generate(rng, kind):
    size = {"medium": rng.randint(20, 60), "max": 2000}.get(kind, rng.randint(0, 7))
    heights = range(4) if kind == "tiny" else [-(10**4), 10**4, *rng.sample(range(-99, 99), 4)]
    gap_share = rng.choice([0, 0.3, 1])
    root, open_places = [], 1
    for height in rng.choices(heights, k=size):
        while open_places > 1 and rng.random() < gap_share:
            root.append(None)
            open_places -= 1
        root.append(height)
        open_places += 1
    return [root]
