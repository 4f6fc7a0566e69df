"""`icon.py LOGO.svg ICON` draws the logo as an .ico or an .icns."""

import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSize
from PySide6.QtGui import QImageReader


def draw(logo: str, target: Path, side: int) -> None:
    reader = QImageReader(logo)
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(target)):
        sys.exit(f"{logo} could not be drawn as {target}.")


def chunk(kind: bytes, data: bytes) -> bytes:
    return kind + (8 + len(data)).to_bytes(4, "big") + data


if __name__ == "__main__":
    application = QCoreApplication([])  # for the plug-ins
    logo, icon = sys.argv[1], Path(sys.argv[2])
    if icon.suffix == ".ico":
        draw(logo, icon, 256)
    else:  # Qt's own writer makes an .icns that its reader calls corrupt
        draw(logo, picture := icon.with_suffix(".png"), 1024)
        icon.write_bytes(chunk(b"icns", chunk(b"ic10", picture.read_bytes())))
