class Solution:
    def keepRecords(self, throws: List[int]) -> int:
        kept = 0
        for distance in throws:
            if kept == 0 or distance > throws[kept - 1]:
                throws[kept] = distance
                kept += 1
        return kept
