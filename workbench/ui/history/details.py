"""What is selected: one run, two runs compared, or a number of them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.calls.replay import replayed
from workbench.calls.statistics import describe
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import format_json
from workbench.history.comparison import compare, present_version
from workbench.history.records import StoredRun
from workbench.history.restore import variant_of
from workbench.history.store import History
from workbench.history.wording import outcome, when
from workbench.ui.history.differences import Differences
from workbench.ui.history.model import short_time
from workbench.ui.history.note import NoteField
from workbench.ui.history.playback import Playback
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, button, label, plain_tip, restyle, rule
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece, StyledText

HEADER_HEIGHT = 40
_LONGEST_REQUEST = 300_000  # characters; more is nearly always an image


@dataclass(frozen=True, slots=True)
class _Read:
    run: StoredRun
    answer: Answer


class Details(Card):
    star_toggled = Signal(object)  # a Summary
    restore_wanted = Signal(object)  # a StoredRun
    case_wanted = Signal(object)  # a StoredRun
    delete_wanted = Signal()

    def __init__(self, history: History, document: Document) -> None:
        super().__init__(tr("Selected runs"))
        self._history, self._document, self._tasks = history, document, Tasks(self)
        self._numbers: Sequence[int] = ()
        self._tab = "answer"
        self.run: StoredRun | None = None
        self.title, self.figures, self.origin = ElidedLabel(role="title"), ElidedLabel(), label(role="muted")
        self.origin.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.outcome, self.hint = label(role="chip"), label(role="hint", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(2 * PADDING)
        self.tabs = Segments({"answer": tr("Answer"), "request": tr("Request"), "changes": tr("Changes")})
        self.playback, self.request, self.differences = Playback(), StyledText(tr("Request")), Differences()
        self.note = NoteField()
        self.star = button("", lambda: self.star_toggled.emit(self.run.summary) if self.run else None)
        self.replay = button(tr("Replay"), self._toggle_replay)
        self.restore = button(
            tr("Restore"), lambda: self.restore_wanted.emit(self.run) if self.run else None, "primary"
        )
        self.as_case = button(
            tr("Save as test case…"), lambda: self.case_wanted.emit(self.run) if self.run else None, elided=True
        )
        self.delete = button(tr("Delete…"), self.delete_wanted.emit)
        self._lay_out()
        self.tabs.show_choice(self._tab)
        self.tabs.chosen.connect(self._choose_tab)
        self.playback.playing_changed.connect(self._name_replay)
        self._show_hint("", "")

    def show_runs(self, numbers: Sequence[int]) -> None:
        """Newest first."""
        if numbers != self._numbers:
            self.note.save()
            self.run = None  # no button may act on the run that is still on the screen
        self._numbers = numbers
        self._tasks.restart(self._show())

    async def shut_down(self) -> None:
        self.note.save()
        await self._tasks.stop()
        await self.playback.tasks.stop()

    def _lay_out(self) -> None:
        self._request_page = holding(column(self.request, margins=(PADDING - 4, 4, 2, 4)))
        self._pages = QStackedWidget()
        for page in (self.hint, self.playback, self._request_page, self.differences):
            self._pages.addWidget(page)
        header = row(self.title, self.outcome, self.tabs, margins=(PADDING, 0, PADDING, 0), spacing=8)
        header.addStrut(HEADER_HEIGHT)
        for each in (self.outcome, self.tabs):
            header.setAlignment(each, Qt.AlignmentFlag.AlignVCenter)
        self._about = holding(column(row(self.figures, self.origin), self.note, spacing=8))
        buttons = row(self.restore, self.replay, self.star, self.as_case, STRETCH, self.delete)
        self._footer = holding(column(rule(), column(self._about, buttons, margins=(PADDING, 2, PADDING, PADDING))))
        layout = column(header, rule(), self._pages, self._footer, margins=(1, 0, 1, 0), spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    async def _show(self) -> None:
        count = len(self._numbers)
        try:
            read = await asyncio.to_thread(self._read, self._numbers) if count in (1, 2) else []
            if len(read) == count == 1:
                await self._show_one(read[0].run, read[0].answer)
            elif len(read) == count == 2:
                await self._show_two(read[1].run, read[0].run)
            elif count > 2:
                title = trn("{n:,} run selected", "{n:,} runs selected", count)
                self._show_hint(title, tr("Select just two runs to compare their prompts."))
            else:
                self._show_hint(tr("Run"), tr("Select a run to see its answer, or two to compare their prompts."))
        except InputError as error:
            self._show_hint(tr("Run"), error.message)

    def _read(self, numbers: Sequence[int]) -> list[_Read]:
        return [_Read(run, replayed(run.calls[-1])) for run in map(self._history.load, numbers) if run]

    async def _show_one(self, run: StoredRun, answer: Answer) -> None:
        summary, asked = run.summary, run.calls[-1].asked
        page: QWidget = self.playback
        if self._tab == "request":
            body, page = await asyncio.to_thread(format_json, asked.body), self._request_page
            rest = tr("\n… The rest is left out here. “workbench history show {id} --json” prints it.", id=summary.id)
            cut = Piece(rest if len(body) > _LONGEST_REQUEST else "", "quiet")
            self.request.set_pieces([Piece(f"{asked.url}\n\n", "quiet"), Piece(body[:_LONGEST_REQUEST]), cut])
        elif self._tab == "changes":
            now, page = present_version(self._document.stored, asked.version), self.differences
            sections = await asyncio.to_thread(compare, asked.version, now)
            self.differences.show_sections(tr("From this run to the project as it is now."), sections)
        self._arrange(" · ".join(filter(None, [summary.model, summary.variant])), page, run)
        self.playback.show_answer(answer)
        self.note.show_note(summary)
        self.outcome.setText(outcome(summary))
        self.outcome.setVisible(bool(outcome(summary)))
        restyle(self.outcome, role="error" if summary.finish == "error" else "chip", tone="warning")
        self.figures.setText("   ".join(describe(answer)))
        self.origin.setText(f"{when(summary):%Y-%m-%d %H:%M} · {summary.id}")
        self.star.setText(f"★ {tr('Starred')}" if summary.starred else f"☆ {tr('Star')}")
        variant = variant_of(asked.version)
        tip = tr("Bring this prompt back into the variant “{name}”.", name=variant) if variant else ""
        self.restore.setToolTip(plain_tip(tip or tr("Bring this prompt back into the project.")))

    async def _show_two(self, old: StoredRun, new: StoredRun) -> None:
        sections = await asyncio.to_thread(compare, old.calls[-1].asked.version, new.calls[-1].asked.version)
        caption = tr(
            "From the run of {old} to that of {new}.", old=short_time(old.summary), new=short_time(new.summary)
        )
        self.differences.show_sections(caption, sections)
        title = tr("Version {old} → {new}", old=old.summary.version, new=new.summary.version)
        self._arrange(title, self.differences, None)

    def _show_hint(self, title: str, hint: str) -> None:
        self.hint.setText(hint)
        self._arrange(title, self.hint, None)

    def _arrange(self, title: str, page: QWidget, run: StoredRun | None) -> None:
        self.run = run
        self.title.setText(title)
        self._pages.setCurrentWidget(page)
        if page is not self.playback and self.playback.is_playing:
            self.playback.stop()
        self.outcome.hide()
        self._footer.setVisible(bool(self._numbers))
        for each in (self.tabs, self._about, self.star, self.replay, self.restore, self.as_case):
            each.setVisible(run is not None)

    def _choose_tab(self, tab: str) -> None:
        self._tab = tab
        self.show_runs(self._numbers)

    def _toggle_replay(self) -> None:
        if self.playback.is_playing:
            self.playback.stop()
        elif self.run:
            self.tabs.show_choice("answer")
            self._choose_tab("answer")
            self.playback.play(self.run.calls[-1])

    def _name_replay(self) -> None:
        self.replay.setText(tr("Stop replay") if self.playback.is_playing else tr("Replay"))
