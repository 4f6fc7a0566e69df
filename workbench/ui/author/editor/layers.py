"""The seven panes. The one that has the focus takes the spare room."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.core.messages import Span
from workbench.project.blocks import Block
from workbench.project.search import Spot
from workbench.ui.author.editor.block_commands import BlockCommands
from workbench.ui.author.editor.block_view import BlockView
from workbench.ui.author.editor.bodies import TextBody
from workbench.ui.author.editor.layer_pane import LayerPane
from workbench.ui.author.editor.worth_line import Worth
from workbench.ui.author.live import Snapshot
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import GAP, application, scaled
from workbench.ui.widgets.layouts import column, discard, scrolling
from workbench.ui.widgets.sizing import with_text_size


class LayersEditor(QWidget):
    variable_wanted = Signal(str)
    active_changed = Signal()

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self._document = document
        self.commands = BlockCommands(context, document, self)
        self.panes = {layer: LayerPane(layer, self.commands) for layer in LAYERS}
        self.views: dict[str, BlockView] = {}
        self.active: str | None = None  # the key of the block that last had the focus
        self._grown: str | None = None
        self._column = column(*self.panes.values(), spacing=GAP - 2)
        self._column.addStretch(0)
        self._area = scrolling(self._column)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._area))
        for pane in self.panes.values():
            pane.setMinimumWidth(1)  # a crowded heading gives way, and does not widen all seven
        with_text_size(self, lambda editor: editor.setMinimumWidth(scaled(340)))
        self._scroll_timer = QTimer(self, singleShot=True, interval=30)  # after the panes have found their sizes
        self._scroll_timer.timeout.connect(self._scroll_to_active)
        self._show_project()
        document.changed.connect(self._show_project)
        self.commands.placed.connect(self.focus_block)
        application().focusChanged.connect(self._follow_focus)

    def focus_layer(self, layer: Layer, *, add: bool = False) -> None:
        pane = self.panes[layer]
        if pane.views:
            self.focus_block(pane.views[0].block.key)
        elif add:
            pane.enter()

    def focus_first_gap(self) -> None:
        """Where writing starts: a text that is still empty, or else the purpose."""
        bodies = {key: view.body for key, view in self.views.items()}
        empty = [key for key, body in bodies.items() if isinstance(body, TextBody) and not body.editor.text()]
        self.focus_block(empty[0]) if empty else self.focus_layer("purpose")

    def focus_block(self, key: str) -> None:
        if view := self.views.get(key):
            view.setFocus()
            self._activate(key)

    def add_picture(self, path: Path | None = None) -> None:
        """To the layer that has the cursor, from a file or else the clipboard."""
        found = self._document.project.find(self.active or "")
        self.commands.add_picture(found[0] if found else "original_desk", path)

    def make_variable(self, key: str) -> None:
        """Of what is selected in that block."""
        if (view := self.views.get(key)) and isinstance(view.body, TextBody):
            self.commands.make_variable(key, *view.body.editor.selected_range())

    def go_to(self, span: Span, offset: int = 0) -> None:
        if view := self.views.get(span.block):
            self.focus_block(span.block)
            view.body.go_to(span, offset)

    def select(self, spot: Spot) -> None:
        """Shows it without taking the focus."""
        self._activate(spot.block)
        self.views[spot.block].body.select(spot)

    def keep_cursor_in_sight(self) -> None:
        if (view := self.views.get(self.active or "")) and view.body.editor.hasFocus():
            self._scroll_timer.start()

    def show_matches(self, spots: Sequence[Spot]) -> None:
        for key, view in self.views.items():
            view.body.show_matches([spot for spot in spots if spot.block == key])

    def show_worths(self, worths: Mapping[str, Worth]) -> None:
        for key, view in self.views.items():
            view.worth.show_worth(worths.get(key))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        project, prompt = snapshot.project, snapshot.prompt
        names = list(dict.fromkeys([*project.variables, *project.sources]))
        for layer, block in project.all_blocks():
            if view := self.views.get(block.key):
                problems = [problem for problem in prompt.problems if problem.block == block.key]
                view.show_findings(block, snapshot.tokens[layer, block.key], problems, names)
                view.body.show_sent_rows(prompt.examples.get(block.key))
        for layer, pane in self.panes.items():
            pane.show_tokens(sum(tokens for place, tokens in snapshot.tokens.items() if place[0] == layer))

    def _show_project(self) -> None:
        project, old, self.views = self._document.project, self.views, {}
        for layer, pane in self.panes.items():
            blocks = project.blocks(layer)
            for block in blocks:
                is_kept = block.key in old and type(old[block.key].block) is type(block)
                self.views[block.key] = old.pop(block.key) if is_kept else self._new_view(layer, block)
                self.views[block.key].show_block(block, alone=len(blocks) == 1)
            pane.show_views([self.views[block.key] for block in blocks])
        for view in old.values():
            discard(view)
        self._activate(self.active if self.active in self.views else None, grow=False)

    def _new_view(self, layer: Layer, block: Block) -> BlockView:
        view = BlockView(self.commands, block, layer_title(layer))
        view.variable_wanted.connect(self.variable_wanted)
        view.body.typed.connect(self._grow_active)
        if isinstance(view.body, TextBody):
            if layer == "system":
                view.body.editor.setPlaceholderText(tr("Say what the model is to do, and how it should answer."))
            view.body.editor.picture_pasted.connect(self.add_picture)
            view.body.editor.command_pasted.connect(partial(self.commands.paste_command, view.body.editor))
            view.body.editor.extraction_wanted.connect(partial(self.make_variable, block.key))
            view.body.editor.cursorPositionChanged.connect(self._follow_cursor)
        return view

    def _follow_focus(self) -> None:
        focused = QApplication.focusWidget()
        key = next((key for key, view in self.views.items() if focused and view.body.isAncestorOf(focused)), None)
        if key is not None and key != self.active:
            # Taking room from a pane above would move the text from under the pointer, so that waits for typing.
            keys, clicked = list(self.views), QApplication.mouseButtons() != Qt.MouseButton.NoButton
            is_below = self._grown in keys and keys.index(key) > keys.index(self._grown)
            self._activate(key, grow=not (clicked and is_below))

    def _follow_cursor(self) -> None:
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self._scroll_timer.start()

    def _grow_active(self) -> None:
        if self._grown != self.active:
            self._activate(self.active)

    def _activate(self, key: str | None, *, grow: bool = True) -> None:
        changed, self.active = key != self.active, key
        if grow and key != self._grown:
            self._grown = key
            self._scroll_timer.start()
        active, grown = self.views.get(key or ""), self.views.get(self._grown or "")
        for each in self.views.values():
            each.set_active(each is active)
            each.body.set_grown(each is grown)
        filling = grown if grown and grown.body.grows else None
        for pane in self.panes.values():
            pane.set_active(active in pane.views, filled=filling in pane.views)
            self._column.setStretchFactor(pane, int(filling in pane.views))
        self._column.setStretch(len(self.panes), int(filling is None))
        if changed:
            self.active_changed.emit()

    def _scroll_to_active(self) -> None:
        view, content = self.views.get(self.active or ""), self._area.widget()
        if view is None or content is None:
            return
        if isinstance(view.body, TextBody) and view.height() > self._area.viewport().height() - 2 * GAP:
            cursor = view.body.editor.mapTo(content, view.body.editor.cursorRect().center())
            self._area.ensureVisible(0, cursor.y(), 0, 30)
        else:
            middle = view.mapTo(content, view.rect().center())
            self._area.ensureVisible(0, middle.y(), 0, view.height() // 2 + 30)
