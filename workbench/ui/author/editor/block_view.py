"""One block in its pane: a heading if it has neighbours, its body, and its first problem."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.i18n import tr
from workbench.project.blocks import Block, TextBlock
from workbench.rendering.problems import Fix, Problem
from workbench.ui.author.editor.block_commands import BlockCommands
from workbench.ui.author.editor.block_header import BlockChips, Heading, kind_title, token_label, token_text
from workbench.ui.author.editor.block_menus import fill_block_menu
from workbench.ui.author.editor.bodies import body_for
from workbench.ui.author.editor.worth_line import WorthLine
from workbench.ui.widgets.controls import ElidedLabel, menu_button, rule
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.switch import Switch


class BlockView(QWidget):
    variable_wanted = Signal(str)

    def __init__(self, commands: BlockCommands, block: Block, name: str) -> None:
        super().__init__()
        self._commands, self.block, self._active = commands, block, False
        self._problems_are_of: Block | None = None
        self.body = body_for(commands.document, block, name)
        self.notice, self.worth = Notice(), WorthLine(commands.ablation_wanted.emit)
        self.chips, self._title, self._tokens = BlockChips(commands), ElidedLabel(), token_label()
        self.switch = Switch()
        self.switch.setAccessibleName(tr("Send this block"))
        self.switch.clicked.connect(partial(commands.switch, block.key))
        self.menu = menu_button("⋯", partial(fill_block_menu, commands, block.key), "quiet", name=tr("Block menu"))
        self._heading = Heading()
        self._heading.block_key = block.key
        self._heading.clicked.connect(self.body.setFocus)
        controls = row(self._title, self.chips, self._tokens, self.switch, self.menu)
        self._heading.setLayout(column(rule(), controls, spacing=3))
        self.setLayout(column(self._heading, self.body, self.worth, self.notice, spacing=2))
        self.setFocusProxy(self.body)

    def show_block(self, block: Block, *, alone: bool) -> None:
        """The only block of a layer has its controls in the layer's heading."""
        self.block = block
        self.body.show_block(block)
        self._heading.setVisible(not alone)
        self._title.setText(block.name or kind_title(block))
        self.switch.setChecked(block.enabled)
        self.chips.show_block(block, active=self._active)

    def set_active(self, active: bool) -> None:
        if self._active and not active:
            self.body.clear_selection()
        self._active = active
        self.chips.show_block(self.block, active=active)

    def show_findings(self, rendered: Block, tokens: int, problems: Sequence[Problem], names: Sequence[str]) -> None:
        self._problems_are_of = rendered
        self._tokens.setText(token_text(tokens))
        self.body.show_findings(problems, names)
        if not problems:
            return self.notice.say("")
        first = problems[0]
        text = tr("Line {line}: {message}", line=first.line, message=first.message) if first.line else first.message
        more = " " + tr("(+{n} more)", n=len(problems) - 1) if len(problems) > 1 else ""
        return self.notice.say(text + more, "danger", [(fix.label, partial(self._apply, fix)) for fix in first.fixes])

    def _apply(self, fix: Fix) -> None:
        document = self._commands.document
        if fix.variable:
            self.variable_wanted.emit(fix.variable)
        # A fix that was made for older text would take back what was typed since.
        elif fix.text is not None and self._problems_are_of is self.block and isinstance(self.block, TextBlock):
            document.edit_block(fix.label, self.block.with_text(fix.text, document.project.locale))
            self.setFocus()
