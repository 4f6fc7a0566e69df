"""An X server whose pixels can be read, which shows from outside when a program has painted."""

import mmap
import os
import struct
from contextlib import contextmanager

from tests.support.processes import running

WIDTH, HEIGHT = 1920, 1080


class Screen:
    def __init__(self, dump):
        self._dump = dump
        (header,), (colours,) = struct.unpack_from(">I", dump, 0), struct.unpack_from(">I", dump, 76)
        self._start = header + 12 * colours  # the layout of an XWD file

    def line(self, y):
        start = self._start + 4 * WIDTH * y
        return self._dump[start : start + 4 * WIDTH]


@contextmanager
def own_screen(folder):
    """Programs started meanwhile open their windows on it."""
    number = folder / "display"
    with number.open("wb") as file:
        command = ["Xvfb", "-displayfd", str(file.fileno()), "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
        command += ["-noreset", "-nocursor", "-nolisten", "tcp"]
        with (
            running(command, ready=lambda: number.read_bytes().endswith(b"\n"), pass_fds=[file.fileno()]),
            (folder / "Xvfb_screen0").open("rb") as dump,
        ):
            os.environ |= {"DISPLAY": f":{int(number.read_bytes())}", "QT_QPA_PLATFORM": "xcb"}
            yield Screen(mmap.mmap(dump.fileno(), 0, access=mmap.ACCESS_READ))
