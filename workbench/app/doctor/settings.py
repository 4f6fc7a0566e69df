"""Whether the files that users write by hand can be read."""

from collections.abc import Iterator

from workbench.app.doctor.report import Finding
from workbench.calls.prices import Prices
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.providers.catalogue import USER_FILE, check_own_rules


def check_settings(prices: Prices) -> Iterator[Finding]:
    fix = tr("Correct that file, or move it away.")
    try:
        check_own_rules()
    except InputError as error:
        yield Finding("folders", USER_FILE, "problem", error.message, fix)
    if trouble := prices.trouble():
        yield Finding("folders", prices.path.name, "note", trouble, fix)
