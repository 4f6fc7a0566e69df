"""Shows a text that the user is to approve so that no part of it can hide."""

import re
import unicodedata


def spelt_out(text: str) -> str:
    """Control and formatting characters become escapes, and a long gap becomes a count."""
    shown = "".join(
        ascii(each)[1:-1]
        if (each not in "\n\t" and unicodedata.category(each)[0] == "C") or each in "\u2028\u2029"
        else each
        for each in text
    )
    return re.sub(r"\s{40,}|(?:\n\s*){4,}", lambda gap: f" ‹{len(gap[0])} blank characters›\n", shown)
