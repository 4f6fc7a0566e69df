"""The pane of one layer. Without blocks it folds to one line."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDragMoveEvent, QDropEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_hint, layer_title
from workbench.project.blocks import ExamplesBlock, TextBlock
from workbench.ui.author.editor.block_commands import BlockCommands
from workbench.ui.author.editor.block_header import (
    BLOCK_KEY_TYPE,
    BlockChips,
    Heading,
    kind_title,
    override_chip,
    token_label,
    token_text,
)
from workbench.ui.author.editor.block_menus import fill_add_menu, fill_block_menu
from workbench.ui.author.editor.block_view import BlockView
from workbench.ui.theme.theme import PADDING, colours
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, label, menu_button
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.switch import Switch


class LayerPane(Card):
    def __init__(self, layer: Layer, commands: BlockCommands) -> None:
        super().__init__(layer_title(layer), layer)
        self.layer, self._commands = layer, commands
        self.views: list[BlockView] = []
        self._drop_index: int | None = None
        self._is_pressed, self._token_count = False, 0
        self._number, self._hint, self._tokens = (
            label(str(LAYERS.index(layer) + 1), "title"),
            ElidedLabel(),
            token_label(),
        )
        self.chips, self.switch = BlockChips(commands), Switch()
        self.switch.setAccessibleName(tr("Send the layer {name}", name=layer_title(layer)))
        self.switch.clicked.connect(lambda on: commands.switch_layer(layer, on))
        self.menu = menu_button(
            "", self._fill_menu, "quiet", name=tr("Blocks of the layer {name}", name=layer_title(layer))
        )
        self.overridden = override_chip(partial(commands.revert, "layers", layer))
        self._hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # the first to give way
        self._heading = Heading()
        self._heading.clicked.connect(self.enter)
        title = label(layer_title(layer), "title")
        controls = row(
            self._number,
            title,
            self.overridden,
            self.chips,
            self._hint,
            self._tokens,
            self.switch,
            self.menu,
            spacing=8,
        )
        controls.setStretchFactor(self._hint, 1)
        self._heading.setLayout(controls)
        self._heading.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._blocks = column(spacing=4)
        self._layout = column(self._heading, self._blocks, margins=(PADDING + 4, 5, PADDING - 4, 5), spacing=2)
        self._layout.addStretch(0)
        self.setLayout(self._layout)
        self.setAcceptDrops(True)
        self._number.setProperty("layer", layer)

    def show_views(self, views: list[BlockView]) -> None:
        if views != self.views:
            for view in self.views:
                self._blocks.removeWidget(view)
            for view in views:
                self._blocks.addWidget(view)
                view.show()
            self.views = views
        only = views[0].block if len(views) == 1 else None
        self._heading.block_key = only.key if only else None
        self.chips.show_block(only, active=self.outlined)
        own_words = only and (only.name or (kind_title(only) if isinstance(only, ExamplesBlock) else ""))
        self._hint.setText(own_words or ("" if only and self.outlined else layer_hint(self.layer)))
        variant = self._commands.document.stored.variants.get(self._commands.document.variant)
        self.overridden.setVisible(variant is not None and self.layer in variant.layers)
        self.switch.setVisible(bool(views))
        self.switch.setChecked(any(view.block.enabled for view in views))
        self.menu.setText("⋯" if only else "+")
        self.show_tokens(self._token_count)

    def show_tokens(self, tokens: int) -> None:
        self._token_count = tokens
        is_crowded = self.outlined and not (self.overridden.isHidden() and self.chips.overridden.isHidden())
        self._tokens.setText(f"≈{tokens:,}" if is_crowded and tokens else token_text(tokens))

    def set_active(self, active: bool, *, filled: bool) -> None:
        """`filled` says that one of its blocks takes the pane's spare room."""
        self._layout.setStretchFactor(self._blocks, int(filled))
        self.outlined = active
        self.show_views(self.views)
        self.update()

    def enter(self) -> None:
        """Puts the cursor in the layer, which gains a text block if it has none."""
        if self.views:
            self.views[0].setFocus()
        else:
            self._commands.add(self.layer, TextBlock(text=""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_pressed = event.button() == Qt.MouseButton.LeftButton

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        pass  # its first click may have been on a pane that has moved since

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._is_pressed = self._is_pressed, False
        if pressed:
            self.enter()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(BLOCK_KEY_TYPE))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._drop_index = sum(view.geometry().center().y() < event.position().y() for view in self.views)
        self.update()

    def dragLeaveEvent(self, event: object) -> None:
        self._drop_index = None
        self.update()

    def dropEvent(self, event: QDropEvent) -> None:
        key = bytes(event.mimeData().data(BLOCK_KEY_TYPE).data()).decode()
        above = [view for view in self.views if view.geometry().center().y() < event.position().y()]
        self.dragLeaveEvent(event)
        self._commands.move(key, self.layer, sum(view.block.key != key for view in above))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drop_index is not None:
            above = self.views[self._drop_index - 1] if self._drop_index else self._heading
            with QPainter(self) as painter:
                painter.fillRect(
                    PADDING, above.geometry().bottom() + 1, self.width() - 2 * PADDING, 2, QColor(colours().accent)
                )

    def _fill_menu(self, menu: QMenu) -> None:
        fill_add_menu(self._commands, self.layer, menu)
        if len(self.views) == 1:
            menu.addSeparator()
            fill_block_menu(self._commands, self.views[0].block.key, menu)
