import re


def reference(calls, arguments):
    hooks, answers = [""] * arguments[0][0], [None]
    for call, (argument,) in zip(calls[1:], arguments[1:], strict=True):
        if call == "ownerAt":
            answers.append(hooks[argument])
        elif call == "release":
            hooks[argument] = ""
            answers.append(None)
        elif "" in hooks:
            answers.append(hooks.index(""))
            hooks[answers[-1]] = argument
        else:
            answers.append(-1)
    return answers


def valid(calls, arguments):
    hooks = arguments[0][0]
    return (
        1 <= hooks <= 1000
        and len(calls) <= 2001
        and all(
            re.fullmatch("[a-z]{1,10}", argument) if call == "hangCoat" else 0 <= argument < hooks
            for call, (argument,) in zip(calls[1:], arguments[1:], strict=True)
        )
    )


def generate(rng, kind):
    hooks = {"wide": rng.choice([1, 1000]), "max": 1000}.get(kind, rng.randint(1, 4))
    count = {"medium": rng.randint(20, 40), "max": 2000}.get(kind, rng.randint(1, 8))
    calls = rng.choices(["hangCoat", "hangCoat", "ownerAt", "release"], k=count)
    owners = ["a", "bo", "cy", "z" * 10]
    arguments = [[rng.choice(owners if call == "hangCoat" else range(hooks))] for call in calls]
    return [["Cloakroom", *calls], [[hooks], *arguments]]
