"""URL MODEL. Eight bare text boxes, fed through httpx and flushed by one timer."""

import asyncio
import json
import sys

import httpx
import qasync
from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QGridLayout, QPlainTextEdit, QWidget

from tests.benchmarks.stopwatch import Stopwatch


async def _receive(client, url, model, arrived):
    async with client.stream("POST", f"{url}/chat/completions", json={"model": model, "stream": True}) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                arrived += (choice["delta"]["content"] or "" for choice in json.loads(line[6:])["choices"])


def _flush(boxes):
    for box, arrived in boxes.items():
        cursor = QTextCursor(box.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("".join(arrived))
        arrived.clear()
        box.verticalScrollBar().setValue(box.verticalScrollBar().maximum())


async def main(url, model):
    window, timer = QWidget(), QTimer(interval=33)
    grid, boxes = QGridLayout(window), {QPlainTextEdit(readOnly=True, undoRedoEnabled=False): [] for _ in range(8)}
    for index, box in enumerate(boxes):
        grid.addWidget(box, *divmod(index, 4))
    window.resize(1440, 900)
    window.show()
    timer.timeout.connect(lambda: _flush(boxes))
    timer.start()
    async with httpx.AsyncClient(trust_env=False) as client:
        await asyncio.gather(*(_receive(client, url, "paced-200", arrived) for arrived in boxes.values()))
        with Stopwatch() as watch:
            await asyncio.gather(*(_receive(client, url, model, arrived) for arrived in boxes.values()))
    print(json.dumps({"lag": watch.lag(99), "seconds": watch.seconds, "cpu": watch.cpu}))


if __name__ == "__main__":
    with qasync.QEventLoop(QApplication([])) as loop:
        loop.run_until_complete(main(*sys.argv[1:]))
