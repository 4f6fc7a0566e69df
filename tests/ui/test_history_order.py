from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.history.runs import record
from tests.support.window import choose, fill, press, until
from workbench.core.chunks import Finish, Sent, TextDelta, Usage
from workbench.ui.history.model import ANSWER, COST, PROJECT, STAR, TOKENS


async def test_runs_are_sorted_by_a_column_and_unknown_figures_come_last(opened, services, path):
    for answer, usage in {"pear": Usage(5, 5), "Quince": Usage(), "apple": Usage(2, 90), "fig": Usage(3, 1)}.items():
        record(services.history, chunks=(Sent(), TextDelta(answer), usage, Finish("stop")), path=path)
    app = await opened()
    press("Ctrl+Shift+H")
    listing = app.page.history.listing
    runs, header = listing.runs, listing.table.horizontalHeader()

    async def shows(*answers):
        await until(lambda: tuple(runs.index(row, ANSWER).data() for row in range(runs.rowCount())) == answers)

    def click_header(section):
        x = header.sectionViewportPosition(section) + header.sectionSize(section) // 2
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(x, 8))

    await shows("fig", "apple", "Quince", "pear")
    click_header(ANSWER)
    await shows("apple", "fig", "pear", "Quince")
    assert listing.table.chosen() == [4]
    await choose(listing.order, "Tokens")
    await shows("apple", "pear", "fig", "Quince")
    click_header(TOKENS)
    await shows("fig", "pear", "apple", "Quince")
    click_header(STAR)
    assert (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (TOKENS, Qt.AscendingOrder)
    fill(listing.words, "ple")
    await shows("apple")


async def test_a_narrow_list_shows_the_column_that_it_is_sorted_by(opened, services, path):
    record(services.history, path=path)
    app = await opened()
    press("Ctrl+Shift+H")
    listing = app.page.history.listing
    await until(listing.table.isVisible)
    listing.setFixedWidth(listing.table.fontMetrics().horizontalAdvance("0") * 88)

    def shown():
        return [column for column in (PROJECT, TOKENS, COST) if not listing.table.isColumnHidden(column)]

    await until(lambda: shown() == [COST])
    for title, column in {"Tokens": TOKENS, "Project": PROJECT, "Cost": COST}.items():
        await choose(listing.order, title)
        assert shown() == [column]
