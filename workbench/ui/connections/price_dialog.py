"""Asks for the price of a model that the table does not know, or has wrong."""

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.calls.prices import Price, Prices
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_number
from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.dialogs import form_dialog, shown, tell


async def edit_price(parent: QWidget, prices: Prices, model: str) -> bool:
    """Returns whether the price was changed."""
    try:
        old = prices.own().get(model)
        typed = await _ask(parent, model, [f"{old.input:g}", f"{old.output:g}"] if old else ["", ""])
        if typed is not None:
            prices.set(model, Price(*map(_dollars, typed)) if any(typed) else None)
    except InputError as error:
        await tell(parent, tr("The price was not changed"), error.message)
        return False
    return typed is not None


async def _ask(parent: QWidget, model: str, texts: list[str]) -> list[str] | None:
    titles = (tr("Input"), tr("Output"))
    fields = [named(QLineEdit(text), title) for title, text in zip(titles, texts, strict=True)]
    hint = tr("US dollars for a million tokens of {model}. Leave both empty for the listed price.", model=model)
    rows = [widget for title, field in zip(titles, fields, strict=True) for widget in (label(title, "muted"), field)]
    async with shown(form_dialog(parent, tr("Price"), tr("OK"), label(hint, wrap=True), *rows)) as accepted:
        return [field.text().strip() for field in fields] if accepted else None


def _dollars(text: str) -> float:
    return parse_number(text.removeprefix("$"))
