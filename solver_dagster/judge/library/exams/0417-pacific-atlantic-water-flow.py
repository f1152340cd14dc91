# Signature: (i32[][]) -> i32[][]
"""A model-written exam for problem 417."""

from itertools import product


def reference(heights):
    rows, columns, found = len(heights), len(heights[0]), []
    for start in product(range(rows), range(columns)):
        wet = [start]
        for r, c in wet:
            wet += [
                (y, x)
                for y, x in around(heights, r, c)
                if heights[y][x] <= heights[r][c] and (y, x) not in wet
            ]
        if any(0 in cell for cell in wet) and any(
            r == rows - 1 or c == columns - 1 for r, c in wet
        ):
            found.append(list(start))
    return found


def fast(heights):
    rows, columns = len(heights), len(heights[0])

    def uphill_from(row, column):
        queue = [(row, c) for c in range(columns)] + [(r, column) for r in range(rows)]
        seen = set(queue)
        for r, c in queue:
            for y, x in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
                is_new = 0 <= y < rows and 0 <= x < columns and (y, x) not in seen
                if is_new and heights[y][x] >= heights[r][c]:
                    seen.add((y, x))
                    queue.append((y, x))
        return seen

    return sorted(map(list, uphill_from(0, 0) & uphill_from(rows - 1, columns - 1)))


def valid(heights):
    return is_grid(heights, 200) and all(within(row, 1, 200, 0, 10**5) for row in heights)


def generate(rng, kind):
    rows, columns = sides(rng, kind, 9, 200)
    if rng.random() < 0.2:  # One slope that winds through every row.
        return [[list(range(r * columns, (r + 1) * columns))[:: (-1) ** r] for r in range(rows)]]
    cells = numbers(rng, kind, rows * columns, 0, 10**5)
    return [[cells[r * columns : (r + 1) * columns] for r in range(rows)]]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values


def sides(rng, kind, medium, most):
    if kind == "max":
        return rng.choice([(most, most)] * 6 + [(1, most), (most, 1)])
    longest = medium if kind == "medium" else 5
    return rng.randint(1, longest), rng.randint(1, longest)


def is_grid(grid, most):
    widths = set(map(len, grid))
    return 1 <= len(grid) <= most and len(widths) == 1 and 1 <= widths.pop() <= most


def around(grid, r, c):
    steps = (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
    return [(y, x) for y, x in steps if 0 <= y < len(grid) and 0 <= x < len(grid[0])]
