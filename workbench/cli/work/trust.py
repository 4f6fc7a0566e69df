"""A command runs no code of a project that was not allowed."""

from collections.abc import Sequence

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.consent import Code


def refuse_unallowed(codes: Sequence[Code]) -> None:
    for code in codes:
        message = tr("{code} has not been allowed to run. Read it, then give --trust or allow it in the window.")
        raise InputError(message.format(code=code.summary))
