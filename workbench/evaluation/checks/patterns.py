"""Regular expressions that cannot run away."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import quoted
from workbench.evaluation.checks.runtime import CheckRuntime

if TYPE_CHECKING:
    from regex import Pattern

_ON_THE_LOOP_SECONDS = 0.005
_IN_THE_INSPECTOR_SECONDS = 1
_SURELY_SMALL = 10_000
_COUNT = re.compile(r"\{([\d\s]+)")


def compiled(runtime: CheckRuntime, source: str, *, ignore_case: bool = False) -> "Pattern[str]":
    import regex

    # Counted repeats are written out while compiling, which has no time-out, so the inspector tries large ones first.
    if _may_be_large(source) and (objection := runtime.objection("pattern", source)):
        raise InputError(tr("The pattern {pattern} is not usable: {cause}.", pattern=quoted(source), cause=objection))
    try:
        return regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise InputError(
            tr("The pattern {pattern} is not usable: {cause}.", pattern=quoted(source), cause=error)
        ) from None


@lru_cache(maxsize=256)
def _may_be_large(source: str) -> bool:
    counts = ("".join(count.split())[:12] for count in _COUNT.findall(source))
    has_comments = "#" in source and "{" in source  # in verbose mode, one can hide a count's digits
    size = math.prod(int(count or 0) + 1 for count in counts) * 2 ** source.count(")+")
    return has_comments or size * len(source) > _SURELY_SMALL * 100 or len(source) > _SURELY_SMALL


async def search(runtime: CheckRuntime, pattern: "Pattern[str]", text: str) -> Sequence[str | None]:
    """The first match and its groups, or nothing."""
    try:
        found = pattern.search(text, concurrent=False, timeout=_ON_THE_LOOP_SECONDS)
    except (TimeoutError, MemoryError):  # in a second, a pattern can take a gigabyte
        job = ("search", pattern.pattern, int(pattern.flags), text, _IN_THE_INSPECTOR_SECONDS)
        return list(await runtime.in_thread(runtime.inspect, *job))
    return (found[0], *found.groups()) if found else ()
