"""The panel that holds the fields."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QWidget

from workbench.core.i18n import tr
from workbench.project.schema import MAIN_VARIANT
from workbench.ui.author.parameters.fields import ParameterField, parameters
from workbench.ui.author.parameters.scope import SCHEMA, Scope
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import scaled
from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.overflow import Overflow

_WIDTH = 430


class ParametersPanel(QFrame):
    """It floats over the view. A pop-up would take the keyboard, and with it Run and Undo."""

    validity_changed = Signal()
    dismissed = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(tr("Parameters"))
        self.setProperty("role", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._document, self._scope = document, Scope(document)
        self.scopes = named(QComboBox(minimumContentsLength=20), tr("Whose parameters"))
        self.scopes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.scopes.activated.connect(lambda: self.show_column(self.scopes.currentData()))
        self.fields = {name: ParameterField(self._scope, name, *described) for name, described in parameters().items()}
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        for index, (title, field) in enumerate(
            [(tr("For"), self.scopes), *((f.title, f) for f in self.fields.values())]
        ):
            grid.addWidget(label(title), index, 0)
            grid.addWidget(field, index, 1)
        for each in self.fields.values():
            each.validity_changed.connect(self.validity_changed)
        heading = row(label(tr("Parameters"), "title"), STRETCH, label(tr("What is unset is not sent"), "muted"))
        self._content = holding(column(heading, grid, margins=(13, 11, 9, 11), spacing=10))
        layout = column(Overflow(self._content))
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._show_parameters()
        document.changed.connect(self._show_parameters)

    def show_column(self, key: str | None) -> None:
        """None is the variant in the editor, for all columns."""
        if key != self._scope.column_key:
            self._scope.column_key = key
            for field in self.fields.values():
                field.revert()
            self._show_parameters()

    def place(self) -> None:
        """In the view's upper right corner. It scrolls if the view is too low for it."""
        view, width = self.parentWidget(), scaled(_WIDTH)
        assert view is not None
        frame = 2 * self.frameWidth()
        height = max(self._content.heightForWidth(width - frame), self._content.minimumSizeHint().height()) + frame
        self.setGeometry(view.width() - width, 0, width, min(height, view.height()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.place()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _show_parameters(self) -> None:
        variant = self._document.variant
        self.scopes.clear()
        self.scopes.addItem(tr("All columns") if variant == MAIN_VARIANT else tr("The variant {name}", name=variant))
        for number, entry in enumerate(self._document.stored.columns(), 1):
            self.scopes.addItem(tr("Column {number}: {model}", number=number, model=entry.model), entry.key)
            if entry.key == self._scope.column_key:
                self.scopes.setCurrentIndex(number)
        self.fields[SCHEMA].setEnabled(self._scope.column is None)
        for field in self.fields.values():
            field.show_parameter()
