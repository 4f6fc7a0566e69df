"""The text jobs that are too large for the program's own process."""

import sys

from workbench.core.i18n import tr, trn
from workbench.evaluation.checks.marks import CheckError

_LARGEST_PATTERN_BYTES = 20_000_000


def try_pattern(source: str) -> None:
    import regex

    try:
        size = sys.getsizeof(regex.compile(source, cache_pattern=False))
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise CheckError(str(error)) from None
    if size > _LARGEST_PATTERN_BYTES:  # the parent compiles it again, with no limits
        raise CheckError(tr("it needs too much memory"))


def search(source: str, flags: int, text: str, seconds: int) -> tuple[str | None, ...]:
    import regex

    try:
        found = regex.compile(source, flags, cache_pattern=False).search(text, timeout=seconds)
    except TimeoutError:
        cause = trn("the pattern was stopped after {n} second", "the pattern was stopped after {n} seconds", seconds)
        raise CheckError(cause) from None
    return (found[0], *found.groups()) if found else ()


def distance(one: str, other: str) -> int:
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(one, other, score_hint=64)  # the hint makes texts that are alike cheap
