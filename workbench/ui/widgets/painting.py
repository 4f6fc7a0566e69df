"""What the painted tables have in common."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QItemSelectionModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyleOptionViewItem, QTableView

from workbench.ui.theme.theme import colours, small_font, wash
from workbench.ui.widgets.sizing import with_text_size

INSET = 6
LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight


def write(
    painter: QPainter, area: QRect, text: str, ink: str, side: Qt.AlignmentFlag = LEFT, *, keep_end: bool = False
) -> int:
    """Returns the width that it took."""
    elide = Qt.TextElideMode.ElideMiddle if keep_end else Qt.TextElideMode.ElideRight
    text = painter.fontMetrics().elidedText(text, elide, area.width())
    painter.setPen(QColor(ink))
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)
    return painter.fontMetrics().horizontalAdvance(text)


def underline(painter: QPainter, area: QRect) -> None:
    painter.fillRect(area.left(), area.bottom(), area.width(), 1, QColor(colours().border))


def mark_selection(painter: QPainter, option: QStyleOptionViewItem, column: int) -> None:
    """A tint alone would be too faint to go by, so the row also gets a bar at its start."""
    if option.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(option.rect, wash(colours().selection, 0.45))
        if column == 0:
            painter.fillRect(
                option.rect.left(), option.rect.top(), 3, option.rect.height(), QColor(colours().accent_text)
            )


def rounded(painter: QPainter, area: QRect, paper: str | QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(paper))
    painter.drawRoundedRect(area, radius, radius)


def chip(painter: QPainter, area: QRect, text: str, ink: str, paper: str, most: int | None = None) -> None:
    """Draws it at the start of `area`, which then lacks that room."""
    painter.save()
    painter.setFont(small_font())
    metrics = painter.fontMetrics()
    width = min(metrics.horizontalAdvance(text) + 2 * INSET + 4, area.width() if most is None else most)
    shape = QRect(area.left(), area.center().y() - metrics.height() // 2 - 1, width, metrics.height() + 4)
    rounded(painter, shape, paper, 8)
    write(painter, shape.adjusted(INSET + 1, 0, 1 - INSET, 0), text, ink)
    painter.restore()
    area.setLeft(shape.right() + INSET)


class TableHeader(QHeaderView):
    def __init__(self, table: QTableView, side_of: Callable[[int], Qt.AlignmentFlag] = lambda _: LEFT) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._side_of = side_of
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.setFont(_title_font())
        painter.fillRect(rect, QColor(colours().card))
        painter.fillRect(rect, wash(colours().well, 0.35))
        underline(painter, rect)
        title = self.model().headerData(column, Qt.Orientation.Horizontal) or ""
        if column == self.sortIndicatorSection():
            title = ("↓ " if self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else "↑ ") + title
        write(painter, rect.adjusted(INSET, 0, -INSET, 0), str(title), colours().muted, self._side_of(column))

    def sectionSizeFromContents(self, column: int) -> QSize:
        title = self.model().headerData(column, Qt.Orientation.Horizontal) or ""
        return QSize(
            QFontMetrics(_title_font()).horizontalAdvance(str(title)) + 2 * INSET + 2, self.sizeHint().height()
        )

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontInfo().pixelSize() + 14)


def _title_font() -> QFont:
    font = small_font()
    font.setWeight(QFont.Weight.DemiBold)
    return font


def share_width(table: QTableView, shares: Sequence[int]) -> None:
    """Each column gets its share of the table's width, and before that the room for its title."""
    columns, room = [at for at in range(len(shares)) if not table.isColumnHidden(at)], table.viewport().width()
    least = [table.horizontalHeader().sectionSizeHint(at) for at in columns]
    whole = sum(shares[at] for at in columns)
    more = [max(0, room * shares[at] // whole - title) for at, title in zip(columns, least, strict=True)]
    for column, title, wish in zip(columns, least, more, strict=True):
        width = (
            title + wish * (room - sum(least)) // max(1, sum(more)) if room > sum(least) else title * room // sum(least)
        )
        table.setColumnWidth(column, width)


def set_up_rows(table: QTableView, padding: int = 16) -> None:
    """For a table that has its model, and is read by the row."""
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.verticalHeader().hide()
    # Not by the font's line, to which Chinese fonts add much space of their own.
    with_text_size(
        table, lambda each: each.verticalHeader().setDefaultSectionSize(each.fontInfo().pixelSize() + padding)
    )
    # To style a section, a header asks of every row whether it is selected. These have nothing to ask.
    for header in (table.horizontalHeader(), table.verticalHeader()):
        header.setSelectionModel(QItemSelectionModel(table.model(), table))
