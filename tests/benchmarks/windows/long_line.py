"""PROJECT CHARACTERS. An answer of one line, from Run until it is shown and kept."""

from tests.benchmarks.windows.driving import frame_time, run, timed


async def measure(app, characters):
    history = app.window.context.services.history
    answering = await timed(app.author.run, lambda: app.column.answer)
    assert app.column.answer.finish == "stop" and len(app.column.body.text.text()) == int(characters)
    frame = await frame_time(app.column.body.text)
    assert history.revision()
    opening = await timed(
        lambda: app.page.show_view("history"),
        lambda: len(app.page.history.details.playback.text.text()) == int(characters),
    )
    return {
        "streaming it": answering.seconds,
        "opening it in History": opening.seconds,
        "longest stall meanwhile": max(answering.longest_lag, opening.longest_lag),
        "scrolling, a frame": frame,
    }


if __name__ == "__main__":
    run(measure)
