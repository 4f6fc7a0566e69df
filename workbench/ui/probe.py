"""A child process of `workbench doctor`, which starts Qt without a window. Qt aborts where that fails."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from workbench.core.child import write_message


def _end(**result: Any) -> NoReturn:
    write_message(sys.stdout.buffer, result)
    os._exit(0)


def _plugin_fault() -> str | None:
    """Whatever is wrong with X11, Qt blames libxcb-cursor. The system's loader names what is really missing."""
    from PySide6.QtCore import QLibraryInfo

    name = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", f"libq{name}.so")
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return str(error)
    return None


def _try_qt() -> NoReturn:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler, qVersion
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    said: list[str] = []

    def hear(kind: QtMsgType, _context: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            _end(failure=_plugin_fault() or said[0])

    qInstallMessageHandler(hear)
    application = QApplication(["workbench"])
    _end(
        qt=qVersion(),
        platform=application.platformName(),
        has_font=bool(QFontDatabase.families(QFontDatabase.WritingSystem.Latin)),
        has_chinese=bool(QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese)),
    )


if __name__ == "__main__":
    try:
        _try_qt()
    except ImportError as error:
        _end(failure=str(error))
