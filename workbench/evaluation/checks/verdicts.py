"""Reads a judge's reply: in any usual dress, but never by guessing."""

import json
import re
from collections.abc import Sequence

from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import clipped, quoted
from workbench.evaluation.checks.marks import CheckError

_LONGEST_REASON = 400
_LABEL = r"(?:(?:final|my|the)\s+)*(?:verdict|grade|result|decision|winner)\s*(?:is\s*:?|[:：=-])\s*"
_WORD = r"(?:(?:answer|response)[\s_]+)?(?P<word>[a-z]+)"
_DRESS = re.compile(r"[*`#\"'“”\[\]<>✅❌]|(?<!\w)_+|_+(?!\w)")
# A verdict is a line's first statement or, with its label, its last. Any word joined to it could turn it round.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:{_LABEL})?{_WORD}\s*[.!。]?(?P<reason>)",
        rf"{_LABEL}{_WORD}\s*(?:[.!:;]\s|\s[-–—]\s|\s(?=\()|\s(?=because\b))(?P<reason>.*)",
        rf"(?P<reason>.*[.!)。])\s*{_LABEL}{_WORD}\s*[.!。]?",
    )
]
_LEADING = re.compile(r"(?P<word>PASS(?:ED)?|FAIL(?:ED)?|TIE)(?:[.:]|\s[-–—])\s+(?P<reason>.*)")
_HEADING = re.compile(r"(?:answer|response)[\s_]+[ab]", re.IGNORECASE)
_SPELLINGS = {"PASSED": "PASS", "PASSES": "PASS", "FAILED": "FAIL", "FAILS": "FAIL"}
_LONGEST_LINE = 5000


def read_verdict(reply: str, choices: Sequence[str]) -> tuple[str, str]:
    """One of `choices`, and the reason given. A reply that names none, or two, is an error."""
    verdicts: set[str] = set()
    reasons: list[str] = []
    lines, follows_label = _lines(reply), False
    for index, line in enumerate(lines):
        plain = " ".join(_DRESS.sub("", line[-_LONGEST_LINE:]).split()).removeprefix("- ")
        is_heading = _HEADING.fullmatch(plain) and index < len(lines) - 1 and not follows_label
        follows_label = bool(re.fullmatch(rf"{_LABEL}|verdict|winner", plain, re.IGNORECASE))
        if is_heading:  # of the part that discusses this answer
            reasons.append(f"{plain}:")
            continue
        for form in [*_FORMS, _LEADING] if index == 0 else _FORMS:
            if (found := form.fullmatch(plain)) and (word := _choice(found["word"])) in choices:
                verdicts.add(word)
                reasons.append(found["reason"])
                # A second label on the line may disagree.
                others = re.finditer(rf"{_LABEL}{_WORD}", found["reason"], re.IGNORECASE)
                verdicts.update({_choice(other["word"]) for other in others} & {*choices})
                break
        else:
            if re.match(r"(?:final\s+)?verdict\s*[:：]\s*\S", plain, re.IGNORECASE):
                verdicts.add("")  # such as "Verdict: not a PASS", which no other line may outvote
            if not re.fullmatch(rf"(?:{_LABEL}|verdict|json)?", plain, re.IGNORECASE):
                reasons.append(line)
    if len(verdicts) != 1 or "" in verdicts:
        raise CheckError(tr("the judge gave no clear verdict: {reply}", reply=quoted(reply.strip())))
    reason = re.sub(r"^\W*reason(?:ing)?\W*:\W*", "", " ".join(" ".join(reasons).split()), flags=re.IGNORECASE)
    return verdicts.pop(), clipped(reason, _LONGEST_REASON)


def _choice(word: str) -> str:
    return _SPELLINGS.get(word.upper(), word.upper())


def _lines(reply: str) -> list[str]:
    """A reply in JSON becomes the lines that were asked for."""
    try:
        data = json.loads(reply.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        return [line.strip() for line in reply.splitlines() if line.strip()]
    fields = {name.lower(): value for name, value in data.items()}
    lines = [f"Verdict: {fields[name]}" for name in ("verdict", "winner", "grade", "result") if name in fields]
    if isinstance(fields.get("pass"), bool):
        lines.append("Verdict: PASS" if fields["pass"] else "Verdict: FAIL")
    return [*lines, f"Reason: {fields.get('reason') or fields.get('reasoning') or ''}"]
