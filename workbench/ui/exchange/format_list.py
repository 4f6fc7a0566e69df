"""The export formats, each with what it is for."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.core.i18n import tr
from workbench.exchange.exports.registry import FORMATS
from workbench.ui.widgets.controls import ElidedLabel, label
from workbench.ui.widgets.layouts import STRETCH, column, holding, row


def _purposes() -> dict[str, str]:
    return {
        "python": tr("A typed module that calls the model"),
        "typescript": tr("The same module, for Node"),
        "curl": tr("A script that sends today's request"),
        "messages": tr("Today's messages, for any SDK"),
        "batch": tr("Every case, for a provider's batch API"),
        "deskllm": tr("The seven layers as one flat object"),
        "langchain": tr("A chat template that LangChain loads"),
        "promptfoo": tr("An evaluation with cases and checks"),
        "prompty": tr("A prompt file for Microsoft's Prompty"),
        "dotprompt": tr("A prompt file for Google's Genkit"),
        "langfuse": tr("A prompt to upload to Langfuse"),
    }


class FormatList(QListWidget):
    def __init__(self, chosen: str) -> None:
        super().__init__()
        self.setAccessibleName(tr("Format"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 32))  # in a Chinese font, the average is double
        purposes = _purposes()
        for name, each in FORMATS.items():
            item = QListWidgetItem(self)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, each.title)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, purposes[name])
            item.setSizeHint(QSize(0, self.fontMetrics().height() * 2 + 14))
            heading = row(label(each.title, "title"), STRETCH, label(each.suffix, "muted"))
            tile = holding(column(heading, ElidedLabel(purposes[name]), margins=(2, 0, 2, 0), spacing=0))
            tile.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self.setItemWidget(item, tile)
        self.setCurrentRow(list(FORMATS).index(chosen) if chosen in FORMATS else 0)

    @property
    def chosen(self) -> str:
        return list(FORMATS)[self.currentRow()]

    def keyboardSearch(self, search: str) -> None:
        """Qt's own looks at the items' texts, which the tiles stand in for."""
        titles = [each.english_title.casefold() for each in FORMATS.values()]
        rows = ((self.currentRow() + step) % len(titles) for step in range(1, len(titles) + 1))
        self.setCurrentRow(next((at for at in rows if titles[at].startswith(search.casefold())), self.currentRow()))
