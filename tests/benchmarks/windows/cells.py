"""PROJECT. The Test view on an evaluation that is in the cache."""

from tests.benchmarks.windows.driving import frame_time, run, timed
from tests.support.window import until


async def measure(app):
    page = app.page
    opening = await timed(lambda: page.show_view("test"), lambda: app.test.cases.model.rowCount() > 100)
    scoring = await timed(lambda: None, lambda: app.test.live.summary)
    pane = app.test.cases
    await until(lambda: pane.tasks.is_idle)
    assert not app.test.live.forecast.calls
    sorting = await timed(lambda: pane.sort(1), lambda: pane.tasks.is_idle)
    searching = await timed(lambda: pane.words.setText("liked"), lambda: pane.tasks.is_idle)
    watches = opening, scoring, sorting, searching
    return {
        "opening, to the first rows": opening.seconds,
        "opening, to the verdict": opening.seconds + scoring.seconds,
        "sorting": sorting.seconds,
        "search": searching.seconds,
        "longest stall meanwhile": max(watch.longest_lag for watch in watches),
        "scrolling, a frame": await frame_time(pane.table),
    }


if __name__ == "__main__":
    run(measure)
