"""The dialog in which a model rewrites or drafts one text block, and the user accepts or rejects it."""

import asyncio
from contextlib import aclosing

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from workbench.calls.prepare import Call
from workbench.calls.send import assembler_for
from workbench.core.answer import Answer
from workbench.core.chunks import Progress, TextDelta, Usage
from workbench.core.diff import diff
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.core.tokens import estimate_tokens
from workbench.project.blocks import TextBlock
from workbench.project.schema import split_model
from workbench.rendering.values import gather_values
from workbench.tuning import drafting
from workbench.tuning.lab import Plan
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.keys import RUN_KEYS, run_keys_text
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import button, label, literal, restyle
from workbench.ui.widgets.dialogs import MARGINS, shown
from workbench.ui.widgets.form import form, text_field
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.styled_text import Piece, StyledText
from workbench.ui.wording import without_options

_WRITER = "tuning/writer"
_USUAL_TOKENS = 200  # that are written, unless the old text is longer


async def rewrite_block(parent: QWidget, context: Context, document: Document, layer: Layer, block: TextBlock) -> None:
    dialog, locale = RewriteDialog(parent.window(), context, document, layer, block), document.project.locale
    async with shown(dialog, dialog.shut_down) as accepted:
        found = document.project.find(block.key)  # its file may have been reloaded meanwhile
        if accepted and dialog.new is not None and found and isinstance(found[1], TextBlock):
            document.edit_block(tr("Rewrite block"), found[1].with_text(dialog.new, locale))


class RewriteDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context, document: Document, layer: Layer, block: TextBlock) -> None:
        super().__init__(parent)
        self._context, self._document, self._layer, self._block = context, document, layer, block
        self._old = block.text_for(document.project.locale)
        self.new: str | None = None
        self._is_draft, self._is_writing, self._has_fault = not self._old.strip(), False, False
        self.setWindowTitle(tr("Draft from a description") if self._is_draft else tr("Rewrite with a model"))
        self.resize(760, 540)
        self._model = context.preferences.text(_WRITER) or document.stored.columns()[0].model
        self._is_priced = False
        self._planning, self._writing, self._tasks = Tasks(self), Tasks(self), Tasks(self)
        self.model = button(self._model, lambda: self._tasks.start(self._choose_model()), "field")
        question = tr("Description") if self._is_draft else tr("Your wish")
        self.wish = text_field(question, most_lines=4)
        self.wish.setUndoRedoEnabled(True)
        self.wish.setPlaceholderText(
            tr("What the block should say") if self._is_draft else tr("Optional, such as “shorter, and more polite”")
        )
        self.plan, self.write = label(role="hint", wrap=True), button("", self._write_or_stop)
        self.write.setToolTip(run_keys_text())
        self.text, self.notice = StyledText(tr("The text")), Notice()
        self.text.setProperty("role", "field")
        self.text.set_pieces([Piece(self._old, "quiet")])
        self.refuse, self.take = button("", self.reject), button("", self.accept)
        self.take.setDefault(True)  # or Enter would send
        asking = row(self.plan, self.write, spacing=10)
        asking.setStretchFactor(self.plan, 1)
        fields, buttons = form([(tr("Model"), self.model), (question, self.wish)]), row(STRETCH, self.refuse, self.take)
        self.setLayout(column(fields, asking, self.text, self.notice, buttons, margins=MARGINS, spacing=10))
        for keys in RUN_KEYS:
            QShortcut(QKeySequence(keys), self).activated.connect(self._write_or_stop)
        self.wish.edited.connect(self._plan_again)
        self.wish.setFocus()
        self._plan_again()

    async def shut_down(self) -> None:
        for tasks in (self._planning, self._writing, self._tasks):
            await tasks.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._is_writing:
            self._writing.cancel()  # closing would lose the wish
        else:
            super().keyPressEvent(event)

    def _show_buttons(self) -> None:
        has_text = self.new is not None
        self.write.setText(tr("Stop") if self._is_writing else tr("Write again") if has_text else tr("Write it"))
        self.write.setEnabled(self._is_writing or self._is_priced)
        self.refuse.setText(tr("Reject") if has_text else tr("Cancel"))
        self.take.setText(tr("Accept anyway") if has_text and self._has_fault else tr("Accept"))
        self.take.setEnabled(has_text)
        restyle(self.write, role="" if has_text and not self._has_fault else "primary")
        restyle(self.take, role="primary" if has_text and not self._has_fault else "")

    async def _choose_model(self) -> None:
        if model := await pick_model(self._context, self, self._model):
            self._model, self._is_priced = model, False
            self._context.preferences.set(_WRITER, model)
            self.model.setText(literal(model))
            self._plan_again()

    def _plan_again(self) -> None:
        self._show_buttons()
        self._planning.restart(self._plan())

    async def _plan(self) -> None:
        try:
            _, plan = await asyncio.to_thread(self._priced_call, self.wish.text())
        except InputError as error:
            self._is_priced = False
            self.plan.setText(without_options(error.message))
        else:
            self._is_priced = True
            sent = tr("your description") if self._is_draft else tr("this block and your wish")
            self.plan.setText(tr("{plan}. It sends only {what}.", plan=plan, what=sent))
        self._show_buttons()

    def _priced_call(self, wish: str) -> tuple[Call, Plan]:
        """Blocks."""
        services, project = self._context.services, self._document.project
        brief = drafting.asking_for_text(project, self._layer, self._block, wish, self._model)
        call = services.prepare(brief.compose(services.templates))
        read = sum(estimate_tokens(message.text) for message in call.prompt.messages)
        usage = Usage(read, max(_USUAL_TOKENS, estimate_tokens(self._old)))
        return call, Plan(1, services.prices.cost(call.connection, split_model(call.model)[1], usage))

    def _write_or_stop(self) -> None:
        if self._is_writing:
            self._writing.cancel()
        elif self._is_priced:
            self._is_writing, self.new = True, None
            self.text.setFocus()  # from where Enter accepts
            self._show_buttons()
            self._writing.start(self._write()).add_done_callback(lambda _: self._end_writing())

    def _end_writing(self) -> None:
        self._is_writing = False
        self._show_buttons()

    async def _write(self) -> None:
        self.notice.say(tr("Asking {model}…", model=self._model))
        self.text.set_pieces([])
        try:
            call, _ = await asyncio.to_thread(self._priced_call, self.wish.text())  # the plan may be a keystroke behind
            new = drafting.text_in(await self._streamed(call))
            fault, changes = await asyncio.to_thread(lambda: (self._fault_of(new), list(diff(self._old, new))))
        except InputError as error:
            self.notice.say(without_options(error.message), "danger")
            if not self.text.text():
                self.text.set_pieces([Piece(self._old, "quiet")])
        except asyncio.CancelledError:
            self.notice.say(tr("Stopped."))
            raise
        else:
            self.text.set_pieces(Piece(text) if change == "same" else Piece(text, change) for change, text in changes)
            self.new, self._has_fault = (None if new == self._old else new), fault is not None
            advice = tr("The model changed nothing.") if self.new is None else tr("It has not been tested on any case.")
            self.notice.say(fault or advice, "warning" if fault else "plain")

    async def _streamed(self, call: Call) -> Answer:
        assembler = assembler_for(call)
        async with aclosing(self._context.services.send(call, self._document.path)) as chunks:
            async for chunk in chunks:
                assembler.add(chunk)
                if isinstance(chunk, Progress):
                    self.notice.say(chunk.line)
                elif isinstance(chunk, TextDelta):
                    self.text.append_pieces([Piece(chunk.text)])
        return assembler.answer()

    def _fault_of(self, new: str) -> str | None:
        """Blocks."""
        folder, templates = self._document.folder, self._context.services.templates
        values = gather_values(self._document.project, folder, {}).known
        return drafting.fault_of(self._block, self._old, new, templates, values, folder)
