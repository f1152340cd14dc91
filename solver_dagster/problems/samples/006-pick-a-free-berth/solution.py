class Solution:
    def freeBerth(self, berths: int, booked: List[int]) -> int:
        taken = set(booked)
        return next((berth for berth in range(1, berths + 1) if berth not in taken), -1)
