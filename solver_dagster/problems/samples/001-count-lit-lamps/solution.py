class Solution:
    def countLit(self, lamps: List[int]) -> int:
        return sum(lamps)
