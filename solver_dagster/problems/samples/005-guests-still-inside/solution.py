class Solution:
    def stillInside(self, scans: List[int]) -> List[int]:
        return [badge for badge, count in Counter(scans).items() if count % 2]
