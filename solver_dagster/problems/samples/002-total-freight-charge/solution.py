class Solution:
    def totalCharge(self, weights: List[int], rate: int, minimum: int) -> int:
        return sum(max(weight * rate, minimum) for weight in weights)
