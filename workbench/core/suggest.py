"""Guesses the name that was meant."""

import difflib
from collections.abc import Iterable

from workbench.core.i18n import tr
from workbench.core.phrases import appended, listed


def nearest(name: str, known: Iterable[str]) -> str | None:
    candidates = {candidate.casefold(): candidate for candidate in known if candidate != name}
    matches = difflib.get_close_matches(name.casefold(), candidates, n=1, cutoff=0.7)
    return candidates[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    match = nearest(name, known)
    return appended(tr("Did you mean “{name}”?", name=match)) if match else ""


def nearest_or_all(name: str, known: Iterable[str]) -> str:
    """Like `did_you_mean`, but lists every choice when none is close."""
    choices = list(known)
    return did_you_mean(name, choices) or appended(tr("The choices are: {names}.", names=listed(choices)))
