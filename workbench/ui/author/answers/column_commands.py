"""What can be done to a column and its answers."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from workbench.calls.compose import Composition
from workbench.core.answer import Answer, Token
from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr
from workbench.core.messages import joined
from workbench.core.params import Params
from workbench.project import edits
from workbench.project.blocks import Example, TextBlock
from workbench.project.schema import MAIN_VARIANT, MOST_COLUMNS, ModelEntry, Project, split_model
from workbench.ui.author.answers.compare import compare_answers, listed_answers
from workbench.ui.connections.remedies import model_remedy
from workbench.ui.context import Context
from workbench.ui.projects.document import Document, Place
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.answer_pieces import describe_odds
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.notice import Link

SAMPLE_COUNTS = (3, 5, 10)


class ColumnCommands(QObject):
    run_wanted = Signal(str, int)  # the column's key, and how many times
    parameters_wanted = Signal(str)

    def __init__(self, context: Context, document: Document, key: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._document, self._key, self._widget = context, document, key, parent
        self.tasks = Tasks(self)

    @property
    def _entry(self) -> ModelEntry:
        return next(entry for entry in self._document.stored.columns() if entry.key == self._key)

    def run(self, times: int = 1) -> None:
        self.run_wanted.emit(self._key, times)

    def choose_model(self, connection: str = "") -> None:
        self.tasks.start(self._choose_model(connection))

    def edit_connection(self, name: str = "") -> None:
        self.tasks.start(self._edit_connection(name or split_model(self._entry.model)[0]))

    def fill_menu(self, menu: QMenu, answer: Answer | None, asked: Composition | None) -> None:
        """`asked` is what `answer` answers, if the prompt is still that."""
        document, count = self._document, len(self._document.stored.columns())
        add_item(menu, tr("Run this column"), self.run)
        samples = menu.addMenu(tr("Sample"))
        for times in SAMPLE_COUNTS:
            add_item(samples, tr("{n} times", n=times), partial(self.run, times))
        menu.addSeparator()
        add_item(menu, tr("Parameters of this column…"), partial(self.parameters_wanted.emit, self._key))
        self.fill_variant_menu(menu.addMenu(tr("Variant")))
        self.fill_prefix_menu(menu.addMenu(tr("Prefix")))
        is_raw = self._entry.mode == "raw"
        add_item(menu, tr("Raw completion"), partial(self._change, mode="chat" if is_raw else "raw"), checked=is_raw)
        own = self._entry.own_stops
        add_item(menu, tr("Apply stop texts here"), partial(self._change, own_stops=not own), checked=own)
        menu.addSeparator()
        if answer:
            add_item(menu, tr("Copy the answer"), partial(QGuiApplication.clipboard().setText, answer.text))
            compare = partial(self._compare, answer)
            add_item(menu, tr("Compare with another…"), compare, enabled=len(listed_answers(document)) > 1)
            purpose = joined(span for span in asked.prompt.spans() if span.layer == "purpose") if asked else ""
            usable = bool(purpose.strip() and answer.text.strip())
            add_item(menu, tr("Add as an example"), partial(self._add_example, purpose, answer), enabled=usable)
            add_item(menu, tr("Save as test case…"), partial(self.save_as_case, answer), enabled=asked is not None)
            add_item(menu, tr("Clear all but favourites"), self._clear)
        markdown = document.session.markdown
        add_item(
            menu,
            tr("Show all answers as Markdown"),
            partial(document.set_view, markdown=not markdown),
            checked=markdown,
        )
        menu.addSeparator()
        duplicate = partial(self._edit, tr("Add column"), edits.copy_column)
        add_item(menu, tr("Duplicate the column"), duplicate, enabled=count < MOST_COLUMNS)
        add_item(
            menu,
            tr("Remove the column"),
            partial(self._edit, tr("Remove column"), edits.remove_column),
            enabled=count > 1,
        )

    def fill_variant_menu(self, menu: QMenu) -> None:
        for name in (MAIN_VARIANT, *self._document.stored.variants):
            change = partial(self._change, variant=None if name == MAIN_VARIANT else name)
            add_item(menu, name, change, checked=name == self._entry.variant_name)

    def fill_prefix_menu(self, menu: QMenu) -> None:
        titles = {
            "auto": tr("Automatic"),
            "native": tr("Native: the model continues the prefix"),
            "emulated": tr("Emulated: the model is told to start with it"),
        }
        for mode, title in titles.items():
            add_item(menu, title, partial(self._change, prefix=mode), checked=mode == self._entry.prefix)

    def fill_token_menu(self, menu: QMenu, before: str, token: Token) -> None:
        add_item(menu, tr("Make this the prefix, and go on with:"), lambda: None, enabled=False)
        for text, logprob in dict([*token.alternatives, (token.token, token.logprob)]).items():
            go_on = partial(self._continue_from, before + text)
            add_item(menu, describe_odds(text, logprob), go_on, checked=text == token.token)

    def remedies(self, answer: Answer, *, has_connection: bool) -> list[Link]:
        refused = answer.error.refused if answer.error and answer.model == self._entry.model else None
        if refused == "prefix":
            return [(tr("Emulate the prefix and run again"), partial(self._mend, prefix="emulated"))]
        if refused == "stop":
            return [(tr("Apply the stop texts here and run again"), partial(self._mend, own_stops=True))]
        if refused in Params.model_fields:
            return [(tr("Leave out {name} and run again", name=refused), partial(self._leave_out, refused))]
        remedies = model_remedy(
            answer,
            self.choose_model,
            self.edit_connection,
            has_connection=has_connection,
        )
        return [*remedies, (tr("Run again"), self.run)]

    def save_as_case(self, answer: Answer | None) -> None:
        from workbench.ui.cases.editing import save_as_case

        self.tasks.start(save_as_case(self._widget, self._context, self._document, self._document.stored, answer))

    def set_favourite(self, answer: Answer, favourite: bool) -> None:
        self._document.set_favourite(answer.id, favourite)
        self.tasks.start(self._star(answer.id, favourite))

    async def _star(self, run: str, starred: bool) -> None:
        with suppress(WorkbenchError):  # the answer may have come with the file, from another machine's history
            await asyncio.shield(asyncio.wrap_future(self._context.services.history.set_starred(run, starred)))

    async def _edit_connection(self, name: str) -> None:
        """If a missing one is added under another name, the column follows."""
        from workbench.ui.connections.dialog import edit_connections

        saved = await edit_connections(self._context, self._widget, name)
        own, model = split_model(self._entry.model)
        if saved and own == name and name not in self._context.services.connections.names():
            self._change(model=f"{saved}/{model}")

    async def _choose_model(self, connection: str) -> None:
        from workbench.ui.connections.model_picker import pick_model

        model = await pick_model(self._context, self._widget, f"{connection}/" if connection else self._entry.model)
        if model and model != self._entry.model:
            self._change(model=model)

    def _edit(self, title: str, change: Callable[[Project, str], Project]) -> None:
        self._document.edit(title, change(self._document.project, self._key))

    def _change(self, **changes: Any) -> None:
        self._edit(tr("Change column"), partial(edits.update_column, **changes))

    def _mend(self, **changes: Any) -> None:
        self._change(**changes)
        self.run()

    def _leave_out(self, parameter: str) -> None:
        self._mend(params=Params.model_validate({**self._entry.params.given(), parameter: None}))

    def _compare(self, answer: Answer) -> None:
        self.tasks.start(compare_answers(self._widget, self._document, answer))

    def _clear(self) -> None:
        self._document.set_answers(
            self._key, tuple(each for each in self._document.answers(self._key) if each.favourite)
        )

    def _add_example(self, purpose: str, answer: Answer) -> None:
        """Into the variant in the editor."""
        project, key = edits.add_example(self._document.project, Example(input=purpose, output=answer.text))
        self._document.edit(tr("Add example"), project, Place("block", key))
        self._document.revisited.emit(Place("block", key))

    def _continue_from(self, text: str) -> None:
        if self._entry.variant_name in (MAIN_VARIANT, *self._document.stored.variants):
            self._document.choose_variant(self._entry.variant_name)
        old = self._document.project.blocks("prefix")
        # Static, because a model's text must never be rendered as a template.
        block = (old[0] if old else TextBlock(text="")).edited(
            text=text, engine="static", translations={}, enabled=True
        )
        project = edits.set_blocks(
            self._document.project, "prefix", [block, *(each.edited(enabled=False) for each in old[1:])]
        )
        self._document.edit(tr("Continue from a token"), project, Place("block", block.key))
        self.run()
