"""The word diff of any two answers."""

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project.schema import MAIN_VARIANT
from workbench.ui.author.answers.body import difference_pieces
from workbench.ui.projects.document import Document
from workbench.ui.widgets.answer_pieces import comparable_text
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.styled_text import StyledText


def listed_answers(document: Document) -> list[tuple[str, Answer]]:
    """Each column's latest answer, then the earlier ones."""
    listed = [
        (
            len(answers) - number,
            f"{position}. {answer.model} · {answer.variant or MAIN_VARIANT} · {number}/{len(answers)}",
            answer,
        )
        for position, entry in enumerate(document.stored.columns(), 1)
        for answers in [document.answers(entry.key)]
        for number, answer in enumerate(answers, 1)
    ]
    return [(title + " ★" * answer.favourite, answer) for _, title, answer in sorted(listed, key=lambda each: each[0])]


async def compare_answers(parent: QWidget, document: Document, first: Answer | None = None) -> None:
    async with shown(CompareDialog(parent.window(), listed_answers(document), first)):
        pass


class CompareDialog(QDialog):
    def __init__(self, parent: QWidget, answers: list[tuple[str, Answer]], first: Answer | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Compare answers"))
        self.resize(860, 560)
        self._answers = [answer for _, answer in answers]
        self.old, self.new = named(QComboBox(), tr("From this answer")), named(QComboBox(), tr("To this answer"))
        self.text, self.verdict = StyledText(tr("Differences")), label(role="muted")
        start = next((index for index, answer in enumerate(self._answers) if first and answer.id == first.id), 0)
        for box, index in ((self.old, start), (self.new, 0 if start else 1)):
            box.addItems([title for title, _ in answers])
            box.setMinimumWidth(200)
            box.setCurrentIndex(index)
            box.currentIndexChanged.connect(self._show)
        card = Card(tr("Differences"))
        card.setLayout(column(self.text, margins=(8, 8, 8, 8)))
        choices = row(self.old, label("→"), self.new)
        for index in (0, 2):
            choices.setStretch(index, 1)
        layout = column(
            choices, card, row(self.verdict, STRETCH, default_button(tr("Close"), self)), margins=MARGINS, spacing=10
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._show()

    def _show(self) -> None:
        old, new = (self._answers[box.currentIndex()] for box in (self.old, self.new))
        self.text.set_pieces(difference_pieces(old, new))
        legend = tr("Struck out: only in the first. Underlined: only in the second.")
        self.verdict.setText(tr("The two are the same.") if comparable_text(old) == comparable_text(new) else legend)
