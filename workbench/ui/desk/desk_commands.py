"""Starts a desk, and sets how the project works in rounds."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from workbench.agent.desk_files import open_files
from workbench.agent.edit_formats import EDIT_INSTRUCTIONS
from workbench.core.i18n import tr, trn
from workbench.core.layers import LAYERS
from workbench.project import edits
from workbench.project.blocks import TextBlock
from workbench.project.desk import TEXT_NAME, Desk
from workbench.project.schema import Project
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.desk.work import Work
from workbench.ui.desk.writing import write_desk
from workbench.ui.projects.document import Document
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import ask, ask_long_text, choose_files

if TYPE_CHECKING:
    from workbench.ui.desk.view import DeskView

_USUAL_KEPT = (0, 1, 2, 4, 8, 16, 32)


class DeskCommands:
    def __init__(self, context: Context, document: Document, work: Work, view: "DeskView") -> None:
        self._context, self._document, self._work, self._view = context, document, work, view

    def fill_new_menu(self, menu: QMenu) -> None:
        view, is_whole = self._view, self._document.project.desk.whole_answers
        add_item(menu, tr("Open files…"), self.open, enabled=not view.is_busy)
        add_item(menu, tr("Start from a text…"), self.start_from_text, enabled=not view.is_busy)
        add_item(
            menu,
            tr("New conversation"),
            partial(view.begin, self._new_conversation),
            enabled=not view.is_busy,
        )
        menu.addSeparator()
        rules = self._document.project.desk.model_copy(update={"whole_answers": not is_whole})
        add_item(
            menu,
            tr("A whole answer is the new text"),
            partial(self._edit, tr("Change the desk"), desk=rules),
            checked=is_whole,
        )
        formats = menu.addMenu(tr("Add an instruction to answer with"))
        for name, title in _edit_formats().items():
            add_item(formats, title, partial(self._instruct, name))

    def fill_memory_menu(self, menu: QMenu) -> None:
        memory = self._document.project.memory
        kinds = {
            "buffer": tr("All rounds, in full"),
            "window": tr("A window of the latest rounds"),
            "summary": tr("A running summary, and the latest rounds"),
            "facts": tr("Facts for each entity, and the latest rounds"),
        }
        for kind, title in kinds.items():
            add_item(menu, title, partial(self._set_memory, kind=kind), checked=memory.kind == kind)
        menu.addSeparator()
        kept = menu.addMenu(tr("Latest rounds: {n}", n=memory.keep))
        for count in sorted({*_USUAL_KEPT, memory.keep}):
            add_item(kept, str(count), partial(self._set_memory, keep=count), checked=count == memory.keep)
        kept.setEnabled(memory.kind != "buffer")
        writer = menu.addMenu(tr("Written by"))
        add_item(
            writer, tr("The round's own model"), partial(self._set_memory, model=None), checked=memory.model is None
        )
        add_item(
            writer,
            f"{memory.model or tr('Another')}…",
            partial(self._view.start, self._choose_writer),
            checked=bool(memory.model),
        )

    def open(self, paths: Sequence[Path] = ()) -> None:
        self._view.begin(partial(self._open, paths))

    def start_from_text(self) -> None:
        self._view.begin(self._from_text)

    def write(self) -> None:
        self._view.begin(partial(write_desk, self._view, self._document))

    def choose_model(self) -> None:
        self._view.start(self._choose_model)

    def _edit(self, title: str, **changes: Any) -> None:
        self._document.edit(title, edits.update(self._document.project, **changes))

    def _set_memory(self, **changes: Any) -> None:
        self._edit(tr("Change the memory"), memory=self._document.project.memory.model_copy(update=changes))

    def _instruct(self, name: str) -> None:
        block = TextBlock(text=EDIT_INSTRUCTIONS[name], engine="static")
        self._document.edit(tr("Add block"), edits.insert_block(self._document.project, "instruction", block, 0))
        self._view.say(tr("The instruction layer has a new block, which you can edit in Author."))

    async def _choose_model(self) -> None:
        if model := await pick_model(self._context, self._view, self._work.model):
            self._work.change(model=model)

    async def _choose_writer(self) -> None:
        if model := await pick_model(
            self._context, self._view, self._document.project.memory.model or self._work.model
        ):
            self._set_memory(model=model)

    async def _open(self, paths: Sequence[Path]) -> None:
        document = self._document
        if paths := paths or await choose_files(
            self._view, tr("Open files on the desk"), document.picking_folder, several=True
        ):
            opened = await asyncio.to_thread(open_files, paths, document.folder)
            if await self._may_clear():
                self._start(opened.desk, opened.paths)
                if opened.warnings:
                    self._view.say("\n".join(opened.warnings), "warning")

    async def _from_text(self) -> None:
        if not await self._may_clear():  # first, or a change of mind would cost the text
            return
        if (text := await ask_long_text(self._view, tr("Start from a text"), tr("The original desk"))) is not None:
            self._start(Desk(original={TEXT_NAME: text}), {})

    async def _new_conversation(self) -> None:
        if await self._may_clear():
            self._start(Desk(), {})

    async def _may_clear(self) -> bool:
        desk, count = self._work.desk, len(self._work.desk.rounds)
        has_typed_text = bool(desk.original.get(TEXT_NAME)) and not desk.origins
        title = trn("Clear the desk of its {n} round?", "Clear the desk of its {n} rounds?", count)
        text = tr("Changes that you have not written to a file are lost. The calls stay in the history.")
        if not count:
            title, text = tr("Clear the desk of its text?"), tr("It has not been written to a file.")
        choices = [tr("Clear it"), tr("Cancel")]
        return not (count or has_typed_text) or await ask(self._view, title, text, choices) == 0

    def _start(self, desk: Desk, picked: dict[str, Path]) -> None:
        self._work.picked, self._work.written = picked, desk.original if desk.origins else None
        self._work.keep(desk.model_copy(update={"model": self._work.desk.model}))
        self._view.setFocus()
        if desk.original and _gives_no_rules(self._document.project):
            text = tr("The prompt does not say how to answer, so a short code block may replace a whole file.")
            asks = {"block": tr("Ask for whole files"), "replace": tr("Ask for search-and-replace edits")}
            links = [(title, partial(self._instruct, name)) for name, title in asks.items()]
            self._view.say(text, "warning", links)


def _edit_formats() -> dict[str, str]:
    return {"block": tr("The whole file"), "replace": tr("Search-and-replace edits"), "diff": tr("A unified diff")}


def _gives_no_rules(project: Project) -> bool:
    blocks = (block for layer in LAYERS[:2] for block in project.blocks(layer) if block.enabled)
    is_blank = all(isinstance(block, TextBlock) and not block.text.strip() for block in blocks)
    return is_blank and not (project.tools or project.desk.whole_answers)
