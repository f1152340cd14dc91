class Solution:
    def countCalm(self, levels: List[int], limit: int) -> int:
        calm = run = 1
        for before, after in pairwise(levels):
            run = run + 1 if abs(before - after) <= limit else 1
            calm += run
        return calm
