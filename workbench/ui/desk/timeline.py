"""The rounds of the branch on show."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from workbench.agent.events import CallStarted, Event, Streamed, describe
from workbench.core.i18n import tr
from workbench.core.phrases import excerpt, listed
from workbench.project.desk import TEXT_NAME, changed, files_after
from workbench.ui.desk.desk_commands import DeskCommands
from workbench.ui.desk.round_card import RoundCard
from workbench.ui.desk.round_commands import RoundCommands
from workbench.ui.desk.work import Work
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import add_item, button, label, menu_button, rule
from workbench.ui.widgets.layouts import STRETCH, column, discard, holding, row, scrolling
from workbench.ui.widgets.notice import Notice

_FLUSH_MS = 60
_AT_ONCE = 30  # rounds; making the cards of hundreds would stall the window


class Timeline(Card):
    def __init__(self, work: Work, desks: DeskCommands, commands: RoundCommands, composer: QWidget) -> None:
        super().__init__(tr("Rounds"))
        self._work, self._commands = work, commands
        self._running, self._skipped = "", 0
        self.cards: list[RoundCard] = []
        self._activity, self._stays_at_end = "", True
        self.branches = menu_button("", self._fill_branches, "chip", name=tr("Choose a branch"))
        self.start, self.forking = label(wrap=True), Notice()
        self.ways_to_start = _ways_to_start(desks)
        self._original = label(tr("the original desk"), "muted")
        start = row(margins=(PADDING, 9, PADDING, 9), spacing=8)
        start.addWidget(label(tr("start"), "chip"), 0, Qt.AlignmentFlag.AlignTop)
        start.addWidget(self.start, 1)
        start.addWidget(self._original)
        self.earlier = button("", self._show_earlier, "link")
        self._list = column(spacing=0)
        after = column(self.forking, self.ways_to_start, margins=(PADDING,) * 4)
        self._area = scrolling(column(start, rule(), self.earlier, self._list, after, STRETCH, spacing=0))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = row(label(tr("Rounds"), "title"), STRETCH, self.branches, margins=(PADDING, 9, PADDING, 9))
        layout = column(heading, rule(), self._area, composer, margins=(1, 0, 1, 0), spacing=0)
        layout.setStretchFactor(self._area, 1)
        self.setLayout(layout)
        self._flush = QTimer(self, singleShot=True, interval=_FLUSH_MS)
        self._flush.timeout.connect(self.refresh)
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end) if self._stays_at_end else None)
        bar.actionTriggered.connect(lambda _: setattr(self, "_stays_at_end", bar.sliderPosition() >= bar.maximum()))
        work.changed.connect(self.refresh)
        work.happened.connect(self._follow)
        self.refresh()

    def refresh(self) -> None:
        work = self._work
        desk, line, chosen = work.desk, work.line, work.chosen
        if work.turn and line[-1].id != self._running:
            self._running, self._activity, self._stays_at_end = line[-1].id, "", True
        if not 0 < len(line) - self._skipped <= len(self.cards) + _AT_ONCE:
            self._skipped = max(0, len(line) - _AT_ONCE)
        hidden, shown = line[: self._skipped], line[self._skipped :]
        self.earlier.setText(tr("Show earlier rounds ({n})", n=len(hidden)))
        self.earlier.setVisible(bool(hidden))
        while len(self.cards) > len(shown):
            discard(self.cards.pop())
        while len(self.cards) < len(shown):
            self._add_card(len(self.cards))
            self._stays_at_end = True
        files, followers = files_after(desk.original, hidden), defaultdict(list)
        for each in desk.rounds:
            followers[each.parent].append(each.id)
        for number, (card, done) in enumerate(zip(self.cards, shown, strict=True), len(hidden) + 1):
            is_last = number == len(line)
            activity = self._doing() if work.turn and is_last else None
            is_chosen = chosen is not None and chosen.id == done.id
            card.show_round(
                done, number, files, is_chosen=is_chosen, activity=activity, is_idle=not work.turn, is_last=is_last
            )
            card.show_versions(followers[done.parent], is_idle=not work.turn)
            files = changed(files, [done.changes])
        self._show_start()
        ends = [each.id for each in desk.ends()]
        is_forking = bool(ends) and desk.head not in ends and not work.turn
        text = tr("What you send next starts a new branch here. The other branches stay.") * is_forking
        self.forking.say(text, links=[(tr("Go back"), lambda: work.follow_branch(followers[desk.head][-1]))])
        number = ends.index(desk.head) + 1 if desk.head in ends else len(ends) + 1
        self.branches.setText(tr("branch {n} of {total}", n=number, total=max(number, len(ends))) + " ▾")
        self.branches.setVisible(len(ends) > 1 or is_forking)

    def _doing(self) -> str:
        return self._work.progress.line if self._work.progress else self._activity

    def _show_start(self) -> None:
        names = list(self._work.desk.original)
        text = tr("A conversation")
        if names:
            text = tr("Started from a text") if names == [TEXT_NAME] else tr("Opened {names}", names=listed(names))
        self.start.setText(text[:400])
        self.ways_to_start.setVisible(not (names or self._work.line))
        self._original.setVisible(bool(names))

    def _show_earlier(self) -> None:
        count = min(self._skipped, _AT_ONCE)
        self._skipped, self._stays_at_end = self._skipped - count, False
        for _ in range(count):
            self._add_card(0)
        self.refresh()

    def _add_card(self, at: int) -> None:
        card = RoundCard(self._commands)
        card.chosen.connect(partial(self._choose, card))
        card.stepped.connect(partial(self._step, card))
        self.cards.insert(at, card)
        self._list.insertWidget(at, card)
        card.show()

    def _choose(self, card: RoundCard) -> None:
        self._stays_at_end = False
        self._work.choose(card.round.id if card.round else None)

    def _step(self, card: RoundCard, by: int) -> None:
        if by < 0 and card is self.cards[0]:
            self._show_earlier()
        if 0 <= (at := self.cards.index(card) + by) < len(self.cards):
            following = self.cards[at]
            following.setFocus()
            self._choose(following)
            QTimer.singleShot(_FLUSH_MS, following, partial(self._area.ensureWidgetVisible, following, 0, 0))

    def _follow(self, event: Event) -> None:
        if not isinstance(event, Streamed):
            self._activity = describe(event) + "…" * isinstance(event, CallStarted)
        if not self._flush.isActive():
            self._flush.start()

    def _fill_branches(self, menu: QMenu) -> None:
        work = self._work
        for number, end in enumerate(work.desk.ends(), 1):
            title = f"{number}  {excerpt(end.purpose, 50)}  ({end.answer.model})"
            add_item(
                menu, title, partial(work.change, head=end.id), enabled=not work.turn, checked=end.id == work.desk.head
            )


def _ways_to_start(desks: DeskCommands) -> QWidget:
    title = label(tr("Work on files, round by round"), "title")
    how = tr("Each answer edits a copy, and you write it back when you like it. Or just type below to talk.")
    buttons = row(
        button(tr("Open files…"), desks.open), button(tr("Start from a text…"), desks.start_from_text), STRETCH
    )
    return holding(column(title, label(how, "hint", wrap=True), buttons, margins=(0, PADDING, 0, 0), spacing=8))
