"""What can be done to a block, from a menu or the keyboard."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

import shiboken6
from pydantic import ValidationError
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json, parse_json
from workbench.core.layers import LAYERS, Layer
from workbench.project import edits, overrides
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, TextBlock
from workbench.project.encode import encode
from workbench.project.variants import block_reader
from workbench.ui.author.editor.pictures import SUFFIXES, block_for_file, block_for_image
from workbench.ui.author.editor.template_edit import TemplateEdit
from workbench.ui.context import Context
from workbench.ui.projects.document import Document, Place
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.dialogs import ask, ask_text, ask_until_valid, choose_files, form_dialog, shown, tell

_LONGEST_QUOTE = 120


class BlockCommands(QObject):
    """Blocks are named by key, because a menu may be older than the project."""

    placed = Signal(str)  # the key of a block that was added or moved, which should get the focus
    ablation_wanted = Signal()

    def __init__(self, context: Context, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.document, self._context, self._widget = document, context, parent
        self._tasks = Tasks(self)
        self._were_on: dict[Layer, set[str]] = {}

    @property
    def other_documents(self) -> list[Document]:
        return [each for each in self._context.documents if each is not self.document]

    def choose_picture(self, layer: Layer) -> None:
        self._tasks.start(self._choose_picture(layer))

    def add_picture(self, layer: Layer, path: Path | None = None) -> None:
        """From the file, or else the clipboard. The prefix takes none, so it then goes to the original desk."""
        folder = self.document.folder
        try:
            block = (
                block_for_file(folder, path) if path else block_for_image(folder, QGuiApplication.clipboard().image())
            )
        except InputError as error:
            self._tasks.start(tell(self._widget, tr("The picture was not added"), error.message))
        else:
            self.add(layer if edits.accepts(layer, block) else "original_desk", block)

    def revert(self, part: Literal["layers", "blocks"], key: str) -> None:
        document = self.document
        document.edit_variants(
            tr("Take from main"), overrides.revert(document.stored, document.variant, part, key), document.variant
        )

    def add(self, layer: Layer, block: Block | None, index: int | None = None) -> None:
        if block is not None:
            self.placed.emit(add_to(self.document, layer, block, index))

    def add_below(self, key: str, make: Callable[[], Block | None]) -> None:
        if (found := self.document.project.find(key)) and (block := make()) and edits.accepts(found[0], block):
            self.add(found[0], block, self.document.project.blocks(found[0]).index(found[1]) + 1)

    def duplicate(self, key: str) -> None:
        self.add_below(key, partial(self.block, key))

    def rename(self, key: str) -> None:
        if block := self.block(key):
            self._tasks.start(self._rename(block))

    def copy(self, key: str) -> None:
        """As the JSON of the project file, so that it also travels through a chat or an editor."""
        if block := self.block(key):
            QGuiApplication.clipboard().setText(format_json({n: v for n, v in encode(block).items() if n != "id"}))

    def change(self, title: str, key: str, **changes: object) -> None:
        if block := self.block(key):
            self.document.edit_block(title, block.edited(**changes))

    def switch(self, key: str) -> None:
        if block := self.block(key):
            self.change(
                tr("Switch block off") if block.enabled else tr("Switch block on"), key, enabled=not block.enabled
            )

    def lock(self, key: str) -> None:
        if block := self.block(key):
            self.change(tr("Unlock block") if block.locked else tr("Lock block"), key, locked=not block.locked)

    def rewrite(self, key: str) -> None:
        from workbench.ui.tuning.rewriting import rewrite_block

        if (found := self.document.project.find(key)) and isinstance(found[1], TextBlock):
            self._tasks.start(rewrite_block(self._widget, self._context, self.document, found[0], found[1]))
        elif found:
            self._tasks.start(tell(self._widget, tr("That is not a text block"), tr("Only text can be rewritten.")))

    def make_variable(self, key: str, start: int, end: int) -> None:
        if isinstance(block := self.block(key), TextBlock):
            self._tasks.start(self._make_variable(block, start, end))

    def paste_command(self, editor: TemplateEdit, command: str) -> None:
        self._tasks.start(self._offer_import(editor, command))

    def switch_layer(self, layer: Layer, enabled: bool) -> None:
        """Switching it on again leaves off the blocks that were off before."""
        old = self.document.project.blocks(layer)
        were_on = self._were_on.get(layer, set()) & {block.key for block in old}
        self._were_on[layer] = {block.key for block in old if block.enabled}
        blocks = (block.edited(enabled=enabled and (block.key in were_on or not were_on)) for block in old)
        title = tr("Switch layer on") if enabled else tr("Switch layer off")
        self.document.edit(title, edits.set_blocks(self.document.project, layer, blocks))

    def move(self, key: str, layer: Layer, index: int | None = None) -> None:
        if (block := self.block(key)) and edits.accepts(layer, block):
            self.document.edit(
                tr("Move block"), edits.move_block(self.document.project, key, layer, index), Place("block", key)
            )
            self.placed.emit(key)

    def shift(self, key: str, by: int) -> None:
        """One step up or down, which from the end of a layer is into the next."""
        if (found := self.document.project.find(key)) is None:
            return
        keys = [block.key for block in self.document.project.blocks(found[0])]
        index, neighbour = keys.index(key) + by, LAYERS.index(found[0]) + by
        if 0 <= index < len(keys):
            self.move(key, found[0], index)
        elif 0 <= neighbour < len(LAYERS):
            self.move(key, LAYERS[neighbour], 0 if by > 0 else None)

    def remove(self, key: str) -> None:
        if self.block(key):
            self.document.edit(tr("Remove block"), edits.remove_block(self.document.project, key), Place("block", key))

    def block(self, key: str) -> Block | None:
        found = self.document.project.find(key)
        return found[1] if found else None

    def add_translation(self, key: str) -> None:
        self._tasks.start(self._ask_locale(key))

    def edit_labels(self, block: ExamplesBlock | HistoryBlock) -> None:
        self._tasks.start(self._ask_labels(block))

    def select_examples(self, key: str) -> None:
        self._tasks.start(self._ask_selection(key))

    async def _ask_selection(self, key: str) -> None:
        from workbench.ui.author.editor.selection_dialog import ask_selection

        found = self.document.project.find(key)
        if found and isinstance(found[1], ExamplesBlock) and (edited := await ask_selection(self._widget, found[1])):
            self.change(tr("Choose examples"), key, select=edited.select)

    async def _choose_picture(self, layer: Layer) -> None:
        kinds = tr("Pictures") + f" ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        for path in await choose_files(self._widget, tr("Add a picture"), Path.home(), kinds, several=True):
            self.add_picture(layer, path)

    async def _make_variable(self, block: TextBlock, start: int, end: int) -> None:
        from workbench.ui.author.editor.extraction import Passage

        document, title = self.document, tr("Make a variable")
        try:
            passage = Passage.selected(block, document.project.locale, start, end)
        except InputError as error:
            return await tell(self._widget, title, error.message)
        words = " ".join(passage.value.split())
        value = words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…"
        question = tr("Name the variable. Its value will be “{value}”.", value=value)

        def make(name: str) -> None:
            if self.block(block.key) != block:
                raise InputError(tr("The block has changed meanwhile. Select the text again."))
            document.edit(title, passage.as_variable(document.project, name), Place("block", block.key))

        return await ask_until_valid(self._widget, title, question, passage.likely_name(document.project), make)

    async def _offer_import(self, editor: TemplateEdit, command: str) -> None:
        text = tr("Importing makes a new project of its messages, model and parameters, and keeps no key.")
        choice = await ask(self._widget, tr("Import this curl command?"), text, [tr("Paste as text"), tr("Import")])
        if choice == 1:
            self._context.import_wanted.emit(command)
        elif choice == 0 and shiboken6.isValid(editor):  # a reload may have taken its block away
            editor.insert_as_text(command)

    async def _rename(self, block: Block) -> None:
        name = await ask_text(self._widget, tr("Rename block"), tr("Name (it is not sent)"), block.name)
        if name is not None and name != block.name:
            self.change(tr("Rename block"), block.key, name=name)

    async def _ask_labels(self, block: ExamplesBlock | HistoryBlock) -> None:
        first = named(QLineEdit(block.input_label), tr("Input label"))
        second = named(QLineEdit(block.output_label), tr("Output label"))
        hint = label(tr("In plain text, these stand before each input and each output."), wrap=True)
        async with shown(form_dialog(self._widget, tr("Labels"), tr("OK"), hint, first, second)) as accepted:
            if accepted:
                self.change(tr("Change labels"), block.key, input_label=first.text(), output_label=second.text())

    async def _ask_locale(self, key: str) -> None:
        locale = await ask_text(self._widget, tr("Add a translation"), tr("Locale, such as zh, ja or pt-BR"))
        if locale and re.fullmatch(r"[\w-]{1,20}", locale):
            self.translate(key, locale)
        elif locale:
            await tell(self._widget, tr("That is not a locale"), tr("Use letters and dashes, as in zh or pt-BR."))

    def translate(self, key: str, locale: str) -> None:
        if isinstance(block := self.block(key), TextBlock):
            translated = block.edited(translations={**block.translations, locale: block.text_for(locale)})
            project = edits.update(edits.replace_block(self.document.project, translated), locale=locale)
            self.document.edit(tr("Add translation"), project, Place("block", key))
            self.placed.emit(key)

    def use_locale(self, locale: str | None) -> None:
        if locale != self.document.project.locale:
            self.document.edit(tr("Change locale"), edits.update(self.document.project, locale=locale))


def new_blocks() -> dict[str, Callable[[], Block | None]]:
    return {
        tr("Add text"): lambda: TextBlock(text=""),
        tr("Add examples"): lambda: ExamplesBlock.model_validate({"examples": []}),
        tr("Add history"): lambda: HistoryBlock(history="history"),
        tr("Paste block"): _block_on_clipboard,
    }


def add_to(document: Document, layer: Layer, block: Block, index: int | None = None) -> str:
    copy = block.duplicated()
    document.edit(tr("Add block"), edits.insert_block(document.project, layer, copy, index), Place("block", copy.key))
    return copy.key


def _block_on_clipboard() -> Block | None:
    with suppress(InputError, ValidationError):
        if isinstance(data := parse_json(QGuiApplication.clipboard().text()), dict):
            return block_reader().validate_python(data)
    return None
