class Solution:
    def repackWagons(self, loads: List[int]) -> List[int]:
        return [sum(loads[at : at + 2]) for at in range(0, len(loads), 2)]
