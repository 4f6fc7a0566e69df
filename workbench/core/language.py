"""Which language the interface speaks: that of the environment variable, the user's choice, or the system's."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from workbench.core.files import write_atomically
from workbench.core.folders import Folders
from workbench.core.i18n import LANGUAGE_VARIABLE, LANGUAGES

SYSTEM = "system"
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


def chosen_language() -> str:
    return _first_spoken([os.environ.get(LANGUAGE_VARIABLE, "")]) or language_for(saved_choice(Folders.for_user()))


def language_for(choice: str) -> str:
    return choice if choice in LANGUAGES else _first_spoken(_system_locales()) or "en"


def saved_choice(folders: Folders) -> str:
    """A key of `LANGUAGES`, or `SYSTEM`."""
    try:
        text = _choice_file(folders).read_text(encoding="utf-8-sig")
    except (OSError, ValueError):
        return SYSTEM
    return _first_spoken([text.strip()]) or SYSTEM


def save_choice(folders: Folders, choice: str) -> None:
    """Raises `FileError`."""
    write_atomically(_choice_file(folders), f"{choice}\n".encode())


def _choice_file(folders: Folders) -> Path:
    return folders.config / "language"  # not in the window's settings, which only Qt reads


def _first_spoken(locales: Iterable[str]) -> str | None:
    """Of names such as `zh_CN.UTF-8` and `zh-Hans-HK`."""
    is_traditional = False
    for name in locales:
        code, *details = re.split("[-_.@]", name.lower())
        if code == "zh" and details:  # a bare one is like that before it: Debian and Ubuntu set zh_TW:zh
            is_traditional = "hans" not in details and not _TRADITIONAL.isdisjoint(details)
        if code in LANGUAGES and not (code == "zh" and is_traditional):
            return code
    return None


def _system_locales() -> list[str]:
    """The most preferred first."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if name.partition(".")[0] in ("C", "POSIX"):  # as in gettext, a script that asks for these gets English
        return []
    return [*os.environ.get("LANGUAGE", "").split(":"), name, *_desktop_locales()]


def _desktop_locales() -> list[str]:
    """A program that is started from the desktop of Windows or macOS has no `LANG`."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":
        import plistlib

        try:
            settings = plistlib.loads((Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes())
        except (OSError, ValueError):
            return []
        return list(map(str, settings.get("AppleLanguages", [])))
    return []
