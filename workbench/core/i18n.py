"""Marks the text that users read. It needs no Qt, so the window and the command line share one catalogue."""

import gettext

from workbench.core.resources import resource_path

_catalogue = gettext.translation("workbench", resource_path("translations"), fallback=True)


def tr(text: str, /, **values: object) -> str:
    """Translate a literal, then fill its `{fields}`. Without values, braces are left as they are."""
    translated = _catalogue.gettext(text)
    return translated.format(**values) if values else translated


def trn(singular: str, plural: str, n: int, /, **values: object) -> str:
    """Like `tr`, for text that depends on the count `{n}`."""
    return _catalogue.ngettext(singular, plural, n).format(n=n, **values)
