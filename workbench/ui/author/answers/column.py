"""One model's column: its answers, and the call that is running."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from workbench.calls.compose import Composition
from workbench.calls.statistics import describe, describe_first_token
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.answer import Answer
from workbench.core.i18n import tr, trn
from workbench.project.schema import ModelEntry, split_model
from workbench.ui.author.answers.body import AnswerBody
from workbench.ui.author.answers.checking import AnswerChecks
from workbench.ui.author.answers.column_commands import ColumnCommands
from workbench.ui.author.answers.demo_notice import DemoNotice
from workbench.ui.author.answers.run import Run
from workbench.ui.author.live import ColumnState
from workbench.ui.context import Context
from workbench.ui.keys import run_keys_text
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING, scaled
from workbench.ui.user import WindowUser
from workbench.ui.widgets.answer_pieces import placed_tokens
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import (
    ElidedLabel,
    button,
    label,
    literal,
    menu_button,
    plain_tip,
    pop_up,
    restyle,
    rule,
)
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.pointing import focus_point
from workbench.ui.widgets.sizing import with_text_size
from workbench.ui.widgets.styled_text import Piece


class AnswerColumn(Card):
    running_changed = Signal()

    def __init__(self, context: Context, document: Document, entry: ModelEntry) -> None:
        super().__init__(tr("Answer column"))
        self._context, self._document, self.entry = context, document, entry
        self.commands, self._calling = ColumnCommands(context, document, entry.key, self), Tasks(self)
        self._state = ColumnState()
        self.run: Run | None = None
        self._user, self._calls = WindowUser(self), 0
        self._sample = ""  # which of several is running
        self._back = 0  # how many answers before the latest the shown one is
        self._shown: object = None
        self._was_stopped = False  # before there was any answer
        self.body, self.demo, self.adaptations = AnswerBody(), DemoNotice(context.services), Notice()
        self.checks = AnswerChecks(context, document)
        self._build()
        self.demo.chosen.connect(self.commands.choose_model)
        self.body.text.clicked.connect(self._offer_tokens)
        self.demo.show_model(entry.model)
        self.refresh()

    @property
    def answer(self) -> Answer | None:
        """The one on show."""
        answers = self._document.answers(self.entry.key)
        return answers[max(0, len(answers) - 1 - self._back)] if answers and not self.run else None

    @property
    def _asked(self) -> Composition | None:
        """What the answer on show answers, if the prompt is still that."""
        return self._state.composition if self.changed_mark.isHidden() else None

    def show_entry(self, entry: ModelEntry) -> None:
        if entry.model != self.entry.model:
            self.stop()
            self._was_stopped = False
            self.demo.show_model(entry.model)
        self.entry = entry
        self._show_settings()

    def show_state(self, state: ColumnState) -> None:
        self._state = state
        self.refresh()

    def start(self, composition: Composition, times: int) -> None:
        self.stop()
        self._begin(composition, 1, times)

    def stop(self) -> None:
        self._calling.cancel()
        self._finish()

    async def shut_down(self) -> None:
        self.stop()
        await self._calling.stop()
        await self.commands.tasks.stop()
        await self.checks.tasks.stop()

    def save_as_case(self) -> None:
        self.commands.save_as_case(self.answer if self._asked else None)

    def flush(self) -> None:
        if self.run is None:
            return
        if self.run.calls != self._calls:
            self._calls = self.run.calls
            self.body.show_hint("")
        if arrived := self.run.take_arrived():
            self.body.append(arrived)
        elif self.run.progress:
            self.body.show_progress(self.run.progress)
        first = self.run.assembler.first_token_after
        streaming = [] if first is None else [describe_first_token(first), tr("streaming…")]
        self.figures.shorter = []
        self.figures.setText("   ".join(filter(None, [self._sample, *streaming])))

    def refresh(self) -> None:
        answers = () if self.run else self._document.answers(self.entry.key)
        self._back = min(self._back, max(0, len(answers) - 1))
        answer, index = self.answer, len(answers) - 1 - self._back
        before = answers[index - 1] if index > 0 else None
        self._show_settings()
        known = self._state.fingerprint
        self.changed_mark.setVisible(bool(answer and answer.prompt and known and known != answer.prompt))
        for each in (self.diff, self.older, self.position, self.newer):
            each.setVisible(len(answers) > 1)
        self._history.setVisible(len(answers) > 1 or not self.changed_mark.isHidden())
        self.position.setText(f"{index + 1}/{len(answers)}")
        self.older.setEnabled(before is not None)
        self.diff.setEnabled(before is not None)
        self.newer.setEnabled(self._back > 0)
        self.star.setVisible(bool(answer and (answer.text or answer.tool_calls)))
        self.star.setChecked(bool(answer and answer.favourite))
        self.star.setText("★" if self.star.isChecked() else "☆")
        self.stop_link.setVisible(self.run is not None)
        self.checks.show_answer(answer, self._asked)
        if self.run is None:
            self._show(answer, before if self.diff.isChecked() else None)

    def _build(self) -> None:
        commands = self.commands
        self.model = button("", commands.choose_model, "heading", name=tr("Choose the model"), elided=True)
        self.prefix = menu_button("", commands.fill_prefix_menu, "chip", name=tr("How the prefix is sent"))
        self.menu = menu_button("⋯", self._fill_menu, "quiet", name=tr("Column menu"))
        self.variant = menu_button("", commands.fill_variant_menu, "chip", name=tr("The column's variant"), elided=True)
        open_parameters = partial(commands.parameters_wanted.emit, self.entry.key)
        self.own_parameters = button("", open_parameters, "chip", name=tr("The column's own parameters"), elided=True)
        self.adapted = button("", self._show_settings, "chip", name=tr("What was adapted for this model"))
        self.figures, self.position = ElidedLabel(), label(role="muted")
        self.changed_mark = label(tr("prompt changed"), "chip")
        self.changed_mark.setProperty("tone", "warning")
        self.changed_mark.setToolTip(tr("The prompt or its parameters have changed since this answer."))
        self.older = button("‹", partial(self._step, 1), "quiet", name=tr("Earlier answer"))
        self.newer = button("›", partial(self._step, -1), "quiet", name=tr("Later answer"))
        self.diff = button(tr("Diff"), self.refresh, "chip", name=tr("Compare with the answer before"))
        self.star = button("", self._flip_favourite, "quiet", name=tr("Favourite"))
        self.stop_link = button(tr("Stop"), self.stop, "link")
        for toggle in (self.adapted, self.diff, self.star):
            toggle.setCheckable(True)
        heading = row(self.model, STRETCH, self.prefix, self.menu, margins=(PADDING - 4, 6, 6, 6))
        self._settings = holding(
            row(self.variant, self.own_parameters, self.adapted, STRETCH, margins=(8, 5, 6, 0), spacing=4)
        )
        steps = (self.diff, self.older, self.position, self.newer)
        self._history = holding(row(self.changed_mark, STRETCH, *steps, margins=(8, 0, 6, 4), spacing=2))
        footer = row(self.figures, self.star, self.stop_link, margins=(PADDING, 3, 6, 3), spacing=2)
        footer.addStrut(self.fontMetrics().height() + 6)  # as tall with the buttons as without
        top = (heading, rule(), self._settings, row(self.adaptations, margins=(6, 4, 6, 0)))
        self.setLayout(
            column(
                *top,
                self.body,
                self.checks,
                self._history,
                row(self.demo, margins=(6, 0, 6, 6)),
                rule(),
                footer,
                spacing=0,
            )
        )
        with_text_size(self, lambda card: card.setMinimumWidth(scaled(290)))

    def _show_settings(self) -> None:
        """Whatever makes this column's request differ from the others'."""
        entry, call = self.entry, self._state.call
        self.model.setText(literal(f"{entry.model} ▾"))
        self.model.setToolTip(plain_tip(entry.model))
        self.prefix.setVisible(bool(call and call.prefix))
        if call:
            native = call.prefix_mode == "native"
            self.prefix.setText(tr("prefix: native") if native else tr("emulated"))
            restyle(self.prefix, tone="good" if native else "warning")
        own = [f"{name} {tr('unset') if value is None else value}" for name, value in entry.params.given().items()]
        own += [tr("raw")] if entry.mode == "raw" or (call and call.is_raw) else []
        notes = call.prompt.notes if call else ()
        chips = {
            self.variant: f"{entry.variant_name} ▾" if self._document.stored.variants or entry.variant else "",
            self.own_parameters: " · ".join(own)[:60],
            self.adapted: trn("{n} adaptation", "{n} adaptations", len(notes)) if notes else "",
        }
        for chip, text in chips.items():
            chip.setText(literal(text))
            chip.setVisible(bool(text))
        self._settings.setVisible(any(chips.values()))
        self.adaptations.say("\n".join(f"• {note}" for note in notes) if self.adapted.isChecked() else "")

    def _show(self, answer: Answer | None, against: Answer | None) -> None:
        call, as_markdown = self._state.call, self._document.session.markdown
        listed = call.prompt.notes if call else ()
        shown = (answer.id, against and against.id, as_markdown, listed) if answer else self._hint()
        if answer and shown != self._shown:
            remedies = self.commands.remedies(answer, has_connection=call is not None)
            unlisted = answer.model_copy(update={"notes": tuple(note for note in answer.notes if note not in listed)})
            self.body.show_answer(unlisted, against=against, as_markdown=as_markdown, remedies=remedies)
        elif shown != self._shown:
            set_up = (tr("Set up the connection…"), self.commands.edit_connection)
            self.body.show_hint(self._hint(), [set_up] if self._state.needs_setting_up else [])
        self._shown = shown
        marks = [answer.model] if answer and answer.model != self.entry.model else []
        marks += [tr("stopped")] if answer and answer.finish == "cancelled" else []
        figures, brief = (marks + describe(answer), describe(answer, brief=True)) if answer else ([], [])
        self.figures.setText("   ".join(figures))
        self.figures.shorter = ["   ".join(marks + brief[start:]) for start in range(3) if brief[start:]]
        self.figures.setToolTip(plain_tip("\n".join(figures)))

    def _hint(self) -> str:
        connection, model = split_model(self.entry.model)
        download = self._context.services.local_models.download_notice(model) if connection == EMBEDDED_PRESET else None
        hint = tr("Press {keys} to see this model's answer.", keys=run_keys_text())
        if download and self._was_stopped:
            hint = tr("Stopped. Press {keys} to go on from where the download ended.", keys=run_keys_text())
        elif download:
            hint += "\n" + tr("It needs a {download}, from Hugging Face.", download=download)
        state, proposed = self._state, self._context.proposed_connections.get(connection)
        if state.needs_setting_up and state.call:
            return f"{state.call.connection.title}: {state.call.connection.key_status}"
        if state.needs_setting_up and proposed:
            return tr("The command went to {address}. That needs a connection.", address=proposed.base_url)
        return state.obstacle or hint

    def _begin(self, composition: Composition, number: int, times: int) -> None:
        self.run = Run(self._context.services, composition, self._document.path, self._user)
        self._back, self._shown, self._calls = 0, None, 0
        self._sample = tr("sample {n} of {total}", n=number, total=times) if times > 1 else ""
        self.body.show_hint("")
        self._calling.start(self._complete(self.run, composition, number, times))
        self.flush()
        self.refresh()
        self.running_changed.emit()

    async def _complete(self, run: Run, composition: Composition, number: int, times: int) -> None:
        try:
            await run.complete()
        finally:
            if self.run is run:
                self._finish()
        if number < times and self.answer and not self.answer.error:
            self._begin(composition, number + 1, times)
        else:
            await self.demo.look_for_servers()

    def _finish(self) -> None:
        run, self.run = self.run, None
        if run is not None:
            answer = run.answer()
            self._was_stopped = answer is None
            if answer:
                self._document.add_answer(self.entry.key, answer)
            self.refresh()
            self.running_changed.emit()

    def _step(self, by: int) -> None:
        self._back += by
        self.refresh()

    def _flip_favourite(self) -> None:
        if answer := self.answer:
            self.commands.set_favourite(answer, not answer.favourite)

    def _fill_menu(self, menu: QMenu) -> None:
        self.commands.fill_menu(menu, self.answer, self._asked)

    def _offer_tokens(self, piece: Piece, _offset: int) -> None:
        answer = self.answer
        if (
            answer
            and piece.style in ("sure", "unsure", "doubtful")
            and (token := placed_tokens(answer).get(piece.offset))
        ):
            pop_up(
                self,
                lambda menu: self.commands.fill_token_menu(menu, answer.text[: piece.offset], token),
                focus_point(self.body.text),
            )
