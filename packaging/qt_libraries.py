"""Finds what Qt's Linux wheel needs from the system and cannot load. The other wheels are self-contained."""

import ctypes
import sys
from collections.abc import Mapping

import system_packages
from console import SetupError, say
from system_packages import Need, library

FONT = Need("a font", apt="fonts-dejavu-core", dnf="dejavu-sans-fonts", zypper="dejavu-fonts", pacman="ttf-dejavu")
FONTCONFIG = library("libfontconfig.so.1", "libfontconfig1", "fontconfig")

# From the link tables of Qt's libraries and plugins; a test compares them with the locked wheel.
EVERY_PLATFORM = [
    library("libEGL.so.1", "libegl1", "libglvnd"),
    library("libGL.so.1", "libgl1", "libglvnd"),
    library("libX11.so.6", "libx11-6", "libx11"),
    library("libdbus-1.so.3", "libdbus-1-3", "dbus"),
    FONTCONFIG,
    library("libfreetype.so.6", "libfreetype6", "freetype2"),
    library("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    library("libgthread-2.0.so.0", "libglib2.0-0", "glib2"),
    library("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    library("libz.so.1", "zlib1g", "zlib"),
    library("libzstd.so.1", "libzstd1", "zstd"),
]
BY_PLATFORM = {
    "xcb": [
        library("libX11-xcb.so.1", "libx11-xcb1", "libx11"),
        library("libxcb.so.1", "libxcb1", "libxcb"),
        library("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
        library("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
        library("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
        library("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
        library("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
        library("libxcb-render.so.0", "libxcb-render0", "libxcb"),
        library("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
        library("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
        library("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
        library("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
        library("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
        library("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
        library("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
        library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ],
    "wayland": [
        library("libwayland-client.so.0", "libwayland-client0", "wayland"),
        library("libwayland-cursor.so.0", "libwayland-cursor0", "wayland"),
    ],
}


def window_platform(variables: Mapping[str, str]) -> str | None:
    """The Qt platform plugin that a window would use, or None when there is no display."""
    if chosen := variables.get("QT_QPA_PLATFORM"):
        # It reads like "wayland;xcb" or "xcb:option".
        name = chosen.partition(";")[0].partition(":")[0]
        return "wayland" if name.startswith("wayland") else name
    if sys.platform != "linux":
        return "native"
    if variables.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if variables.get("DISPLAY") else None


def missing(platform: str) -> list[Need]:
    if sys.platform != "linux":
        return []
    needs = [need for need in EVERY_PLATFORM + BY_PLATFORM.get(platform, []) if not _loads(need.name)]
    if FONTCONFIG in needs or not _has_font():
        needs.append(FONT)
    return needs


def install(platform: str) -> None:
    if needs := missing(platform):
        system_packages.install(needs)


def install_or_warn(platform: str, consequence: str) -> None:
    try:
        install(platform)
    except SetupError as error:
        say(f"warning: {consequence}. {error}")


def _loads(soname: str) -> bool:
    try:
        ctypes.CDLL(soname)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    """Ask fontconfig, as Qt does. Its fc-list program is a separate package."""
    fontconfig = ctypes.CDLL(FONTCONFIG.name)
    # The result is an FcFontSet, which starts with its number of fonts.
    fontconfig.FcConfigGetFonts.restype = ctypes.POINTER(ctypes.c_int)
    system_fonts = fontconfig.FcConfigGetFonts(None, 0)
    return bool(system_fonts) and system_fonts[0] > 0
