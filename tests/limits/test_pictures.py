import os
import struct
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from tests.limits.inputs import write
from workbench.core.errors import FileError
from workbench.ui.author.editor.pictures import block_for_file

pytestmark = pytest.mark.usefixtures("qapp")


def test_a_picture_with_too_many_pixels_is_not_decoded(tmp_path):
    image = QImage(4, 4, QImage.Format_RGB32)
    image.fill(0)
    image.save("a.bmp")
    data = bytearray(Path("a.bmp").read_bytes())
    data[18:26] = struct.pack("<ii", 8001, 8000)
    with pytest.raises(FileError, match=r"a\.bmp has 8,001 × 8,000 pixels, more than the limit of 64,000,000"):
        block_for_file(tmp_path, Path(write("a.bmp", bytes(data))))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_a_pipe_is_no_picture(tmp_path):
    os.mkfifo("a.bmp")
    with pytest.raises(FileError, match="is not a file"):
        block_for_file(tmp_path, Path("a.bmp"))
