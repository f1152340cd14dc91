class Solution:
    def countCalm(self, levels: List[int], limit: int) -> int:
        calm = 0
        for start in range(len(levels)):
            end = start + 1
            while end < len(levels) and abs(levels[end] - levels[end - 1]) <= limit:
                end += 1
            calm += end - start
        return calm
