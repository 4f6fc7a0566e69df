"""Amounts of money in words."""

import math

from workbench.core.i18n import tr


def money(dollars: float | None) -> str:
    """A small amount keeps two digits, as one call costs a fraction of a cent."""
    if dollars is None:
        return tr("unknown")
    if dollars <= 0:
        return tr("free")
    return f"${dollars:,.{max(2, 1 - math.floor(math.log10(dollars)))}f}"
