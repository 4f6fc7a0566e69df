"""The dialog that says how a block's examples are chosen for each input."""

from typing import Any

from pydantic import ValidationError
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.i18n import tr
from workbench.project.blocks import ExamplesBlock, Selection
from workbench.project.validation import findings
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.dialogs import form_dialog, shown
from workbench.ui.widgets.form import combo, form


async def ask_selection(parent: QWidget, block: ExamplesBlock) -> ExamplesBlock | None:
    """The block with its new choice; None if that was cancelled."""
    draft, problem = (
        block.select.model_dump(exclude_defaults=True) | {"by": block.select.by} if block.select else {},
        "",
    )
    while (found := await _ask(parent, draft, problem)) is not None:
        try:
            return block.edited(select=Selection.model_validate(draft := found) if found.get("by") else None)
        except ValidationError as error:
            problem = str(findings(error)[0])
    return None


async def _ask(parent: QWidget, draft: dict[str, Any], problem: str) -> dict[str, Any] | None:
    ways = {
        None: tr("All of them"),
        "similar": tr("The most similar to the input"),
        "diverse": tr("Similar, but unlike each other"),
    }
    by = combo("", (ways | {"random": tr("At random"), "order": tr("The first, as written")}).items())
    by.setCurrentIndex(max(0, by.findData(draft.get("by"))))
    hints = {"count": tr("4, or as many as the tokens allow"), "tokens": tr("No limit"), "seed": "0"}
    numbers = {name: QLineEdit(str(draft.get(name, "")), placeholderText=hint) for name, hint in hints.items()}
    kinds = {
        "lexical": tr("Shared words: any language, no download"),
        "local": tr("The embedded model: English, a small download"),
    }
    likeness, written = (
        combo("", (kinds | {"": tr("A connection's embeddings")}).items()),
        draft.get("embeddings", "lexical"),
    )
    likeness.setCurrentIndex(likeness.findData(written if written in kinds else ""))
    model = QLineEdit("" if written in kinds else written, placeholderText="openai/text-embedding-3-small")
    rows = [(tr("Send"), by), (tr("At most"), numbers["count"]), (tr("Within tokens"), numbers["tokens"])]
    fields = form([*rows, (tr("Seed"), numbers["seed"]), (tr("Compare by"), likeness), (tr("Model"), model)])

    def show_fields() -> None:
        compares = by.currentData() in ("similar", "diverse")
        for name, field in numbers.items():
            field.setEnabled(by.currentData() == "random" if name == "seed" else by.currentData() is not None)
        likeness.setEnabled(compares)
        model.setEnabled(compares and not likeness.currentData())

    for box in (by, likeness):
        box.activated.connect(lambda _: show_fields())
    show_fields()
    dialog = form_dialog(
        parent, tr("Choose examples"), tr("OK"), fields, *([label(problem, "error", wrap=True)] if problem else [])
    )
    dialog.setMinimumWidth(500)
    async with shown(dialog) as accepted:
        texts = {name: field.text().strip() for name, field in numbers.items()}
        given = {
            name: int(text) if text.removeprefix("-").isdecimal() and len(text) < 19 else text
            for name, text in texts.items()
            if text
        }
        others = {name: value for name, value in draft.items() if name not in Selection.model_fields}
        return (
            {**others, **given, "by": by.currentData(), "embeddings": likeness.currentData() or model.text().strip()}
            if accepted
            else None
        )
