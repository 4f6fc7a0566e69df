"""One model's column: its answers, and the call that is running."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from workbench.app.discovery import Offer, key_offers, running_offers
from workbench.calls.compose import Composition
from workbench.calls.statistics import describe, describe_first_token
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.schema import ModelEntry, split_model
from workbench.ui.author.answers.body import AnswerBody
from workbench.ui.author.answers.run import Run
from workbench.ui.author.live import ColumnState
from workbench.ui.connections.dialog import edit_connections
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.keys import run_keys_text
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    add_item,
    button,
    column,
    holding,
    label,
    literal,
    menu_button,
    plain_tip,
    restyle,
    row,
    rule,
)
from workbench.ui.widgets.notice import Link, Notice

_MOST_OFFERS = 2


class AnswerColumn(Card):
    run_wanted = Signal(str)  # the column's key
    running_changed = Signal()

    def __init__(self, context: Context, document: Document, entry: ModelEntry) -> None:
        super().__init__(tr("Answer column"))
        self._context, self._document, self.entry = context, document, entry
        self._tasks, self._calling = Tasks(self), Tasks(self)
        self._state = ColumnState()
        self.run: Run | None = None
        self._back = 0  # how many answers before the latest the shown one is
        self._shown: object = None
        self._was_stopped = False  # before there was any answer
        self.model = button("", self.choose_model, "heading", name=tr("Choose the model"), elided=True)
        self.prefix = menu_button("", self._fill_prefix_menu, "chip", name=tr("How the prefix is sent"))
        self.menu = menu_button("⋯", self._fill_menu, "quiet", name=tr("Column menu"))
        self.body, self.demo = AnswerBody(), Notice()
        self.figures, self.position = ElidedLabel(), label(role="muted")
        self.changed_mark = label(tr("prompt changed"), "chip")
        self.changed_mark.setProperty("tone", "warning")
        self.changed_mark.setToolTip(tr("The prompt or its parameters have changed since this answer."))
        self.older = button("‹", partial(self._step, 1), "quiet", name=tr("Earlier answer"))
        self.newer = button("›", partial(self._step, -1), "quiet", name=tr("Later answer"))
        self.diff = button(tr("Diff"), self.refresh, "chip", name=tr("Compare with the answer before"))
        self.diff.setCheckable(True)
        self.stop_link = button(tr("Stop"), self.stop, "link")
        heading = row(self.model, STRETCH, self.prefix, self.menu, margins=(PADDING - 4, 6, 6, 6))
        steps = (self.diff, self.older, self.position, self.newer)
        self._history = holding(row(self.changed_mark, STRETCH, *steps, margins=(8, 0, 6, 4), spacing=2))
        footer = row(self.figures, self.stop_link, margins=(PADDING, 4, 6, 4), spacing=2)
        footer.addStrut(self.fontMetrics().height() + 4)  # as tall with the link as without
        demo = row(self.demo, margins=(6, 0, 6, 6))
        self.setLayout(column(heading, rule(), self.body, self._history, demo, rule(), footer, spacing=0))
        self.setMinimumWidth(290)
        self._show_demo_notice(key_offers())
        self.refresh()

    def show_entry(self, entry: ModelEntry) -> None:
        if entry is not self.entry:
            if entry.model != self.entry.model:
                self.stop()
            self.entry, self._was_stopped = entry, False
            self._show_demo_notice(key_offers())
            self.refresh()

    def show_state(self, state: ColumnState) -> None:
        self._state = state
        self.refresh()

    def start(self, composition: Composition) -> None:
        self.stop()
        self.run, self._back, self._shown = Run(self._context.services, composition), 0, None
        self.body.show_hint("")
        self._calling.start(self._complete(self.run))
        self.flush()
        self.refresh()
        self.running_changed.emit()

    def stop(self) -> None:
        self._calling.cancel()
        self._finish()

    async def shut_down(self) -> None:
        self.stop()
        await self._calling.stop()
        await self._tasks.stop()

    def flush(self) -> None:
        if self.run is None:
            return
        if arrived := self.run.take_arrived():
            self.body.append(arrived)
        elif self.run.progress:
            self.body.show_progress(self.run.progress)
        first = self.run.assembler.first_token_after
        self.figures.setText("" if first is None else f"{describe_first_token(first)}   {tr('streaming…')}")

    def choose_model(self, connection: str | None = None) -> None:
        self._tasks.start(self._choose_model(connection))

    def refresh(self) -> None:
        answers, call = () if self.run else self._document.answers(self.entry.key), self._state.call
        self._back = min(self._back, max(0, len(answers) - 1))
        index = max(0, len(answers) - 1 - self._back)
        answer, before = answers[index] if answers else None, answers[index - 1] if index else None
        self.model.setText(literal(f"{self.entry.model} ▾"))
        self.model.setToolTip(plain_tip(self.entry.model))
        self.prefix.setVisible(bool(call and call.prefix))
        if call:
            native = call.prefix_mode == "native"
            self.prefix.setText(tr("prefix: native") if native else tr("emulated"))
            restyle(self.prefix, tone="good" if native else "warning")
        known = self._state.fingerprint
        self.changed_mark.setVisible(bool(answer and answer.prompt and known and known != answer.prompt))
        for each in (self.diff, self.older, self.position, self.newer):
            each.setVisible(len(answers) > 1)
        self._history.setVisible(len(answers) > 1 or not self.changed_mark.isHidden())
        self.position.setText(f"{index + 1}/{len(answers)}")
        self.older.setEnabled(before is not None)
        self.diff.setEnabled(before is not None)
        self.newer.setEnabled(index < len(answers) - 1)
        self.stop_link.setVisible(self.run is not None)
        if self.run is None:
            self._show(answer, before if self.diff.isChecked() else None)

    def _show(self, answer: Answer | None, against: Answer | None) -> None:
        as_markdown = self._document.session.markdown
        shown = (answer.id, against and against.id, as_markdown) if answer else self._hint()
        if answer and shown != self._shown:
            self.body.show_answer(answer, against=against, as_markdown=as_markdown, remedies=self._remedies(answer))
        elif shown != self._shown:
            self.body.show_hint(self._hint())
        self._shown = shown
        figures = describe(answer) if answer else []
        figures[:0] = [tr("stopped")] if answer and answer.finish == "cancelled" else []
        figures[:0] = [answer.model] if answer and answer.model != self.entry.model else []
        self.figures.setText("   ".join(figures))
        self.figures.setToolTip(plain_tip("\n".join(figures)))

    def _hint(self) -> str:
        connection, model = split_model(self.entry.model)
        download = self._context.services.local_models.download_notice(model) if connection == EMBEDDED_PRESET else None
        hint = tr("Press {keys} to see this model's answer.", keys=run_keys_text())
        if download and self._was_stopped:
            hint = tr("Stopped. Press {keys} to go on from where the download ended.", keys=run_keys_text())
        elif download:
            hint += "\n" + tr("It needs a {download}, from Hugging Face.", download=download)
        return self._state.obstacle or hint

    def _remedies(self, answer: Answer) -> list[Link]:
        kind, connection = answer.error.kind if answer.error else "", split_model(answer.model)[0]
        remedies: list[Link] = []
        if kind in ("model_not_found", "context_too_large", "quota"):
            remedies.append((tr("Choose a model…"), self.choose_model))
        elif connection != EMBEDDED_PRESET and (kind in ("auth", "network", "proxy") or self._state.call is None):
            title = tr("Change key…") if kind == "auth" else tr("Edit connection…")
            remedies.append((title, lambda: self._tasks.start(edit_connections(self._context, self, connection))))
        return [*remedies, (tr("Run again"), partial(self.run_wanted.emit, self.entry.key))]

    async def _complete(self, run: Run) -> None:
        try:
            await run.complete()
        finally:
            if self.run is run:
                self._finish()
        if split_model(self.entry.model)[0] == EMBEDDED_PRESET:
            # Only now, because opening a project must make no request.
            self._show_demo_notice([*await running_offers(self._context.services), *key_offers()])

    def _finish(self) -> None:
        run, self.run = self.run, None
        if run is not None:
            answer = run.answer()
            self._was_stopped = answer is None
            if answer:
                self._document.add_answer(self.entry.key, answer)
            self.refresh()
            self.running_changed.emit()

    def _show_demo_notice(self, offers: list[Offer]) -> None:
        if split_model(self.entry.model)[0] != EMBEDDED_PRESET:
            return self.demo.say("")
        offers = offers[:_MOST_OFFERS]
        text = " ".join([tr("This is a small demo model."), *(offer.reason for offer in offers)])
        links: list[Link] = [
            (tr("Use {name}…", name=each.title), partial(self.choose_model, each.connection)) for each in offers
        ]
        return self.demo.say(text, links=links or [(tr("Use a better one…"), self.choose_model)])

    def _step(self, by: int) -> None:
        self._back += by
        self.refresh()

    async def _choose_model(self, connection: str | None) -> None:
        model = await pick_model(self._context, self, f"{connection}/" if connection else self.entry.model)
        if model and model != self.entry.model:
            self._change(tr("Change model"), model=model)

    def _change(self, title: str, **changes: str) -> None:
        self._document.edit(title, edits.update_column(self._document.project, self.entry.key, **changes))

    def _fill_prefix_menu(self, menu: QMenu) -> None:
        titles = {
            "auto": tr("Automatic"),
            "native": tr("Native: the model continues the prefix"),
            "emulated": tr("Emulated: the model is told to start with it"),
        }
        for mode, title in titles.items():
            add_item(
                menu,
                title,
                partial(self._change, tr("Change prefix mode"), prefix=mode),
                checked=mode == self.entry.prefix,
            )

    def _fill_menu(self, menu: QMenu) -> None:
        document, key = self._document, self.entry.key
        answers, markdown = document.answers(key), document.session.markdown
        add_item(menu, tr("Run this column"), partial(self.run_wanted.emit, key))
        add_item(menu, tr("Copy the answer"), self._copy, enabled=bool(answers or self.run))
        add_item(
            menu,
            tr("Show all answers as Markdown"),
            partial(document.set_view, markdown=not markdown),
            checked=markdown,
        )
        menu.addSeparator()
        add_item(menu, tr("Clear the answers"), self._clear, enabled=bool(answers))
        add_item(menu, tr("Remove the column"), self._remove, enabled=len(document.project.columns()) > 1)

    def _copy(self) -> None:
        text = self.run.assembler.text if self.run else self._document.answers(self.entry.key)[-1 - self._back].text
        QGuiApplication.clipboard().setText(text)

    def _clear(self) -> None:
        self._document.set_answers(self.entry.key, ())

    def _remove(self) -> None:
        self._document.edit(tr("Remove column"), edits.remove_column(self._document.project, self.entry.key))
