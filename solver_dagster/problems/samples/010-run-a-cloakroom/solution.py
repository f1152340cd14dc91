class Cloakroom:
    def __init__(self, hooks: int):
        self.owners = [""] * hooks

    def hangCoat(self, owner: str) -> int:
        if "" not in self.owners:
            return -1
        hook = self.owners.index("")
        self.owners[hook] = owner
        return hook

    def ownerAt(self, hook: int) -> str:
        return self.owners[hook]

    def release(self, hook: int) -> None:
        self.owners[hook] = ""
