"""What is shown for each kind of block."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.errors import FileError
from workbench.core.i18n import tr
from workbench.core.messages import Span
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.search import Spot
from workbench.rendering.images import read_image
from workbench.rendering.problems import Problem
from workbench.ui.author.editor.examples_table import ExamplesTable
from workbench.ui.author.editor.template_edit import TemplateEdit
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import code_font
from workbench.ui.widgets.controls import label, named, restyle
from workbench.ui.widgets.layouts import row
from workbench.ui.widgets.text_edit import LineEdit

_THUMBNAIL = QSize(120, 64)


class Body(QWidget):
    typed = Signal()
    grows = False  # into the room that the focused pane is given

    def __init__(self, document: Document, block: Block, editor: QWidget, *before: QWidget) -> None:
        super().__init__()
        self.document, self.block, self.editor = document, block, editor
        self.setLayout(row(*before, editor))
        self.setFocusProxy(editor)

    def show_block(self, block: Block) -> None:
        self.block = block
        restyle(self.editor, dimmed=not block.enabled)

    def show_findings(self, problems: Sequence[Problem], variable_names: Sequence[str]) -> None:
        pass

    def show_sent_rows(self, rows: Sequence[int] | None) -> None:
        pass

    def show_matches(self, spots: Sequence[Spot]) -> None:
        pass

    def set_grown(self, grown: bool) -> None:
        if self.grows:
            policy = QSizePolicy.Policy
            self.editor.setSizePolicy(policy.Ignored, policy.MinimumExpanding if grown else policy.Fixed)

    def clear_selection(self) -> None:
        pass

    def select(self, spot: Spot) -> None:
        pass

    def go_to(self, span: Span, offset: int) -> None:
        """To what produced the character at `offset` of the span."""


class TextBody(Body):
    grows = True
    editor: TemplateEdit

    def __init__(self, document: Document, block: TextBlock, name: str) -> None:
        super().__init__(document, block, TemplateEdit(name))
        self.editor.edited.connect(self._store)
        self.editor.edited.connect(self.typed)

    def show_block(self, block: Block) -> None:
        super().show_block(block)
        assert isinstance(block, TextBlock)
        self.editor.highlighter.set_engine(block.engine)
        self.editor.set_text(block.text_for(self.document.project.locale))

    def show_findings(self, problems: Sequence[Problem], variable_names: Sequence[str]) -> None:
        self.editor.variable_names = variable_names
        self.editor.mark_problems(problems)

    def show_matches(self, spots: Sequence[Spot]) -> None:
        self.editor.mark_matches([(spot.start, spot.end) for spot in spots])

    def set_grown(self, grown: bool) -> None:
        super().set_grown(grown)
        self.editor.set_most_lines(14 if grown else 6)

    def clear_selection(self) -> None:
        self.editor.clear_selection()

    def select(self, spot: Spot) -> None:
        self.editor.setTextCursor(self.editor.cursor_for(spot.start, spot.end))
        self.editor.ensureCursorVisible()

    def go_to(self, span: Span, offset: int) -> None:
        if span.variable:
            start, end = self.editor.range_of(span.line, span.variable)
        else:
            before = span.text[:offset]
            start, line_end = self.editor.line_range(span.line + before.count("\n"))
            on_line = before.rpartition("\n")[2]
            found = self.editor.text().find(on_line + span.text[offset:].partition("\n")[0], start, line_end + 1)
            start = end = found + len(on_line) if found >= 0 else start
        self.select(Spot(span.block, start, end))

    def _store(self, typing: bool) -> None:
        assert isinstance(self.block, TextBlock)
        edited = self.block.with_text(self.editor.text(), self.document.project.locale)
        self.document.edit_block(tr("Typing"), edited, typing=typing)


class ExamplesBody(Body):
    grows = True

    def __init__(self, document: Document, block: ExamplesBlock) -> None:
        self.table = ExamplesTable(document, block)
        super().__init__(document, block, self.table)

    def show_block(self, block: Block) -> None:
        assert isinstance(block, ExamplesBlock)
        if block is not self.block:
            self.table.show_block(block)
            if self.table.state() == self.table.State.EditingState:
                self.typed.emit()
        super().show_block(block)

    def set_grown(self, grown: bool) -> None:
        super().set_grown(grown)
        self.table.set_most_rows(12 if grown else 6)

    def show_sent_rows(self, rows: Sequence[int] | None) -> None:
        self.table.examples.sent = rows
        self.table.viewport().update()

    def clear_selection(self) -> None:
        self.table.clearSelection()

    def select(self, spot: Spot) -> None:
        self.table.setCurrentIndex(self.table.examples.index(*(spot.cell or (0, 0))))

    def go_to(self, span: Span, offset: int) -> None:
        examples = self.table.examples.block.examples
        is_output = span.line <= len(examples) and span.text == examples[span.line - 1].output
        self.select(Spot(span.block, 0, 0, (span.line - 1, int(is_output))))


class NameBody(Body):
    """For the blocks that only name something: a history's variable, or a picture's file."""

    def __init__(self, document: Document, block: HistoryBlock | ImageBlock) -> None:
        self._field_name, caption = (
            ("history", tr("Messages in the variable")) if isinstance(block, HistoryBlock) else ("image", tr("Picture"))
        )
        self.field = named(LineEdit(), caption)
        self.field.setFont(code_font())
        self.caption = label(caption, "muted")
        super().__init__(document, block, self.field, self.caption)
        self.field.textEdited.connect(self._store)

    def show_block(self, block: Block) -> None:
        super().show_block(block)
        if (name := getattr(block, self._field_name)) != self.field.text():
            self.field.setText(name)

    def _store(self, text: str) -> None:
        self.document.edit_block(tr("Typing"), self.block.edited(**{self._field_name: text}), typing=True)


class PictureBody(NameBody):
    _shown: object = None

    def show_block(self, block: Block) -> None:
        super().show_block(block)
        if (self.document.folder, self.field.text()) != self._shown:
            self._shown = self.document.folder, self.field.text()
            thumbnail = self._thumbnail()
            self.caption.setText(tr("Picture")) if thumbnail.isNull() else self.caption.setPixmap(QPixmap(thumbnail))

    def _thumbnail(self) -> QImage:
        try:
            data = read_image(self.document.folder, Span(self.field.text(), "purpose", "")).data
        except FileError:
            return QImage()  # the preview says why
        buffer = QBuffer()
        buffer.setData(data)
        reader = QImageReader(buffer)
        ratio = self.devicePixelRatioF()
        reader.setScaledSize(reader.size().scaled(_THUMBNAIL * ratio, Qt.AspectRatioMode.KeepAspectRatio))
        image = reader.read()
        image.setDevicePixelRatio(ratio)
        return image


def body_for(document: Document, block: Block, name: str) -> Body:
    if isinstance(block, TextBlock):
        return TextBody(document, block, name)
    if isinstance(block, ImageBlock):
        return PictureBody(document, block)
    return ExamplesBody(document, block) if isinstance(block, ExamplesBlock) else NameBody(document, block)
