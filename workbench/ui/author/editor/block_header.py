"""The controls in the heading of a layer or a block."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QDrag, QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QSizePolicy, QWidget

from workbench.core.i18n import tr, trn
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, TextBlock
from workbench.ui.author.editor.block_commands import BlockCommands
from workbench.ui.author.editor.block_menus import engine_titles, fill_engine_menu, fill_locale_menu
from workbench.ui.widgets.controls import ElidedLabel, add_item, button, label, literal, menu_button, named
from workbench.ui.widgets.layouts import row

BLOCK_KEY_TYPE = "application/x-workbench-block-key"


def kind_title(block: Block) -> str:
    if isinstance(block, ExamplesBlock):
        return trn("{n} example", "{n} examples", len(block.examples))
    return (
        tr("Text")
        if isinstance(block, TextBlock)
        else tr("History")
        if isinstance(block, HistoryBlock)
        else tr("Picture")
    )


def token_text(tokens: int) -> str:
    return trn("≈{n:,} token", "≈{n:,} tokens", tokens) if tokens else ""


def token_label() -> ElidedLabel:
    """It keeps its room while there is any to spare."""
    tokens = ElidedLabel(to_the_right=True)
    tokens.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
    return tokens


def override_chip(revert: Callable[[], None]) -> QPushButton:
    def fill(menu: QMenu) -> None:
        add_item(menu, tr("Take it from main again"), revert)

    chip = menu_button("≠ main", fill, "chip", name=tr("This variant overrides main here"))
    chip.setProperty("tone", "warning")
    return chip


class Heading(QWidget):
    """A row by which its block is dragged to another place."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.block_key: str | None = None
        self._pressed_at, self._is_pressed = QPoint(), False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._is_pressed = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._is_pressed = False

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._is_pressed = self._is_pressed, False
        if pressed:
            self.clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        far_enough = (
            event.position().toPoint() - self._pressed_at
        ).manhattanLength() > QApplication.startDragDistance()
        if self.block_key and far_enough and event.buttons() & Qt.MouseButton.LeftButton:
            self._is_pressed = False
            data, drag = QMimeData(), QDrag(self.window())
            data.setData(BLOCK_KEY_TYPE, self.block_key.encode())
            drag.setMimeData(data)
            drag.setPixmap(self.grab())
            drag.setHotSpot(self._pressed_at)
            drag.exec(Qt.DropAction.MoveAction)


class BlockChips(QWidget):
    """A text block's template kind, locale and role. The usual ones show only while it has the focus."""

    def __init__(self, commands: BlockCommands) -> None:
        super().__init__()
        self._commands, self._key = commands, ""
        self.engine = menu_button("", self._fill_engines, "chip", name=tr("Template kind"), elided=True)
        self.locale_chip = menu_button("", self._fill_locales, "chip", name=tr("Locale"), elided=True)
        self._role, self.locked = label(role="chip"), named(label(role="lock"), tr("Locked"))
        self.locked.setToolTip(tr("Locked: Slim and the optimiser leave this block as it is."))
        self.overridden = override_chip(lambda: commands.revert("blocks", self._key))
        self.selection = button(
            "", lambda: commands.select_examples(self._key), "chip", name=tr("How examples are chosen"), elided=True
        )
        self.setLayout(row(self.overridden, self.selection, self.engine, self.locale_chip, self._role, self.locked))

    def show_block(self, block: Block | None, *, active: bool) -> None:
        document, self._key = self._commands.document, block.key if block else ""
        variant = document.stored.variants.get(document.variant)
        shown: dict[QWidget, bool] = {self.overridden: variant is not None and self._key in variant.blocks}
        shown[self.locked] = block is not None and block.locked
        if isinstance(block, TextBlock):
            locale = block.locale_for(document.project.locale)
            self.engine.setText(f"{engine_titles()[block.engine]} ▾")
            self.locale_chip.setText(literal(f"{locale or tr('Default')} ▾"))
            self._role.setText(block.role or "")
            shown |= {
                self.engine: active or block.engine != "jinja2",
                self.locale_chip: active or locale is not None,
                self._role: block.role is not None,
            }
        if isinstance(block, ExamplesBlock):
            ways = {
                "similar": tr("most similar"),
                "diverse": tr("diverse"),
                "random": tr("at random"),
                "order": tr("the first"),
            }
            self.selection.setText(f"● {ways[block.select.by]}" if block.select else tr("all"))
            shown[self.selection] = active or block.select is not None
        for chip in (self.overridden, self.selection, self.engine, self.locale_chip, self._role, self.locked):
            chip.setVisible(shown.get(chip, False))
        self.setVisible(any(shown.values()))

    def _fill_engines(self, menu: QMenu) -> None:
        fill_engine_menu(self._commands, self._key, menu)

    def _fill_locales(self, menu: QMenu) -> None:
        fill_locale_menu(self._commands, self._key, menu)
