"""Whether the window can open, and has the fonts that it needs."""

import os
import re
import sys
from typing import Any

from workbench.app.doctor.report import Finding
from workbench.app.doctor.trial import tried
from workbench.app.installation import has_display, reinstall_advice
from workbench.core.i18n import language, tr
from workbench.core.phrases import sentences

_MISSING_LIBRARY = re.compile(r"(lib[\w.+-]+?\.so\.\d+): (?:cannot open shared object|file too short|invalid ELF)")
_UNUSUAL_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0", "libz.so.1": "zlib1g"}


async def check_display() -> list[Finding]:
    if not has_display():
        message = tr("There is no display, so the window cannot open. All other commands work without one.")
        return [Finding("display", "qt", "note", message, tr("Start it from a desktop, or connect with “ssh -X”."))]
    found = await tried("workbench.ui.probe")
    if cause := found.get("failure"):
        message = tr("The window cannot open: {cause}.", cause=" ".join(cause.split()).rstrip("."))
        return [Finding("display", "qt", "problem", message, _fix_for(cause))]
    return [_platform(found), _fonts(found)]


def debian_package(library: str) -> str:
    """By Debian's rule, libEGL.so.1 is in libegl1, and libX11.so.6 in libx11-6."""
    name, _, number = library.lower().partition(".so.")
    return _UNUSUAL_PACKAGES.get(library) or f"{name}{'-' * name[-1].isdigit()}{number}"


def _fix_for(cause: str) -> str:
    if missing := _MISSING_LIBRARY.search(cause):
        return tr(
            "Install {library}, then check again. Debian or Ubuntu: “sudo apt install {package}”. "
            "Fedora: “sudo dnf install '{library}()(64bit)'”.",
            library=missing[1],
            package=debian_package(missing[1]),
        )
    if "platform plugin" in cause and os.environ.get("QT_QPA_PLATFORM"):
        return tr("Unset QT_QPA_PLATFORM, so that Qt chooses for itself.")
    if sys.platform == "linux" and re.search("display|wayland", cause, re.IGNORECASE):
        return tr("Check that DISPLAY or WAYLAND_DISPLAY names a running desktop that you may use.")
    return reinstall_advice()


def _platform(found: dict[str, Any]) -> Finding:
    message = tr("Qt {version} starts, on the platform {platform}.", version=found["qt"], platform=found["platform"])
    if found["platform"] in ("offscreen", "minimal"):
        message = sentences(message, tr("No window can be seen there."))
        return Finding("display", "qt", "note", message, tr("Unset QT_QPA_PLATFORM, so that Qt chooses for itself."))
    return Finding("display", "qt", "ok", message)


def _fonts(found: dict[str, Any]) -> Finding:
    fix = tr("Install a font. Debian or Ubuntu: “sudo apt install {apt}”. Fedora: “sudo dnf install {dnf}”.")
    if not found["has_font"]:
        fix = fix.format(apt="fonts-dejavu-core", dnf="dejavu-sans-fonts")
        return Finding("display", "fonts", "problem", tr("There is no font, so the window shows no text."), fix)
    if found["has_chinese"]:
        return Finding("display", "fonts", "ok", tr("There are fonts for English and Chinese."))
    fix = fix.format(apt="fonts-noto-cjk", dnf="google-noto-sans-cjk-fonts")
    message = tr("There is no font for Chinese, which shows as boxes.")
    return Finding("display", "fonts", "problem" if language() == "zh" else "note", message, fix)
