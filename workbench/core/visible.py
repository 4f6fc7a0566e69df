"""Shows a text that the user is to approve so that no part of it can hide."""

import re
import unicodedata

from workbench.core.i18n import tr

_LONG_GAP = re.compile(r"\s{40,}|(?:\n\s*){4,}")


def spelt_out(text: str) -> str:
    """Control and formatting characters become escapes, and a long gap becomes a count."""
    shown = "".join(
        ascii(each)[1:-1]
        if (each not in "\n\t" and unicodedata.category(each)[0] == "C") or each in "\u2028\u2029"
        else each
        for each in text
    )
    return _LONG_GAP.sub(lambda gap: " ‹" + tr("{n} blank characters", n=len(gap[0])) + "›\n", shown)
