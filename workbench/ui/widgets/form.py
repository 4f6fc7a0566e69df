"""Fields with their names beside them."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.text_edit import TextEdit


def form(fields: Iterable[tuple[str, QWidget]]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields:
        layout.addRow(label(title), named(field, field.accessibleName() or title))
    return layout


def text_field(name: str, text: str = "", most_lines: int = 6) -> TextEdit:
    field = TextEdit(name, most_lines=most_lines)
    field.setProperty("role", "field")
    field.setMinimumWidth(120)
    field.set_text(text)
    return field


def combo(name: str, titles: Iterable[tuple[object, str]] = ()) -> QComboBox:
    """Each item holds its key as data."""
    box = named(QComboBox(maxVisibleItems=30), name)
    for key, title in titles:
        box.addItem(title, key)
    return box
