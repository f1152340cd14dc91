class Solution:
    def blendStrength(self, volumes: List[int], strengths: List[int]) -> float:
        return sum(map(mul, volumes, strengths)) / sum(volumes)
