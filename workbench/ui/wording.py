"""Fits the messages that the command line shares to the window."""

import re

_OPTION = re.compile(r" \(--[a-z-]+(?: .*?)?\)(?=\.(?:\s|$))")


def without_options(message: str) -> str:
    """Advice names its option in brackets, at the end of a sentence."""
    return _OPTION.sub("", message)
