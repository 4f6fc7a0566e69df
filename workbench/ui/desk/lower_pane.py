"""Below the files: the terminal's record, what is remembered, and the events."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime

from PySide6.QtWidgets import QStackedWidget

from workbench.agent import memory
from workbench.agent.events import Event, Streamed, ToolFinished, ToolStarted, describe
from workbench.core.i18n import tr, trn
from workbench.project.desk import Remembered
from workbench.rendering.desk_text import transcript
from workbench.rendering.scene import NO_SCENE
from workbench.ui.desk.work import Work
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, rule
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import column, holding, row
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece, StyledText

_MOST_EVENTS = 1000


class LowerPane(Card):
    def __init__(self, document: Document, work: Work) -> None:
        super().__init__(tr("Terminal, memory and events"))
        self._document, self._work, self._tab = document, work, "memory"
        self._events: deque[list[Piece]] = deque(maxlen=_MOST_EVENTS)
        self._is_typing = False
        self.tabs = Segments({"terminal": tr("Terminal"), "memory": tr("Memory"), "events": tr("Events")})
        self.caption = ElidedLabel(to_the_right=True)
        self.terminal, self.events, self.recalled = (
            StyledText(name) for name in (tr("Terminal"), tr("Events"), tr("Rounds told in full"))
        )
        self.terminal.setPlaceholderText(tr("Commands that the model runs appear here. Add the terminal under Tools."))
        self.events.setPlaceholderText(tr("Calls, tools and answers appear here as they happen."))
        self.remembered = text_field(tr("What is remembered"), most_lines=5)
        self.remembered.setUndoRedoEnabled(True)
        self._pages = {
            "terminal": self.terminal,
            "memory": holding(column(self.remembered, self.recalled)),
            "events": self.events,
        }
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        layout = column(row(self.tabs, self.caption, margins=(PADDING, 5, PADDING, 5)), rule(), spacing=0)
        layout.addLayout(column(self._stack, margins=(PADDING - 2, 6, PADDING - 2, 6)), 1)
        self.setLayout(layout)
        self.tabs.chosen.connect(self._choose)
        self.remembered.edited.connect(lambda _: self._store_memory())
        work.changed.connect(self.refresh)
        work.happened.connect(self._follow)
        document.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        self.tabs.show_choice(self._tab)
        self._stack.setCurrentWidget(self._pages[self._tab])
        self.caption.clear()
        if self._tab == "memory":
            self._show_memory()
        elif self._tab == "terminal":
            self.terminal.set_pieces(self._terminal_pieces())
            self.terminal.verticalScrollBar().setValue(self.terminal.verticalScrollBar().maximum())

    def _choose(self, tab: str) -> None:
        self._tab = tab
        self.refresh()

    def _follow(self, event: Event) -> None:
        if isinstance(event, Streamed):
            return
        self._events.append(line := [Piece(f"{datetime.now():%H:%M:%S}  ", "quiet"), Piece(describe(event) + "\n")])
        if len(self._events) == _MOST_EVENTS:
            self.events.set_pieces(piece for each in self._events for piece in each)
        else:
            self.events.append_pieces(line)
        if isinstance(event, ToolStarted | ToolFinished) and event.use.name in self._terminals():
            self._choose("terminal")

    def _terminals(self) -> set[str]:
        return {tool.called for tool in self._document.project.tools if tool.builtin == "terminal"}

    def _terminal_pieces(self) -> Iterator[Piece]:
        for use in (use for each in self._work.line for step in each.steps for use in step.uses):
            if (use.approved is not None or use.name in self._terminals()) and isinstance(use.arguments, dict):
                yield from (Piece("$ ", "quiet"), Piece(f"{use.arguments.get('command', '')}\n"))
                yield Piece((use.result or "").rstrip("\n") + "\n", "quiet")

    def _show_memory(self) -> None:
        work, rule = self._work, self._document.project.memory
        rounds = work.desk.counted(work.desk.head)
        scene, kept = memory.recalling(NO_SCENE, rule, rounds), memory.latest(rounds)
        self.remembered.setVisible(rule.kind in ("summary", "facts"))
        self.remembered.setEnabled(bool(rounds) and not work.turn)
        self.remembered.setPlaceholderText(
            tr("No summary yet") if rule.kind == "summary" else tr("No facts yet. One a line, as in “Ada: likes tea”")
        )
        if not self._is_typing:
            self.remembered.set_text(kept.summary if rule.kind == "summary" else memory.facts_text(kept.facts))
            self.remembered.document().clearUndoRedoStacks()  # or undo would bring in another round's memory
        self.recalled.set_pieces([Piece(transcript(scene.rounds, scene.rounds_before))])
        self.recalled.setPlaceholderText(tr("Earlier rounds appear here as the next one will be told of them."))
        told = trn(
            "{told:,} of {n:,} round is told in full",
            "{told:,} of {n:,} rounds are told in full",
            len(rounds),
            told=len(scene.rounds),
        )
        self.caption.setText(told if rounds else "")

    def _store_memory(self) -> None:
        """In the last round, so that a fork from an earlier one has the memory of that time."""
        work, text = self._work, self.remembered.text()
        rounds = work.desk.counted(work.desk.head)
        kept, is_facts = memory.latest(rounds), self._document.project.memory.kind == "facts"
        covered = kept.rounds if kept.is_of("facts" if is_facts else "summary") else 0
        new = (
            Remembered(kind="facts", rounds=covered, facts=memory.typed_facts(text))
            if is_facts
            else Remembered(rounds=covered, summary=text)
        )
        self._is_typing = True
        work.change(
            rounds=tuple(
                each.model_copy(update={"remembered": new}) if each is rounds[-1] else each for each in work.desk.rounds
            )
        )
        self._is_typing = False
