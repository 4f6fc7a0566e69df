"""The stand-alone application, whose Python is fixed when it is built."""

import sys

from workbench.core.i18n import tr

IS_STANDALONE: bool = getattr(sys, "frozen", False)


def why_not_installed() -> str:
    """What to add to an error about a missing package. Empty where pip can install it."""
    if not IS_STANDALONE:
        return ""
    return tr("The stand-alone application cannot take more Python packages. For that, install the workbench with pip.")
