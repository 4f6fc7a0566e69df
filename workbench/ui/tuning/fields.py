"""The fields in which a run is set up."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtWidgets import QComboBox, QLineEdit

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_number
from workbench.ui.widgets.controls import restyle

_MOST_DIGITS = 9


class FieldError(InputError):
    """The fault lies in a field, and not in the project."""


class CountField(QLineEdit):
    def __init__(self, name: str, *, least: int, usual: int | None = None, when_empty: str = "") -> None:
        """Left empty, it means `usual`."""
        super().__init__("" if usual is None else str(usual), placeholderText=when_empty or str(usual))
        self.setAccessibleName(name)
        self._least, self._usual = least, usual

    def value(self) -> int | None:
        """Raises `InputError`."""
        text = self.text().strip().replace(",", "")
        is_valid = not text or (text.isdecimal() and len(text) <= _MOST_DIGITS and int(text) >= self._least)
        restyle(self, invalid=not is_valid)
        if not is_valid:
            message = tr("“{field}” takes a whole number, {least} or more.")
            raise FieldError(message.format(field=self.accessibleName(), least=self._least))
        return int(text) if text else self._usual


class DollarField(QLineEdit):
    def __init__(self, text: str) -> None:
        super().__init__(text, placeholderText=tr("no cap"))
        self.setAccessibleName(tr("Cap in dollars"))

    def value(self) -> float | None:
        """Raises `InputError`."""
        text, dollars = self.text().strip().removeprefix("$"), -1.0
        with suppress(InputError):
            dollars = parse_number(text)
        restyle(self, invalid=bool(text) and dollars < 0)
        if text and dollars < 0:
            raise FieldError(tr("“{field}” takes an amount like 2.50, or nothing.", field=self.accessibleName()))
        return dollars if text else None


class Choices(QComboBox):
    """Its items follow the project, and its choice stays for as long as it is among them."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=30, minimumContentsLength=8)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def offer(self, titles: Sequence[str]) -> None:
        if list(titles) != [self.itemText(index) for index in range(self.count())]:
            chosen = self.currentText()
            self.clear()
            self.addItems(list(titles))
            self.setCurrentText(chosen)
