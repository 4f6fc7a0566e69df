"""The dialog that offers the examples."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from workbench.core.i18n import language, tr
from workbench.project.files import load_project
from workbench.project.gallery import LANGUAGES, example_paths
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.dialogs import MARGINS, default_button
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.segments import Segments


class GalleryDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Examples"))
        self.resize(680, 600)
        self._paths: list[Path] = []
        self._list = named(QListWidget(), tr("Examples"))
        self._list.setWordWrap(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemDoubleClicked.connect(self.accept)
        languages = Segments(LANGUAGES)
        languages.chosen.connect(self._show)
        languages.show_choice(language())
        heading = row(label(tr("Start from an example"), "title"), STRETCH, languages)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), default_button(tr("Open a copy"), self))
        self.setLayout(column(heading, self._list, buttons, margins=MARGINS, spacing=10))
        self._show(language())

    def chosen(self) -> Path:
        return self._paths[self._list.currentRow()]

    def _show(self, code: str) -> None:
        position, self._paths = max(self._list.currentRow(), 0), example_paths(code)
        self._list.clear()
        for path in self._paths:
            project = load_project(path).project
            item = QListWidgetItem(self._list)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, project.name)
            tile = QWidget()
            tile.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            texts = (label(project.name, "title"), label(project.description, "muted", wrap=True))
            tile.setLayout(column(STRETCH, *texts, STRETCH, margins=(4, 0, 4, 0), spacing=2))
            item.setSizeHint(QSize(0, self.fontMetrics().height() * 4))
            self._list.setItemWidget(item, tile)
        self._list.setCurrentRow(position)
        self._list.setFocus()
