"""PROJECT KEYSTROKES PLACE. Types there in Purpose, eight keys a second, whether or not the preview keeps up."""

import asyncio
import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from tests.benchmarks.measuring import percentile
from tests.benchmarks.windows.driving import run
from tests.support.window import until

_SECONDS_APART = 0.125


async def measure(app, keystrokes, place):
    editor, preview = app.editor("purpose"), app.author.preview.text
    cursor = editor.textCursor()
    cursor.setPosition(int(place))
    editor.setTextCursor(cursor)
    due = [time.perf_counter() + _SECONDS_APART * number for number in range(1, int(keystrokes) + 1)]
    echoed, previewed = [], []

    def note_preview():
        preview.viewport().repaint()
        start = preview.document().firstBlock().text()
        shown = len(start) - len(start.lstrip("x"))
        previewed.extend(time.perf_counter() - each for each in due[len(previewed) : shown])

    app.author.live.updated.connect(note_preview)
    # Times count from when a key was due, so a busy event loop cannot hide.
    for moment in due:
        await asyncio.sleep(moment - time.perf_counter())
        QApplication.sendEvent(editor, QKeyEvent(QEvent.KeyPress, Qt.Key_X, Qt.NoModifier, "x"))
        editor.viewport().repaint()
        echoed.append(time.perf_counter() - moment)
    await until(lambda: len(previewed) == len(due))
    return {"preview": percentile(previewed, 95), "echo": percentile(echoed, 95)}


if __name__ == "__main__":
    run(measure)
