"""The controls that say which prompt is exported, and for which model."""

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from workbench.core.i18n import tr
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import Format
from workbench.project.blocks import TextBlock
from workbench.project.edits import model_entry
from workbench.project.schema import MAIN_VARIANT, ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.ui.exchange.command_line import settings_of
from workbench.ui.projects.document import Document
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.form import combo
from workbench.ui.widgets.layouts import holding, row


class Choices(QWidget):
    changed = Signal()
    model_wanted = Signal()

    def __init__(self, document: Document, wanted: ModelEntry | None = None) -> None:
        """It starts with the variant and model of `wanted`, or else with those in the editor."""
        super().__init__()
        self._document = document
        self._entries: list[ModelEntry] = []
        self._picked: list[ModelEntry] = []  # models that no column has
        self.variant, self.locale_box, self.model = combo(tr("Variant")), combo(tr("Locale")), combo(tr("Model"))
        self.with_test = QCheckBox(tr("With an offline test"))
        self.with_test.setToolTip(tr("It checks that the module builds the same requests as the workbench."))
        self.freeze = QCheckBox(tr("Freeze logic at today's values"))
        self._locale_field = holding(row(label(tr("Locale"), "hint"), self.locale_box))
        for box, letters in ((self.variant, 9), (self.locale_box, 9), (self.model, 16)):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(letters)
            box.activated.connect(self.changed)
        for switch in (self.with_test, self.freeze):
            switch.clicked.connect(self.changed)
        other = button(tr("Another model…"), self.model_wanted.emit)
        models = row(label(tr("Model"), "hint"), self.model, other)
        models.setStretch(1, 1)
        boxes = row(row(label(tr("Variant"), "hint"), self.variant), self._locale_field, models, spacing=14)
        boxes.setStretch(2, 1)
        self.setLayout(boxes)
        self.switches = holding(row(self.with_test, self.freeze, spacing=14))  # for the dialog to place
        columns = document.stored.columns()
        first = next((each for each in columns if each.variant_name == document.variant), columns[0])
        self._fill(wanted.variant_name if wanted else document.variant, document.stored.locale or "", wanted or first)

    @property
    def entry(self) -> ModelEntry:
        return self._entries[self.model.currentIndex()]

    def order(self, file_name: str) -> Order:
        variant, locale = self.variant.currentData(), self.locale_box.currentData()
        return Order(
            self._document.to_save().model_copy(update={"locale": locale or None}),
            self._document.folder,
            self.entry.model_copy(update={"variant": None if variant == MAIN_VARIANT else variant}),
            file_name,
            freeze=self.freeze.isChecked(),
            with_test=self.with_test.isChecked() and not self.with_test.isHidden(),
        )

    def suit(self, chosen: Format) -> None:
        """Freezing is agreed to for one format, as another may refuse other logic."""
        self.with_test.setVisible(chosen.has_test)
        self.freeze.setChecked(False)
        self.freeze.hide()

    def use_model(self, reference: str) -> None:
        """Raises `InputError`."""
        entry = next((each for each in self._entries if each.model == reference), None)
        if entry is None:
            self._picked.append(entry := model_entry(reference))
        self._fill(self.variant.currentData(), self.locale_box.currentData(), entry)
        self.changed.emit()

    def follow_project(self) -> None:
        self._fill(self.variant.currentData(), self.locale_box.currentData(), self.entry)
        self.changed.emit()

    def _fill(self, variant: str, locale: str, entry: ModelEntry) -> None:
        project = self._document.stored
        _refill(self.variant, ((name, name) for name in (MAIN_VARIANT, *project.variants)), variant)
        translated = _locales(project)
        locales = sorted(translated | set(filter(None, [project.locale])))
        _refill(self.locale_box, [("", tr("Default text")), *((name, name) for name in locales)], locale)
        self._locale_field.setVisible(bool(translated))
        distinct: dict[str, ModelEntry] = {}  # columns that differ only in their variant are one choice
        for each in (*project.columns(), *self._picked):
            distinct.setdefault(settings_of(each), each)
        self._entries = list(distinct.values())
        _refill(self.model, ((settings, _title(each)) for settings, each in distinct.items()), settings_of(entry))


def _refill(box: QComboBox, titles: Iterable[tuple[str, str]], chosen: str) -> None:
    box.clear()
    for key, title in titles:
        box.addItem(title, key)
    box.setCurrentIndex(max(box.findData(chosen), 0))


def _locales(project: Project) -> set[str]:
    blocks = (block for name in (None, *project.variants) for _, block in apply_variant(project, name).all_blocks())
    return {name for block in blocks if isinstance(block, TextBlock) for name in block.translations}


def _title(entry: ModelEntry) -> str:
    own = [f"{name} {tr('unset') if value is None else value}" for name, value in entry.params.given().items()]
    own += [tr("raw")] if entry.mode == "raw" else []
    own += {"native": [tr("native prefix")], "emulated": [tr("emulated prefix")]}.get(entry.prefix, [])
    own += [tr("own stops")] if entry.own_stops else []
    return " · ".join([entry.model, *own])
