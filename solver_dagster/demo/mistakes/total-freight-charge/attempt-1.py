class Solution:
    def totalCharge(self, weights: List[int], rate: int, minimum: int) -> int:
        billed = sum(max(weight, minimum / rate) for weight in weights)
        return int(billed * rate)
