"""The bar under the menus: the open projects, the views, and the current view's controls."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu

from workbench.core.i18n import tr, trn
from workbench.ui.author.parameters.fields import summary
from workbench.ui.keys import TEST_KEYS, keys_text, run_keys_text
from workbench.ui.projects.page import TUNING_VIEWS, ProjectPage
from workbench.ui.theme.theme import scaled, theme
from workbench.ui.widgets.controls import button, literal, menu_button, plain_tip
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.segments import Segments

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView
    from workbench.ui.window import MainWindow

_TAB_WIDTH = 150
_WIDEST_CONTROLS = 4.6  # times the switch of views, which grows with the language and the font as they do


class Header(QFrame):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.setObjectName("header")
        self._window, actions = window, window.commands.actions
        self.views = Segments(
            {"author": tr("Author"), "desk": tr("Desk"), "test": tr("Test"), "history": tr("History")}
        )
        self.views.chosen.connect(lambda view: actions[view].trigger())
        self.stop = button(f"■  {tr('Stop')}", actions["stop"].trigger, name=tr("Stop"))

        self.variant = menu_button(
            "", lambda menu: window.author.variants.fill_menu(menu), "", name=tr("Variant"), elided=True
        )
        self.parameters = button("", actions["parameters"].trigger, name=tr("Parameters"))
        self.export = button(tr("Export…"), actions["export"].trigger)
        self.run = button(f"▶  {tr('Run')}   {run_keys_text()}", actions["run"].trigger, "primary", name=tr("Run"))

        self.variants = menu_button(
            "", partial(self._fill_columns, "variant"), "", name=tr("Variants to test"), elided=True
        )
        self.models = menu_button("", partial(self._fill_columns, "model"), "", name=tr("Models to test"))
        self.report = menu_button(
            tr("Report") + " ▾", lambda menu: window.test.results.fill_report_menu(menu), "", name=tr("Save a report")
        )
        self.cases = button(f"‹  {tr('Cases')}", actions["test"].trigger, name=tr("Back to the cases"))
        self.ablate = button(tr("Ablate"), actions["ablate"].trigger)
        self.improve = button(tr("Improve"), actions["improve"].trigger)
        for name, each in zip(TUNING_VIEWS, (self.ablate, self.improve), strict=True):
            each.setCheckable(True)
            each.setToolTip(plain_tip(f"{actions[name].text()} ({actions[name].shortcut().toString()})"))
        self.run_cases = button("", actions["run_cases"].trigger, "primary", name=tr("Run all cases"))
        self.run_cases.setToolTip(plain_tip(tr("Run all cases") + f" ({keys_text(TEST_KEYS)})"))
        self.run_some = menu_button("▾", lambda menu: window.test.runs.fill_menu(menu), "", name=tr("More ways to run"))

        self.tools = button("", actions["tools"].trigger, name=tr("Edit the tools"))
        self.model = button("", lambda: window.desk.commands.choose_model(), name=tr("The desk's model"), elided=True)
        self.memory = menu_button("", lambda menu: window.desk.commands.fill_memory_menu(menu), "", name=tr("Memory"))
        self.new_desk = menu_button(
            tr("New desk") + " ▾", lambda menu: window.desk.commands.fill_new_menu(menu), "", name=tr("New desk")
        )
        self._controls = {
            "author": (self.variant, self.tools, self.parameters, self.export, self.run),
            "desk": (self.variant, self.model, self.tools, self.memory, self.new_desk),
            "test": (self.variants, self.models, self.ablate, self.improve, self.report, self.run_cases, self.run_some),
            **dict.fromkeys(TUNING_VIEWS, (self.cases, self.ablate, self.improve)),
            "history": (self.variant, self.parameters, self.export, self.run),
        }

        new = button("+", actions["new"].trigger, "quiet", name=tr("New project"))
        self._projects = holding(row(window.workspace.tabs, new, spacing=8))
        self._above = row(STRETCH)
        self._left = left = row(
            self._projects, self.variant, self.model, self.variants, self.models, STRETCH, spacing=8
        )
        runs = row(self.run, self.run_cases, self.run_some, spacing=2)
        others = self.tools, self.memory, self.new_desk, self.parameters, self.export
        self._right = row(
            STRETCH, *others, self.cases, self.ablate, self.improve, self.report, self.stop, runs, spacing=8
        )
        self._bar = row(left, self.views, self._right, spacing=8)
        self.setLayout(column(self._above, self._bar, margins=(8, 4, 10, 8), spacing=0))
        theme().changed.connect(self._place_projects)
        self._show_controls("author")

    def show_page(self, page: ProjectPage) -> None:
        self.views.show_choice("test" if page.view in TUNING_VIEWS else page.view)
        self.ablate.setChecked(page.view == "ablate")
        self.improve.setChecked(page.view == "improve")
        self.stop.setVisible(page.offers_stop)
        self.parameters.setText(f"{summary(page.document.project)} ▾")
        self.variant.setText(literal(tr("Variant: {name}", name=page.document.variant) + " ▾"))
        project = page.document.project
        self.tools.setText(tr("Tools ({n})…", n=len(project.tools)) if project.tools else tr("Tools…"))
        self._show_controls(page.view)
        self._place_projects()
        if page.desk and page.view == "desk":
            kinds = {"buffer": tr("all"), "window": tr("window"), "summary": tr("summary"), "facts": tr("facts")}
            self.memory.setText(tr("Memory: {kind}", kind=kinds[project.memory.kind]) + " ▾")
            self.model.setText(literal(f"{page.desk.work.model} ▾"))
        if page.test and page.view == "test":
            self._show_test(page.test)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_projects()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_room()
        return super().event(event)

    def _share_room(self) -> None:
        """The switch of views leaves the middle rather than have names shortened beside spare room."""
        room = self._bar.geometry().width() - self.views.sizeHint().width() - 2 * self._bar.spacing()
        left = max(room // 2, min(self._left.sizeHint().width(), room - self._right.sizeHint().width()))
        self._bar.setStretch(0, max(left, 1))
        self._bar.setStretch(2, max(room - left, 1))

    def _place_projects(self) -> None:
        """In a row of their own if they would squeeze the controls. By their count, so that no edit moves the page."""
        controls = self.views.sizeHint().width() * _WIDEST_CONTROLS
        is_crowded = controls + scaled(_TAB_WIDTH) * self._window.workspace.tabs.count() > self.width()
        old, new = (self._left, self._above) if is_crowded else (self._above, self._left)
        if old.indexOf(self._projects) >= 0:
            old.removeWidget(self._projects)
            new.insertWidget(0, self._projects)
            self._projects.setContentsMargins(0, 0, 0, 5 if is_crowded else 0)

    def _show_controls(self, view: str) -> None:
        wanted = self._controls[view]
        for each in {control for controls in self._controls.values() for control in controls} - {*wanted}:
            each.hide()  # first, or the controls of both views together would widen the window
        for each in wanted:
            each.show()

    def _show_test(self, view: "TestView") -> None:
        live, forecast = view.live, view.live.forecast
        variants, models = live.chosen("variant"), live.chosen("model")
        names = (
            tr("Variants: {names}", names=", ".join(variants))
            if len(variants) < 3
            else tr("{n} variants", n=len(variants))
        )
        self.variants.setText(literal(f"{names} ▾"))
        self.models.setText(trn("{n} model", "{n} models", len(models)) + " ▾")
        text = tr("Run")
        if forecast and forecast.calls and not view.runs.is_busy:
            text = tr("Run {calls}", calls=forecast.calls_text) + f"   {forecast.cost_text}"
        self.run_cases.setText(f"▶  {text}")
        self.run_cases.setEnabled(not view.runs.is_busy and bool(live.cases.cases) and not live.problem)

    def _fill_columns(self, kind: str, menu: QMenu) -> None:
        self._window.test.fill_columns_menu(kind, menu)
        menu.addSeparator()
        menu.addAction(self._window.commands.actions["new_variant" if kind == "variant" else "add_model"])
