"""PROJECT RUNS. The History view, with that many runs in it."""

from tests.benchmarks.windows.driving import frame_time, run, timed
from workbench.ui.history.model import ANSWER


async def measure(app, count):
    def top():
        runs = app.page.history.listing.runs
        return runs.numbers and runs.index(0, ANSWER).data()

    opening = await timed(lambda: app.page.show_view("history"), top)
    listing = app.page.history.listing
    assert len(listing.runs.numbers) == int(count)
    sorting = await timed(lambda: listing.sort(ANSWER), lambda: (top() or "").startswith("Answer 0:"))
    frame = await frame_time(listing.table)
    searching = await timed(lambda: listing.words.setText('"review 4321:"'), lambda: len(listing.runs.numbers) == 1)
    return {
        "opening": opening.seconds,
        "sorting": sorting.seconds,
        "search": searching.seconds,
        "longest stall meanwhile": max(watch.longest_lag for watch in (opening, sorting, searching)),
        "scrolling, a frame": frame,
    }


if __name__ == "__main__":
    run(measure)
