"""The Author view. It lays the panes out and passes between them what the user asks for."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.calls.compose import Composition, compose
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.core.messages import Span
from workbench.core.phrases import sentences
from workbench.rendering.problems import Problem
from workbench.ui.author.answers.columns import AnswerColumns
from workbench.ui.author.editor.find_bar import FindBar
from workbench.ui.author.editor.layers import LayersEditor
from workbench.ui.author.lint.commands import LintCommands
from workbench.ui.author.live import LiveRendering, Snapshot
from workbench.ui.author.parameters.fields import ParameterField
from workbench.ui.author.parameters.panel import ParametersPanel
from workbench.ui.author.preview.pane import PreviewPane
from workbench.ui.author.variables.form import VariablesForm
from workbench.ui.author.variables.row import VariableRow
from workbench.ui.author.variants import VariantCommands
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document, Place
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import GAP, application
from workbench.ui.widgets.layouts import column, holding
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.splitter import ACROSS, DOWN, splitter
from workbench.ui.widgets.zoom import Zoom

_MOST_LISTED = 4


class Obstacle(NamedTuple):
    """Something that keeps the prompt from being run."""

    text: str
    go_there: Callable[[], object]


class AuthorView(QWidget):
    status_changed = Signal()
    told = Signal(str)

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self._context, self._document = context, document
        self._starting = Tasks(self)
        self.parameters: ParametersPanel | None = None  # made on first use
        self.layers = LayersEditor(context, document)
        self.find_bar = FindBar(document, self.layers)
        self.preview, self.variables = PreviewPane(document), VariablesForm(document)
        self.answers, self.refusal = AnswerColumns(context, document), Notice()
        self.zoom, self.variants = Zoom(self), VariantCommands(document, self)
        self.lint = LintCommands(context, document, self.layers, self.zoom)
        split = partial(splitter, context.preferences)
        left = holding(column(self.find_bar, self.layers, self.lint.panel, spacing=GAP))
        top = split("author/top", ACROSS, {self.preview: 660, self.variables: 280})
        below = holding(column(self.refusal, self.answers, spacing=GAP))
        right = split("author/right", DOWN, {top: 440, below: 340})
        self.setLayout(column(split("author/main", ACROSS, {left: 470, right: 945})))
        self.live = LiveRendering(context, document, self)
        self._connect()
        self.live.refresh()

    def run(self, only: str | None = None, times: int = 1) -> None:
        self._starting.start(self._run(only, times))

    def stop(self) -> None:
        self._starting.cancel()
        self.answers.stop()

    async def shut_down(self) -> None:
        await asyncio.gather(self._starting.stop(), self.live.stop(), self.lint.live.stop(), self.answers.shut_down())

    def obstacles(self) -> list[Obstacle]:
        problems = self.live.snapshot.prompt.problems if self.live.snapshot else ()
        return [*map(self._obstacle, problems), *self.invalid_fields()]

    def undo(self) -> None:
        """Text that a field refused never reached the project's history, so it is taken back first."""
        fields: list[VariableRow | ParameterField] = [
            *self.variables.rows.values(),
            *(self.parameters.fields.values() if self.parameters else ()),
        ]
        focused = self.window().focusWidget()
        if field := next(
            (field for field in fields if field.invalid and focused and field.isAncestorOf(focused)), None
        ):
            field.revert()
        else:
            self._document.undo_stack.undo()

    def go_to_first_obstacle(self) -> None:
        for obstacle in self.obstacles()[:1]:
            obstacle.go_there()

    def focus_layer(self, layer: Layer, *, add: bool = False) -> None:
        self.zoom.restore()
        self.layers.focus_layer(layer, add=add)

    def focus_variables(self) -> None:
        self.zoom.restore()
        self.variables.focus_variable(next(iter(self.variables.rows), ""))

    def toggle_parameters(self) -> None:
        if self.parameters and self.parameters.isVisible():
            self._leave_parameters()
        else:
            self._show_column_parameters(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_parameters()

    def _connect(self) -> None:
        self.live.updated.connect(self._show_snapshot)
        self.live.updated.connect(self.lint.live.follow)
        self.lint.told.connect(self.told)
        self.lint.variable_wanted.connect(self.variables.focus_variable)
        self.layers.variable_wanted.connect(self.variables.add_variable)
        self.layers.active_changed.connect(self._mark_active_block)
        self.preview.source_clicked.connect(self._go_to)
        self.preview.token_bar.clicked.connect(self.focus_layer)
        self.preview.told.connect(self.told)
        self.variables.validity_changed.connect(self._show_status)
        self.answers.run_wanted.connect(self.run)
        self.answers.parameters_wanted.connect(self._show_column_parameters)
        self.preview.column_wanted.connect(self.variants.add_column)
        self.answers.running_changed.connect(self.status_changed)
        self._document.revisited.connect(self._revisit)
        self._document.changed.connect(self.refusal.hide)

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        for pane in (self.preview, self.layers, self.variables, self.answers):
            pane.show_snapshot(snapshot)
        self.status_changed.emit()

    def _show_status(self) -> None:
        self.refusal.hide()
        self.status_changed.emit()

    def _mark_active_block(self) -> None:
        self.preview.text.mark_block(self.layers.active)

    async def _run(self, only: str | None, times: int) -> None:
        """Renders afresh, as the preview may be a keystroke behind."""
        project, folder, templates = self._document.stored, self._document.folder, self._context.services.templates
        entries = [entry for entry in project.columns() if only in (None, entry.key)]
        obstacles = self.invalid_fields()
        try:
            compositions = await asyncio.to_thread(
                lambda: [compose(project, each, folder, templates) for each in entries]
            )
            problems = {
                problem: each.entry.variant_name for each in reversed(compositions) for problem in each.prompt.problems
            }
            obstacles[:0] = (self._obstacle(problem, variant) for problem, variant in problems.items())
            for composition in compositions if not obstacles else ():
                composition.prompt.check()
            if not obstacles and not await self._may_run_code(compositions):
                return None
        except InputError as error:
            obstacles.append(Obstacle(error.message, partial(self.focus_layer, "purpose")))
        if obstacles:
            return self._refuse(obstacles)
        self.refusal.hide()
        for composition in compositions:
            if answer_column := self.answers.columns.get(composition.entry.key):
                answer_column.start(composition, times)
        return None

    async def _may_run_code(self, compositions: list[Composition]) -> bool:
        if not any(each.project.agent or each.project.sources for each in compositions):
            return True
        from workbench.agent.links import code_to_allow

        services = self._context.services
        found = (code for each in compositions for code in code_to_allow(each.project, each.folder, services.scripts))
        return await ask_consent(self, services.consents, list(await asyncio.to_thread(dict.fromkeys, found)))

    def _refuse(self, obstacles: list[Obstacle]) -> None:
        lines = [tr("Nothing was sent."), *(obstacle.text for obstacle in obstacles[:_MOST_LISTED])]
        lines += [tr("(+{n} more)", n=len(obstacles) - _MOST_LISTED)] if len(obstacles) > _MOST_LISTED else []
        self.zoom.restore()
        self.refusal.say(
            "\n".join(lines) if len(lines) > 2 else sentences(*lines), "danger", [(tr("Show"), obstacles[0].go_there)]
        )

    def _obstacle(self, problem: Problem, variant: str | None = None) -> Obstacle:
        span = Span(
            "", problem.layer or "purpose", problem.block or "", line=problem.line or 1, variable=problem.variable
        )
        if variant is None or variant == self._document.variant:
            return Obstacle(str(problem), partial(self._go_to, span, 0))

        def go_there() -> None:
            self._document.choose_variant(variant)
            self._go_to(span, 0)

        return Obstacle(tr("In {variant}: {problem}", variant=variant, problem=problem), go_there)

    def invalid_fields(self) -> list[Obstacle]:
        """Their text has not reached the project, so a run would use an older value."""
        rows, fields = self.variables.rows, self.parameters.fields if self.parameters else {}
        return [
            *(
                Obstacle(f"{name}: {row.invalid}", partial(self.variables.focus_variable, name))
                for name, row in rows.items()
                if row.invalid
            ),
            *(
                Obstacle(f"{field.title}: {field.invalid}", partial(self._show_parameter, name))
                for name, field in fields.items()
                if field.invalid
            ),
        ]

    def _go_to(self, span: Span, offset: int) -> None:
        self.zoom.restore()
        self.layers.go_to(span, offset)

    def _revisit(self, place: Place) -> None:
        if place.kind == "block":
            self.layers.focus_block(place.name)
        elif place.kind == "variable":
            self.variables.focus_variable(place.name)

    def _show_column_parameters(self, key: str | None) -> None:
        self._show_parameter("temperature")
        if self.parameters:
            self.parameters.show_column(key)

    def _show_parameter(self, name: str) -> None:
        if self.parameters is None:
            self.parameters = ParametersPanel(self._document, self)
            self.parameters.validity_changed.connect(self._show_status)
            self.parameters.dismissed.connect(self._leave_parameters)
            application().focusChanged.connect(self._hide_parameters_without_focus)
        self.parameters.show()
        self.parameters.raise_()
        self._place_parameters()
        self.parameters.fields[name].setFocus()

    def _place_parameters(self) -> None:
        if self.parameters:
            self.parameters.place()

    def _leave_parameters(self) -> None:
        if self.parameters:
            self.parameters.hide()
            self.layers.focus_block(self.layers.active or "")

    def _hide_parameters_without_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        panel = self.parameters
        if panel and new and self.isAncestorOf(new) and not panel.isAncestorOf(new):
            panel.hide()
