"""The exact requests of a round."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtWidgets import QDialog, QWidget

from workbench.agent.rounds import setting_of
from workbench.app.services import Services
from workbench.calls.compose import Brief
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import shortened
from workbench.project.desk import Desk, Round
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown
from workbench.ui.widgets.form import combo
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece, StyledText

_LONGEST_TEXT = 300_000


class _Sent(NamedTuple):
    url: str
    body: Mapping[str, Any]
    is_exact: bool


async def show_prompts(parent: QWidget, services: Services, brief: Brief, desk: Desk, done: Round) -> None:
    """Raises `InputError`."""
    runs = [*(step.run for step in done.steps), done.answer.id]
    sent = await asyncio.to_thread(
        lambda: [_recorded(services, run) or _rebuilt(services, brief, desk, done, at) for at, run in enumerate(runs)]
    )
    async with shown(PromptDialog(parent.window(), sent)):
        pass


def _recorded(services: Services, run: str) -> _Sent | None:
    with suppress(InputError):
        if run and (stored := services.history.load(services.history.resolve(run).number)):
            return _Sent(stored.calls[-1].asked.url, stored.calls[-1].asked.body, True)
    return None


def _rebuilt(services: Services, brief: Brief, desk: Desk, done: Round, steps: int) -> _Sent:
    brief, scene = setting_of(brief, desk, done.parent, done.purpose)
    brief = replace(brief, given={**brief.given, **{link.variable: link.text for link in done.links}})
    request = services.prepare(brief.compose(services.templates, replace(scene, steps=done.steps[:steps]))).request
    return _Sent(request.url, request.body, False)


class PromptDialog(QDialog):
    def __init__(self, parent: QWidget, sent: list[_Sent]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("The round's prompt"))
        self.resize(820, 660)
        self._sent, self._view = sent, "readable"
        self.calls = combo(
            tr("Call"), ((at, tr("Call {n} of {total}", n=at + 1, total=len(sent))) for at in range(len(sent)))
        )
        self.views, self.text, self.notice = (
            Segments({"readable": tr("Readable"), "json": "JSON"}),
            StyledText(tr("Request")),
            Notice(),
        )
        self.text.setProperty("role", "field")
        buttons = row(STRETCH, default_button(tr("Close"), self))
        self.setLayout(
            column(row(self.views, STRETCH, self.calls), self.notice, self.text, buttons, margins=MARGINS, spacing=10)
        )
        self.calls.setVisible(len(sent) > 1)
        self.calls.setCurrentIndex(len(sent) - 1)
        self.calls.activated.connect(lambda _: self._show(self._view))
        self.views.chosen.connect(self._show)
        self._show(self._view)

    def _show(self, view: str) -> None:
        self._view, sent = view, self._sent[self.calls.currentIndex()]
        self.views.show_choice(view)
        rebuilt = tr("This machine's history lacks the call, so this is how the project would ask it today.")
        self.notice.say("" if sent.is_exact else rebuilt, "warning")
        body = (
            _readable(dict(sent.body), "")
            if view == "readable"
            else [Piece(shortened(format_json(sent.body), _LONGEST_TEXT))]
        )
        self.text.set_pieces([Piece(sent.url + "\n\n", "quiet"), *body])


def _readable(value: Any, indent: str) -> Iterator[Piece]:
    """A text keeps its own lines, without JSON's escapes."""
    members = value.items() if isinstance(value, dict) else (("-", item) for item in value)
    for name, member in members:
        is_nested = isinstance(member, dict | list) and (name == "-" or len(format_json(member, None)) > 60)
        if name == "-" and is_nested and isinstance(member, dict):
            yield from (*_readable(member, indent), Piece(" \n", "gap"))
        elif is_nested:
            yield from (Piece(f"{indent}{name}\n", "quiet"), *_readable(member, indent + "  "))
        else:
            text = shortened(member, _LONGEST_TEXT) if isinstance(member, str) else format_json(member, None)
            inner = "\n" + indent + "  "
            yield from (
                Piece(f"{indent}{name} ", "quiet"),
                Piece(inner * ("\n" in text) + text.replace("\n", inner) + "\n"),
            )
