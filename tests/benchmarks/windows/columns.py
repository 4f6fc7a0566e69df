"""PROJECT CHUNKS. Eight columns that fill the window, from Run until all have ended."""

import asyncio

from tests.benchmarks.server import paced_pieces
from tests.benchmarks.windows.driving import run, timed
from tests.support.window import until


async def measure(app, chunks):
    app.author.zoom.toggle(app.author.answers)
    app.author.run()  # the baseline too has connected once
    await until(lambda: all(each.body.text.text() for each in app.columns))
    app.author.stop()
    await asyncio.sleep(0.5)
    watch = await timed(
        app.author.run, lambda: all(each.answer and each.answer.finish == "stop" for each in app.columns)
    )
    for column in app.columns:
        assert column.body.text.text() == "".join(paced_pieces(int(chunks)))
        assert not column.body.text.visibleRegion().isEmpty()
    return {"lag": watch.lag(99), "seconds": watch.seconds, "cpu": watch.cpu}


if __name__ == "__main__":
    run(measure)
