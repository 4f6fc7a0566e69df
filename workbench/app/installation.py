"""Facts about where and how this copy runs."""

import os
import sys

from workbench.core.i18n import tr
from workbench.core.standalone import IS_STANDALONE


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def reinstall_advice() -> str:
    if IS_STANDALONE:
        return tr("Unpack the application again, into an empty folder.")
    return tr("Install Prompt Workbench again, into a new Python environment.")
