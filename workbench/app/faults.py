"""What is said about an exception that nothing expected."""

import platform
import sys
import traceback
from contextlib import suppress
from importlib import metadata

from workbench.app.masking import without_secrets

FAULT_STATUS = 70  # EX_SOFTWARE

_PACKAGES = ("PySide6-Essentials", "qasync", "httpx", "pydantic", "Jinja2")
_LONGEST_LINE = 1000  # a message may quote a whole prompt


def fault_report(*errors: BaseException) -> str:
    """In English, as it is for the developers. It has no variables' values, no arguments and no secrets."""
    heading = [
        ", ".join(_versions("prompt-workbench")).replace("prompt-workbench", "Prompt Workbench"),
        f"Python {sys.version.split()[0]} on {platform.platform()}",
        ", ".join(_versions(*_PACKAGES)),
    ]
    traces = (without_secrets("".join(traceback.format_exception(error))).rstrip() for error in errors)
    lines = "\n\n".join(["\n".join(heading), *traces]).split("\n")
    return "\n".join(line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines)


def _versions(*packages: str) -> list[str]:
    found = []
    for name in packages:
        with suppress(metadata.PackageNotFoundError):
            found.append(f"{name} {metadata.version(name)}")
    return found
