class Solution:
    def shareLifts(self, rooms: List[int]) -> List[List[int]]:
        floors = defaultdict(list)
        for room in rooms:
            floors[room // 100].append(room)
        return list(floors.values())
