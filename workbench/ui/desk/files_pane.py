"""The desk's files as they changed, or the prompt that the next round would send."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from PySide6.QtWidgets import QMenu, QStackedWidget

from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.project.desk import Files, changed
from workbench.rendering.prompt import RenderedPrompt
from workbench.ui.author.preview.pieces import fold_key, folded, message_pieces
from workbench.ui.author.preview.prompt_text import PromptText
from workbench.ui.desk.side_by_side import SideBySide, aligned
from workbench.ui.desk.work import Work
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, add_item, button, literal, menu_button, rule
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece


class FilesPane(Card):
    def __init__(self, work: Work, write: Callable[[], object]) -> None:
        super().__init__(tr("Desk"))
        self._work, self.tasks = work, Tasks(self)
        self._view, self._name = "start", ""
        self._usual_view = self._view  # for the last round
        self._earlier: str | None = None  # the chosen round, unless it is the last
        self._prompt: RenderedPrompt | None = None
        self._opened: set[object] = set()
        self.file = menu_button("", self._fill_files, "heading", name=tr("Choose a file"), elided=True)
        self.views = Segments(
            {
                "start": tr("Since the start"),
                "round": tr("This round"),
                "current": tr("Current"),
                "prompt": tr("Next prompt"),
            }
        )
        self.remark = ElidedLabel(to_the_right=True)
        self.write = button(tr("Write to file…"), write)
        self.sides, self.prompt, self.notes, self._pages = SideBySide(), PromptText(), Notice(), QStackedWidget()
        self.prompt.show_margin(roles=True, bars=True)
        self.prompt.setPlaceholderText(tr("What the next round sends appears here as you type."))
        self._prompt_page = holding(column(self.prompt, self.notes, margins=(PADDING, 7, PADDING, 4)))
        for page in (self.sides, self._prompt_page):
            self._pages.addWidget(page)
        heading = row(
            self.file, self.views, self.remark, self.write, STRETCH, margins=(PADDING - 4, 5, PADDING - 2, 5), spacing=8
        )
        heading.setStretch(2, 100)
        layout = column(heading, rule(), self._pages, margins=(1, 0, 1, 6), spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.views.chosen.connect(self._choose_view)
        self.prompt.clicked.connect(self._unfold)
        work.changed.connect(self.refresh)
        self.refresh()

    def show_prompt(self, prompt: RenderedPrompt, obstacle: str) -> None:
        self._prompt = prompt
        tools = tr("Tools offered: {names}.", names=listed(tool.name for tool in prompt.tools)) * bool(prompt.tools)
        self.notes.say("\n".join(filter(None, [obstacle, tools, *prompt.notes])), "warning" if obstacle else "plain")
        self._draw_prompt()

    def refresh(self) -> None:
        work = self._work
        self._follow_choice()
        self._show_remark()
        (titles, old, new), has_files = self._compared(), bool(self._names())
        view = self._view if has_files else "prompt"
        for each in ("start", "round", "current"):
            self.views.offer(each, has_files)
        for part in (self.file, self.remark, self.write):
            part.setVisible(has_files)
        self.views.show_choice(view)
        self.write.setEnabled(not work.turn)
        self._pages.setCurrentWidget(self._prompt_page if view == "prompt" else self.sides)
        self.sides.tint_titles(() if view == "round" and work.chosen else ("original_desk", "current_desk"))
        names = self._names()
        name = (
            self._name
            if self._name in names
            else next((each for each in names if old.get(each) != new.get(each)), "".join(names[:1]))
        )
        self.file.setText(literal(name + " ▾" * (len(names) > 1)))
        self._draw_prompt() if view == "prompt" else self.tasks.restart(
            self._show(titles, old.get(name, ""), new.get(name, ""), name)
        )

    def _follow_choice(self) -> None:
        """Who picks an earlier round wants to see what it changed."""
        chosen = self._work.chosen
        earlier = chosen.id if chosen and chosen.id != self._work.line[-1].id else None
        if earlier != self._earlier:
            self._earlier, self._view = earlier, "round" if earlier else self._usual_view

    def _show_remark(self) -> None:
        work = self._work
        files = work.files_at(work.desk.head)
        if work.written is None or files == work.written == work.desk.original:
            self.remark.setText(tr("working on a copy"))
        else:
            self.remark.setText("✓ " + tr("written") if files == work.written else tr("not written yet"))

    async def _show(self, titles: tuple[str, str], old: str, new: str, name: str) -> None:
        self.sides.show_sides(
            titles, await asyncio.to_thread(aligned, old, new), PurePosixPath(name).suffix[1:].lower()
        )

    def _names(self) -> list[str]:
        return list(
            dict.fromkeys([*self._work.desk.original, *(name for each in self._work.line for name in each.changes)])
        )

    def _compared(self) -> tuple[tuple[str, str], Files, Files]:
        work, chosen = self._work, self._work.chosen
        if self._view == "round" and chosen:
            before, number = work.files_at(chosen.parent), len(work.desk.line(chosen.parent)) + 1
            return (tr("Before round {n}", n=number), tr("After it")), before, changed(before, [chosen.changes])
        current = changed(work.desk.original, (each.changes for each in work.line))
        if self._view == "current":
            return ("", tr("6 Current desk")), current, current
        return (tr("3 Original desk"), tr("6 Current desk")), work.desk.original, current

    def _choose_view(self, view: str) -> None:
        self._view, self._usual_view = view, self._usual_view if self._earlier else view
        self.refresh()

    def _choose_file(self, name: str) -> None:
        self._name = name
        self.refresh()

    def _fill_files(self, menu: QMenu) -> None:
        _, old, new = self._compared()
        for name in self._names():
            add_item(menu, name + " •" * (old.get(name) != new.get(name)), partial(self._choose_file, name))

    def _draw_prompt(self) -> None:
        if self._prompt and self._pages.currentWidget() is self._prompt_page:
            self.prompt.set_pieces(folded(message_pieces(self._prompt), self._opened))

    def _unfold(self, piece: Piece, _offset: int) -> None:
        if piece.style == "link":
            self._opened.add(fold_key(piece))
            self._draw_prompt()
