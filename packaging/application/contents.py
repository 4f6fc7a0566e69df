"""What goes into the application besides what PyInstaller finds, and what stays out."""

import re
import sys
from collections.abc import Collection
from pathlib import PurePath

# They load parts of themselves by name, or hold data.
WHOLE_PACKAGES = ("workbench", "mcp", "rapidfuzz", "httpcore", "httpcore2", "typer")
PACKAGES_WITH_DATA = ("workbench", "genai_prices")

# readline and gdbm are under the GPL. The rest is large, and no check or tool would use it.
UNWANTED_MODULES = (
    *("readline", "_gdbm", "_dbm", "nis", "curses", "_curses", "_curses_panel", "_pyrepl", "antigravity", "this"),
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib", "test", "lib2to3", "pydoc_data"),
    *("distutils", "ensurepip", "venv", "pip", "setuptools", "pkg_resources", "_distutils_hack"),
    *("hf_xet", "mcp.cli", "PySide6.QtNetwork"),
)

# Qt's virtual keyboard is under the GPL, and brings all of QML with it.
_UNWANTED_FILES = re.compile(
    r"Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)|qtvirtualkeyboard|qpdf|opengl32sw"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls)/|libq(eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc)"
    r"|/translations/(?!qtbase_zh_CN)\w+\.qm$"
    r"|\.dist-info/direct_url\.json$"  # it names the folder of the build
)
# Qt's X11 plug-in needs these, and many desktops lack them.
_XCB_HELPERS = re.compile(r"libxcb-(cursor|icccm|image|keysyms|render-util|util)\.")
# Old copies of these break the system's graphics drivers.
_COMPILER_LIBRARIES = re.compile(r"lib(stdc\+\+|gcc_s)\.")


def standard_modules() -> list[str]:
    """A project's Python may import any of them."""
    return sorted(name for name in sys.stdlib_module_names if name not in UNWANTED_MODULES and name[0] != "_")


def is_wanted(destination: str) -> bool:
    return not _UNWANTED_FILES.search(PurePath(destination).as_posix())


def is_wanted_from_linux(library: str, needed_by_python: Collection[str]) -> bool:
    """Fonts, GLib, D-Bus and X11 are the desktop's own, as they must match its settings and plug-ins."""
    return bool(_XCB_HELPERS.match(library)) or (library in needed_by_python and not _COMPILER_LIBRARIES.match(library))
