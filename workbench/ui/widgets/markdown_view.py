"""Shows a model's Markdown. It runs no HTML, loads no image or file, and opens only web links."""

import html

from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QCursor, QDesktopServices, QImage
from PySide6.QtWidgets import QTextBrowser, QToolTip

from workbench.core.i18n import tr
from workbench.ui.theme.theme import code_font, colours, theme
from workbench.ui.widgets.code_colours import coloured_ranges
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.layouts import fill_spare_room
from workbench.ui.widgets.text_edit import selection_kept

LONGEST_MARKDOWN = 100_000  # laying out more would stall the window


class MarkdownView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(tr("Answer as Markdown"))
        fill_spare_room(self)
        self._markdown = ""
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._show_address)
        theme().changed.connect(self._recolour)

    def set_markdown(self, markdown: str) -> None:
        if markdown != self._markdown:
            self._markdown = markdown
            self._redraw()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return QImage(1, 1, QImage.Format.Format_Mono)  # given nothing, Qt would open the path itself

    def _recolour(self) -> None:
        with selection_kept(self):
            self._redraw()

    def _redraw(self) -> None:
        from markdown_it import MarkdownIt

        parser = MarkdownIt("js-default", {"html": False, "breaks": True, "highlight": _highlighted}).disable("image")
        self.document().setDefaultStyleSheet(
            f"code, pre {{ font-family: '{code_font().family()}'; background: {colours().window}; }}"
            f"pre {{ white-space: pre-wrap; }} table {{ border-collapse: collapse; }}"
            f"td, th {{ border: 1px solid {colours().outline}; padding: 3px 6px; }}"
        )
        self.setHtml(parser.render(self._markdown).rstrip())

    def _open(self, address: QUrl) -> None:
        if address.scheme() in ("http", "https"):
            QDesktopServices.openUrl(address)

    def _show_address(self, address: QUrl) -> None:
        QToolTip.showText(QCursor.pos() + QPoint(0, 4), plain_tip(bytes(address.toEncoded().data()).decode()), self)


def _highlighted(code: str, language: str, _attributes: str) -> str:
    code, parts, done = code.removesuffix("\n"), [], 0
    for start, end, colour in coloured_ranges(code, language):
        parts += [html.escape(code[done:start]), f'<span style="color: {colour}">{html.escape(code[start:end])}</span>']
        done = end
    return "".join(parts) + html.escape(code[done:])
