class Solution:
    def mend(self, text: str, key: str) -> str:
        return "".join(key if each == key else "".join(run) for each, run in groupby(text))
