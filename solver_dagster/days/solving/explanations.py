"""The explanation that is published: of the final solution, and held against the measurement."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from solver_dagster.judge.results import GROWTHS, Measured
from solver_dagster.languages.language import Code

_MENDED = "(?:fixed|corrected|resolved|addressed|rewritten|repaired)"
_CHANGED = (
    rf"(?:{_MENDED}|changed|replaced|switched|updated|added|removed|rewrote|adjusted|modified"
    "|widened|refactored|converted|optimi[sz]ed|cast)"
)
_FAULT = "(?:bug|mistake|failure|issue|error|overflow|timeout|panic|warning|failing test)s?"
_ABOUT_THE_REPAIR = re.compile(
    rf"(?-i:\bI)(?:['\u2019]ve| have)? (?:also |now )?{_CHANGED}\b"
    rf"|\bwe(?:['\u2019]ve| have)? {_MENDED}"
    rf"|^\W*{_CHANGED}(?: (?:the|an?|it|to|from|by|all|overflow|integer|[iu]\d+)\b| `|:|\W*$)"
    r"|^\W*(?:sorry|apologies|oops|good catch|you(?:.re| are) right|fix(?:es)?:|same \w+ as)"
    r"|\b(?:previous|last|earlier|rejected|original|prior|old|revised|corrected|updated) "
    r"(?:attempt|version|solution|submission|code|implementation|approach)\b"
    rf"|\b(?:the|this|my) (?:[\w-]+ ){{0,2}}{_FAULT} (?:was|came|occurred|is {_MENDED})\b"
    rf"|\b(?:avoid|prevent|fix|resolv|address|correct)\w* the (?:[\w-]+ ){{0,2}}{_FAULT}\b"
    rf"|\b(?:now|been) {_MENDED}\b|\b(?:the|this) fix(?:es)?\b|\bto fix (?:this|that)\b"
    r"|\bnow (?:uses?|handles|passes|compiles)\b|\bno longer (?:overflows|panics|fails|times out)"
    r"|\boverflowed\b|\b(?:compile|compilation) error\b",
    re.IGNORECASE,
)
_IN_WORDS = {"constant": "1", "logarithmic": "log n", "linear": "n", "quadratic": "n^2"}
_NOT_ITS_TIME = re.compile(r"\b(?:naive\w*|brute|would|instead of|rather than)\b.*", re.IGNORECASE)
_COMPLEXITY = re.compile(r"\b[OΘ]\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
_SAME_APPROACH = 0.5
_COMPARED_WORDS = 3000
_PLAINLY_SECONDS = 0.002


def of_repair(explanation: str, source: str, earlier: Sequence[tuple[str, str]], code: Code) -> str:
    """A repair's explanation without talk of what was changed. Empty if too little is left.

    `earlier` are explanations with their sources. One of them still holds after a small change.
    """
    sentences = re.split(r"(?<=[.!?;])\s+|\s*\n\s*", explanation.strip())
    jargon = re.compile(rf"\b(?:{'|'.join(code.repair_jargon)})\b", re.IGNORECASE)
    kept = " ".join(
        each for each in sentences if not (_ABOUT_THE_REPAIR.search(each) or jargon.search(each))
    )
    if kept and kept == " ".join(sentences):
        return explanation
    if _COMPLEXITY.search(kept) and len(kept) > len(explanation) / 2:
        return re.sub(r";$", ".", kept)
    alike = (said for said, old in reversed(earlier) if said and _are_alike(old, source, code))
    return next(alike, "")


def contradiction(explanation: str, measured: Measured | None) -> str | None:
    """A warning, if the time plainly grows faster than anything that the explanation claims."""
    growth = measured.growth.removesuffix(" per call") if measured else None
    if measured is None or growth not in GROWTHS or measured.seconds < _PLAINLY_SECONDS:
        return None
    claims = _claims_about_time(explanation)
    if not claims or max(map(_power, claims)) >= GROWTHS.index(growth):
        return None
    claim = max(claims, key=_power)
    return f"The explanation says O({claim}), but the measured time is {measured.growth}."


def _claims_about_time(explanation: str) -> list[str]:
    text = re.sub(r"(?i)time and space|space and time", "time", explanation)
    for word, claim in _IN_WORDS.items():
        text = re.sub(rf"(?i)\b{word}[ -]time", f"O({claim}) time", text)
    clauses = re.split(r"[.;]\s|\n|,\s(?![^()]*\))| and | with | using |(?<=\) time) (?=O)", text)
    return [
        claim
        for clause in clauses
        if "time" in clause.lower() or not re.search(r"(?i)space|memory|\bstor", clause)
        for claim in _COMPLEXITY.findall(_NOT_ITS_TIME.sub("", clause))
    ]


def _are_alike(one: str, other: str, code: Code) -> bool:
    words = [
        re.findall(r"\w+", each.partition(code.tests_opening)[0])[:_COMPARED_WORDS]
        for each in (one, other)
    ]
    return SequenceMatcher(None, words[0], words[1], autojunk=False).ratio() >= _SAME_APPROACH


def _power(claim: str) -> int:
    """The highest power of n that the claim can mean, with each letter taken for n."""
    claim = re.sub(r"\\(?:cdot|times)|[{}\\]", "", claim)  # LaTeX
    claim = claim.lower().replace("²", "^2").replace("³", "^3").replace("**", "^")
    claim = re.sub(r"(?:log|ln|lg|\u03b1|alpha)[\d_^]*\s*(?:\([^()]*\)|\w+)", "", claim)
    if re.search(r"!|\^\s*[^\d\s]", claim):
        return len(GROWTHS)
    claim = re.sub(r"\([^()]*\)", "n", claim)
    return max(
        sum(
            int(power or 1) * (len(name) if len(name) < 3 else 1)
            for name, power in re.findall(r"([a-z_.]+)(?:\^(\d))?", term)
        )
        for term in claim.split("+")
    )
