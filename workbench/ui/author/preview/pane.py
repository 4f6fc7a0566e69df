"""The preview: what one column's model will be sent."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from workbench.calls.display import as_curl
from workbench.calls.prepare import Call
from workbench.connections.proxies import choose_route
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.messages import joined
from workbench.core.phrases import listed
from workbench.project.schema import MOST_COLUMNS, ModelEntry
from workbench.rendering.prompt import RenderedPrompt, estimate_size
from workbench.ui.author.live import ColumnState, Snapshot
from workbench.ui.author.preview.pieces import fold_key, folded, message_pieces, plain_pieces, request_pieces
from workbench.ui.author.preview.prompt_text import PromptText
from workbench.ui.author.preview.token_bar import TokenBar
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, add_item, label, literal, menu_button, restyle, rule
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece


class PreviewPane(Card):
    source_clicked = Signal(object, int)  # a Span, and the offset in its text
    told = Signal(str)
    column_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(tr("Preview"))
        self._document = document
        self._snapshot: Snapshot | None = None
        self._column_key = ""
        self._opened: set[object] = set()
        self.views = Segments({"messages": tr("Messages"), "plain": tr("Plain text"), "request": tr("Request")})
        self.views.chosen.connect(self.choose_view)
        self.model = menu_button("", self._fill_models, "chip", name=tr("The model to preview for"), elided=True)
        self.copy = menu_button("⋯", self._fill_copy_menu, "quiet", name=tr("Copy the prompt"))
        self.token_bar, self.total = TokenBar(), label(role="muted")
        self.text, self.notes = PromptText(), Notice()
        self.text.clicked.connect(self._follow)
        sent_to = ElidedLabel(tr("as sent to"), to_the_right=True)
        sent_to.shorter = [""]
        heading = row(
            label(tr("Preview"), "title"),
            self.views,
            sent_to,
            self.model,
            self.copy,
            margins=(PADDING, 6, 6, 6),
            spacing=8,
        )
        body = column(
            row(self.token_bar, self.total, spacing=8),
            self.text,
            self.notes,
            margins=(PADDING, 7, PADDING, 8),
            spacing=4,
        )
        layout = column(heading, rule(), spacing=0)
        layout.addLayout(body, 1)
        self.setLayout(layout)
        self.views.show_choice(document.session.preview)

    def choose_view(self, view: str) -> None:
        self._document.set_view(preview=view)
        self._redraw()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._redraw()

    @property
    def curl_call(self) -> Call | None:
        call = self._state().call
        return call if call and not call.connection.is_embedded and not call.prompt.problems else None

    def copy_as_curl(self) -> None:
        if call := self.curl_call:
            self._copy(as_curl(call))

    def _entry(self) -> ModelEntry | None:
        """A column that sends the variant in the editor."""
        columns = (self._snapshot.project if self._snapshot else self._document.project).columns()
        sending = [entry for entry in columns if entry.variant_name == self._document.variant]
        return next((entry for entry in sending if entry.key == self._column_key), sending[0] if sending else None)

    def _state(self) -> ColumnState:
        entry = self._entry()
        return self._snapshot.columns[entry.key] if self._snapshot and entry else ColumnState()

    def _redraw(self) -> None:
        if self._snapshot is None:
            return
        state, view = self._state(), self._document.session.preview
        written = state.composition.prompt if state.composition else self._snapshot.prompt
        sent = state.call.prompt if state.call else written
        if view == "messages" and state.call and state.call.is_raw:
            view = "plain"  # there are no messages
        pieces: Iterable[Piece] = (
            plain_pieces(sent if state.call and state.call.is_raw else written)
            if view == "plain"
            else message_pieces(sent)
        )
        if view == "request" and state.call:
            pieces = request_pieces(state.call)
        is_request = view == "request" and state.call is not None
        self.views.show_choice(self._document.session.preview)
        self.text.show_margin(roles=not is_request and view != "plain", bars=not is_request)
        self.text.set_pieces(folded(pieces, self._opened))
        self.text.setPlaceholderText(tr("Nothing to send yet. Write in a layer, or give a variable a value."))
        if entry := self._entry():
            # A column without answers says so itself, beside the button that mends it.
            obstacle = "" if state.needs_setting_up and not self._document.answers(entry.key) else state.obstacle
            tools = tr("Tools offered: {names}.", names=listed(tool.name for tool in sent.tools)) * bool(sent.tools)
            notes = [obstacle, _own_route(state.call) if is_request else tools, *sent.notes]
            self.notes.say("\n".join(filter(None, notes)), "warning" if obstacle else "plain")
        elif len(self._document.stored.columns()) >= MOST_COLUMNS:
            self.notes.say(
                tr("No column sends this variant, and there is no room for more. Change a column's variant."), "warning"
            )
        else:
            self.notes.say(tr("No column sends this variant."), "warning", [(tr("Add one"), self.column_wanted.emit)])
        self.model.setText(literal(f"{self._title(entry) if entry else tr('no model')} ▾"))
        self._show_tokens(sent, state.call)

    def _show_tokens(self, prompt: RenderedPrompt, call: Call | None) -> None:
        total = estimate_size(prompt)
        size = call.context_size if call else None
        self.token_bar.show_prompt(prompt)
        self.total.setText(
            tr("≈{n:,} of {size:,} tokens", n=total, size=size) if size else tr("≈{n:,} tokens", n=total)
        )
        restyle(self.total, role="error" if size and total > size else "muted")

    def _follow(self, piece: Piece, offset: int) -> None:
        if piece.style == "link":
            self._opened.add(fold_key(piece))
            self._redraw()
        elif piece.source:
            self.source_clicked.emit(piece.source, piece.offset + offset)

    def _title(self, entry: ModelEntry) -> str:
        return f"{entry.model} · {entry.variant_name}" if self._document.stored.variants else entry.model

    def _fill_models(self, menu: QMenu) -> None:
        shown = self._entry()
        for entry in self._document.project.columns():
            title = self._title(entry)
            add_item(
                menu, title, partial(self._choose_column, entry), checked=shown is not None and entry.key == shown.key
            )

    def _choose_column(self, entry: ModelEntry) -> None:
        self._column_key = entry.key
        self._document.choose_variant(entry.variant_name)

    def _fill_copy_menu(self, menu: QMenu) -> None:
        state = self._state()
        call, prompt = state.call, state.composition and state.composition.prompt
        if prompt:
            add_item(menu, tr("Copy as plain text"), lambda: self._copy(joined(prompt.as_plain_text())))
        if call:
            add_item(menu, tr("Copy the request's body"), lambda: self._copy(format_json(call.request.body)))
        add_item(menu, tr("Copy as curl"), self.copy_as_curl, enabled=self.curl_call is not None)

    def _copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.told.emit(tr("Copied"))


def _own_route(call: Call | None) -> str:
    """Only the connection's own setting, as asking the system for its proxy may block."""
    if not (call and call.connection.proxy):
        return ""
    return tr("Route: {route}", route=choose_route(call.request.url, call.connection.proxy).description)
