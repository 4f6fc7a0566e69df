"""PROJECT. Edits and runs the prompt 1,000 times, and notes the memory of the window and its workers."""

import os

from tests.benchmarks.measuring import resident
from tests.benchmarks.windows.driving import run
from tests.support.window import activate, fill

_MARKS = (100, 500, 1000)


async def measure(app):
    await activate(app.window)
    figures = {}
    for number in range(1, _MARKS[-1] + 1):
        fill(app.editor("purpose"), f"Q{number}")
        await app.preview()
        assert await app.run() and app.column.answer.finish == "stop"
        if number in _MARKS:
            figures[number] = sum(resident(os.getpid(), "VmRSS").values())
    return figures


if __name__ == "__main__":
    run(measure)
