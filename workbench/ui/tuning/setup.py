"""The card in which a run is set up, priced and started."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QProgressBar, QWidget

from workbench.core.i18n import tr
from workbench.evaluation.job import model_setups
from workbench.project.schema import MAIN_VARIANT, ModelEntry, Project
from workbench.ui.keys import run_keys_text
from workbench.ui.theme.theme import PADDING, scaled
from workbench.ui.tuning.fields import Choices, DollarField
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import button, label, named, restyle, rule
from workbench.ui.widgets.form import form
from workbench.ui.widgets.layouts import STRETCH, column, holding, scrolling
from workbench.ui.widgets.sizing import with_text_size

_WIDTH = 320


class SetupCard(Card):
    edited = Signal()

    def __init__(self, title: str, purpose: str, cap: str) -> None:
        super().__init__(tr("Settings"))
        with_text_size(self, lambda card: card.setFixedWidth(scaled(_WIDTH)))
        self.variant, self.model, self.dollars = Choices(tr("Variant")), Choices(tr("Model")), DollarField(cap)
        self._entries: dict[str, ModelEntry] = {}
        self._form = form([])
        self.fields = holding(self._form)
        self.scope, self.price = label(role="muted", wrap=True), label(role="title", wrap=True)
        self.run = button("", role="primary")
        self.run.setToolTip(run_keys_text())
        self.bar, self.account = named(QProgressBar(textVisible=False), tr("Progress")), label(role="muted", wrap=True)
        self.buttons = column(self.run)
        margins = (PADDING + 2, PADDING, PADDING + 2, PADDING)
        heading = column(label(title, "title"), label(purpose, "muted", wrap=True), spacing=3)
        settings = scrolling(column(heading, self.fields, STRETCH, margins=margins, spacing=10))
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        foot = column(self.account, self.bar, self.scope, self.price, self.buttons, margins=margins)
        layout = column(settings, rule(), foot, margins=(1, 0, 1, 0), spacing=0)
        layout.setStretchFactor(settings, 1)
        self.setLayout(layout)
        self.add_fields([self.variant, self.model])
        self.show_progress("")

    @property
    def entry(self) -> ModelEntry:
        return self._entries[self.model.currentText()]

    def add_fields(self, fields: Sequence[QWidget]) -> None:
        """Each stands beside its accessible name."""
        for field in fields:
            if isinstance(field, QCheckBox):
                self._form.addRow(field)
                field.toggled.connect(self.edited)
            else:
                self._form.addRow(label(field.accessibleName()), field)
            if isinstance(field, QLineEdit):
                field.textEdited.connect(lambda _, field=field: restyle(field, invalid=False))  # until it is read
                field.textEdited.connect(self.edited)
            elif isinstance(field, Choices):
                field.activated.connect(self.edited)

    def show_project(self, project: Project) -> None:
        self._entries = model_setups(project.columns())
        self.variant.offer([MAIN_VARIANT, *project.variants])
        self.model.offer(list(self._entries))

    def show_plan(self, scope: str, price: str = "") -> None:
        for line, text in ((self.scope, scope), (self.price, price[:1].upper() + price[1:])):
            line.setText(text)
            line.setVisible(bool(text))

    def show_progress(self, text: str, progress: tuple[int, int] | None = None) -> None:
        self.account.setText(text)
        self.account.setVisible(bool(text))
        self.bar.setVisible(progress is not None)
        if progress:
            self.bar.setRange(0, max(1, progress[1]))
            self.bar.setValue(min(progress))
