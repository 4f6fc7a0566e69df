"""One round in the timeline."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu

from workbench.agent.events import call_text
from workbench.calls.statistics import describe
from workbench.core.diff import count_changed
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import listed, shortened
from workbench.project.desk import Files, Round, ToolUse
from workbench.ui.desk.round_commands import RoundCommands
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.controls import ElidedLabel, button, label, menu_button, restyle
from workbench.ui.widgets.fitted_text import FittedText
from workbench.ui.widgets.focus import leave_to_other_keys
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.styled_text import Piece, Style

_LONGEST_PURPOSE, _LONGEST_PART = 600, 1200
_FOLDED_LINES, _OPEN_LINES = 8, 1000  # an open round scrolls with the timeline, not within itself
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_CODE_MARKS = ("```", "<<<<<<<", "\n@@", "\n    ")


class RoundCard(QFrame):
    chosen = Signal()
    stepped = Signal(int)  # by so many rounds

    def __init__(self, commands: RoundCommands) -> None:
        super().__init__()
        self._commands = commands
        self.setProperty("role", "round")
        self.round: Round | None = None
        self._shown: object = None
        self.number, self.purpose, self.outcome = label(role="chip"), label(role="title", wrap=True), label(role="chip")
        self.text, self.figures, self.notes = (
            FittedText(tr("The round's steps and answer"), _FOLDED_LINES),
            ElidedLabel(),
            Notice(),
        )
        self.purpose.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)  # it would swallow the click
        self.text.setProperty("role", "steps")
        self.text.setFont(QFont())
        leave_to_other_keys(self.text, Qt.FocusPolicy.ClickFocus)  # those of the card
        self.text.document().setDocumentMargin(0)
        self.text.clicked.connect(lambda *_: self.chosen.emit())
        self.prompt = button(tr("See prompt"), partial(self._do, commands.see_prompt), elided=True)
        self.fork = button(tr("Fork from here"), partial(self._do, commands.fork), elided=True)
        self.save = button(tr("Save as test case"), partial(self._do, commands.save_as_case), elided=True)
        self.more = menu_button("⋯", self._fill_menu, "", name=tr("Edit the round, or run it again"))
        self._buttons = holding(row(self.prompt, self.fork, self.save, self.more, STRETCH, spacing=5))
        self.versions = button(
            "", partial(self._do, commands.show_next_version), "chip", name=tr("Show the next branch that starts here")
        )
        for each in (self.prompt, self.fork, self.save, self.more, self.versions):
            each.installEventFilter(self)
        heading = row(self.number, self.purpose, self.versions, self.outcome, spacing=8)
        heading.setStretch(1, 1)
        for chip in (self.number, self.versions, self.outcome):
            heading.setAlignment(chip, Qt.AlignmentFlag.AlignTop)
        self.setLayout(
            column(heading, self.text, self.notes, self.figures, self._buttons, margins=(PADDING, 8, PADDING, 9))
        )

    def show_round(
        self,
        done: Round,
        number: int,
        before: Files,
        *,
        is_chosen: bool,
        activity: str | None,
        is_idle: bool,
        is_last: bool,
    ) -> None:
        """`activity` is what a round that is under way is doing."""
        state = (number, is_chosen, activity, is_idle, is_last)
        if done is self.round and state == self._shown:
            return
        if done is not self.round:
            self._show_outcome(done, before, is_running=activity is not None)
        self.round, self._shown, answer = done, state, done.answer
        self.setAccessibleName(tr("Round {n}: {purpose}", n=number, purpose=done.purpose[:100]))
        restyle(self, chosen=is_chosen)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_chosen else Qt.FocusPolicy.ClickFocus)
        restyle(self.text, railed=is_chosen and bool(done.steps or done.links))
        self.number.setText(str(number))
        self.purpose.setText(shortened(done.purpose.strip(), _LONGEST_PURPOSE))
        pieces = list(_pieces(done, in_full=is_chosen))
        self.text.most_lines = _OPEN_LINES if is_chosen else _FOLDED_LINES
        self.text.set_pieces(pieces)
        self.text.setVisible(bool(pieces))
        problem = answer.error.message if answer.error else done.report
        self.notes.say(
            "\n".join(filter(None, [problem, *(answer.notes if is_chosen else ())])),
            "danger" if answer.error else "warning" if problem else "plain",
            self._commands.remedies(done) if answer.error and is_chosen and is_idle else (),
        )
        self.figures.setText(
            " · ".join([answer.model, *describe(answer, brief=True)]) if activity is None else activity
        )
        self._buttons.setVisible(is_chosen and activity is None)
        self.fork.setVisible(not is_last)  # the next round follows the last one anyway
        self.fork.setEnabled(is_idle)

    def show_versions(self, versions: Sequence[str], *, is_idle: bool) -> None:
        """The ids of the rounds that stand in this place, in one branch or another."""
        own = self.round.id if self.round else None
        if is_fork := own in versions and len(versions) > 1:
            self.versions.setText(tr("{n} of {total}", n=versions.index(own) + 1, total=len(versions)) + " ›")
        self.versions.setVisible(is_fork)
        self.versions.setEnabled(is_idle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(event.key()):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A button would take Up and Down for a move to its neighbour."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _STEPS:
            self.keyPressEvent(event)
            return True
        return False

    def _do(self, command: Callable[[Round], None]) -> None:
        if self.round:
            command(self.round)

    def _fill_menu(self, menu: QMenu) -> None:
        if self.round:
            self._commands.fill_menu(self.round, menu)

    def _show_outcome(self, done: Round, before: Files, *, is_running: bool) -> None:
        counts = [count_changed(before.get(name, ""), text or "") for name, text in done.changes.items()]
        words = {"error": tr("failed"), "cancelled": tr("stopped"), "length": tr("cut off"), "filtered": tr("withheld")}
        text, tone = "", "warning"
        if counts:
            text, tone = f"+{sum(added for added, _ in counts)} −{sum(removed for _, removed in counts)}", "good"
        elif not is_running:
            text = words.get(done.answer.finish) or (tr("not applied") if done.report else "")
        self.outcome.setText(text)
        self.outcome.setVisible(bool(text))
        restyle(self.outcome, tone="danger" if done.answer.error else tone)


def _pieces(done: Round, *, in_full: bool) -> Iterator[Piece]:
    lines: list[list[Piece]] = []

    def add(name: str, text: str, *after: Piece, style: Style = "plain", longest: int = _LONGEST_PART) -> None:
        if style == "plain" and any(mark in text for mark in _CODE_MARKS):
            style = "code"
        if text.strip():
            lines.append(
                [Piece(f"{name} " if name else "", "quiet"), Piece(shortened(text.strip("\n"), longest), style), *after]
            )

    for link in done.links if in_full else ():
        add(tr("Link"), f"{link.prompt} → {link.variable}: {link.text}")
    for step in done.steps if in_full else ():
        add(tr("Thought") if step.uses else tr("Tried"), step.text)
        add(tr("Edit"), step.report, style="error")
        for use in step.uses:
            word = {True: tr("you allowed this"), False: tr("you refused this"), None: ""}[use.approved]
            add(tr("Tool"), _call(use), *([Piece(" "), Piece(word, "value")] if word else []), style="code")
            add(tr("Result"), use.result or "", style="error" if use.is_error else "code")
        add(tr("Edit"), listed(step.changes))
    if done.steps and not in_full:
        add(tr("Tools"), listed(use.name for step in done.steps for use in step.uses), longest=100)
    if done.prose is not None and in_full and not done.report:
        add(tr("Edit"), listed(done.changes) or tr("the same text again"))
    for call in (call for call in done.answer.tool_calls if call.result is None and not done.steps):
        add(tr("Tool call, not run:"), f"{call.name}({format_json(call.arguments, None)})", style="code")
    add(tr("Answer") if lines else "", done.reply, longest=200_000)
    for index, line in enumerate(lines):
        yield from (Piece("\n" * bool(index)), *line)


def _call(use: ToolUse) -> str:
    """A command stands as it was approved, without JSON's escapes."""
    is_command = use.approved is not None and isinstance(use.arguments, dict)
    return f"{use.name}({use.arguments.get('command')})" if is_command else call_text(use)
