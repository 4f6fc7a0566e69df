import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest
import qt_libraries

from tests.support.outside import program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt needs system libraries on Linux only")

C_RUNTIME = ("ld-linux", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread.", "librt.", "libstdc++.")


@pytest.mark.parametrize(
    ("variables", "platform"),
    [
        ({}, None),
        ({"DISPLAY": "", "QT_QPA_PLATFORM": ""}, None),
        ({"DISPLAY": ":0"}, "xcb"),
        ({"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, "wayland"),
        ({"WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"}, "xcb"),
        ({"QT_QPA_PLATFORM": "wayland-egl;xcb"}, "wayland"),
        ({"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"}, "offscreen"),
    ],
)
def test_the_platform_follows_the_display(variables, platform):
    assert qt_libraries.window_platform(variables) == platform


@pytest.mark.parametrize("platform", ["offscreen", "xcb", "wayland"])
def test_the_list_is_what_the_locked_wheel_links_to(platform):
    qt = Path(importlib.util.find_spec("PySide6").origin).parent / "Qt"
    files = [qt / "lib" / f"libQt6{module}.so.6" for module in ("Widgets", "Svg", "Test")]
    linked = system_libraries([*files, qt / "plugins" / "platforms" / f"libq{platform}.so"], bundled=qt / "lib")
    listed = qt_libraries.EVERY_PLATFORM + qt_libraries.BY_PLATFORM.get(platform, [])
    assert {need.name for need in listed} == {name for name in linked if not name.startswith(C_RUNTIME)}


def system_libraries(files, bundled):
    names = set()
    while files:
        table = subprocess.check_output([program("readelf", "binutils"), "--dynamic", files.pop()], text=True)
        new_names = set(re.findall(r"\(NEEDED\).*\[(.+)\]", table)) - names
        files += [bundled / name for name in new_names if (bundled / name).exists()]
        names |= new_names
    return {name for name in names if not (bundled / name).exists()}
