"""Marks the text that users read. It needs no Qt, so the window and the command line share one catalogue."""

import gettext
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from workbench.core.resources import resource_path

LANGUAGES = {"en": "English", "zh": "简体中文"}
LANGUAGE_VARIABLE = "WORKBENCH_LANGUAGE"

_for_now: ContextVar[str | None] = ContextVar("language", default=None)
# Only the command looks further than this, so a program that imports the package keeps English.
_for_process = wanted if (wanted := os.environ.get(LANGUAGE_VARIABLE)) in LANGUAGES else "en"


def language() -> str:
    """A key of `LANGUAGES`."""
    return _for_now.get() or _for_process


def use_language(code: str) -> None:
    """For this process, and the workers that it starts from now on."""
    global _for_process
    _for_process = os.environ[LANGUAGE_VARIABLE] = code


@contextmanager
def in_language(code: str) -> Iterator[None]:
    """For this task or thread alone."""
    before = _for_now.set(code)
    try:
        yield
    finally:
        _for_now.reset(before)


@contextmanager
def in_english() -> Iterator[None]:
    """For text that reaches a model: a request does not depend on the language of the interface."""
    with in_language("en"):
        yield


def tr(text: str, /, **values: object) -> str:
    """Translate a literal, then fill its `{fields}`. Without values, braces are left as they are."""
    translated = _catalogue(language()).gettext(text)
    return translated.format(**values) if values else translated


def trn(singular: str, plural: str, n: int, /, **values: object) -> str:
    """Like `tr`, for text that depends on the count `{n}`."""
    return _catalogue(language()).ngettext(singular, plural, n).format(n=n, **values)


def tr_shipped(text: str) -> str:
    """For a `title` or a `warning` of `resources/catalogue`. One that a user wrote stays as it is."""
    return text and _catalogue(language()).gettext(text)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    with resource_path("translations", f"{code}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)
