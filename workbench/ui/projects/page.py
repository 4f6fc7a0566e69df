"""The page of one open project: its views, below what there is to say about its file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from workbench.core.i18n import tr
from workbench.project.search import Spot
from workbench.ui.author.view import AuthorView
from workbench.ui.context import Context
from workbench.ui.projects.conflict_notice import ConflictNotice
from workbench.ui.projects.storage import Storage
from workbench.ui.theme.theme import GAP
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.notice import Link, Notice, Tone
from workbench.ui.widgets.overflow import Pages

if TYPE_CHECKING:
    from workbench.ui.desk.view import DeskView
    from workbench.ui.history.view import HistoryView
    from workbench.ui.test.view import TestView
    from workbench.ui.tuning.ablate import AblateView
    from workbench.ui.tuning.view import TuningView

TUNING_VIEWS = ("ablate", "improve")  # they are reached from the Test view


class ProjectPage(QFrame):
    view_changed = Signal()  # which one is shown, or its state

    def __init__(self, context: Context, storage: Storage) -> None:
        super().__init__()
        self.setObjectName("page")
        self.storage, self.document = storage, storage.document
        self.document.setParent(self)
        self.author = AuthorView(context, self.document)
        self.import_notice, self.notice = Notice(), Notice()
        self.conflict_notice = ConflictNotice(storage, self.notice)
        self.import_notes: Sequence[str] = ()  # what the import that made it left behind
        self.ending_notice = Notice()  # of a run whose view is not on show
        notices = self.conflict_notice, self.import_notice, self.notice, self.ending_notice
        layout = column(*notices, margins=(GAP,) * 4, spacing=GAP)
        self._context, self._views = context, Pages()
        self.history: HistoryView | None = None  # these are made on first use
        self.test: TestView | None = None
        self.desk: DeskView | None = None
        self.tuning: dict[str, TuningView] = {}
        self._views.addWidget(self.author)
        layout.addWidget(self._views, 1)
        self.setLayout(layout)

    @property
    def view(self) -> str:
        views = {"author": self.author, "desk": self.desk, "test": self.test, "history": self.history, **self.tuning}
        return next(name for name, view in views.items() if view is self._views.currentWidget())

    @property
    def is_running(self) -> bool:
        return bool(self._stoppers())

    @property
    def offers_stop(self) -> bool:
        """The desk is also busy while it only shows a dialog."""
        return any(name != "desk" or (self.desk and self.desk.work.turn) for name in self._stoppers())

    def stop(self) -> None:
        """The run of the view that is shown, if it has one, and otherwise any."""
        stoppers = self._stoppers()
        (stoppers.get(self.view) or next(iter(stoppers.values()), self.author.stop))()

    def _stoppers(self) -> dict[str, Callable[[], None]]:
        """Of the views that have something running."""
        found: dict[str, Callable[[], None]] = {"author": self.author.stop} if self.author.answers.is_running else {}
        found |= {"desk": self.desk.stop} if self.desk and self.desk.is_busy else {}
        found |= {name: view.stop for name, view in self.tuning.items() if view.is_busy}
        return found | ({"test": self.test.runs.stop} if self.test and self.test.runs.is_busy else {})

    def desk_view(self) -> "DeskView":
        if self.desk is None:
            from workbench.ui.desk.view import DeskView

            self.desk = DeskView(self._context, self.document)
            self.desk.status_changed.connect(self.view_changed)
            self._views.addWidget(self.desk)
        return self.desk

    def test_view(self) -> "TestView":
        if self.test is None:
            from workbench.ui.test.view import TestView

            self.test = TestView(self._context, self.document)
            self.test.author_wanted.connect(lambda: self.show_view("author"))
            self.test.export_wanted.connect(self._export_from_test)
            self.test.status_changed.connect(self.view_changed)
            self._views.addWidget(self.test)
        return self.test

    def tuning_view(self, name: str) -> "TuningView":
        if name not in self.tuning:
            from workbench.ui.tuning.improve import ImproveView

            view = self._new_ablate_view() if name == "ablate" else ImproveView(self._context, self.document)
            view.status_changed.connect(self.view_changed)
            view.view_wanted.connect(self.show_view)
            view.ended.connect(partial(self._tell_of_ending, name))
            self.tuning[name] = view
            self._views.addWidget(view)
        return self.tuning[name]

    def show_view(self, view: str) -> None:
        if view == self.view:
            return
        if view == "author":
            self._views.setCurrentWidget(self.author)
            self.author.layers.focus_block(self.author.layers.active or "")
        elif view in ("desk", "test"):
            self._views.setCurrentWidget(shown := self.desk_view() if view == "desk" else self.test_view())
            shown.setFocus()
        elif view in TUNING_VIEWS:
            self.ending_notice.hide()
            self._views.setCurrentWidget(self.tuning_view(view))
            self.tuning[view].setFocus()
        else:
            history = self.history = self.history or self._new_history()
            self._views.setCurrentWidget(history)
            history.refresh()
            history.setFocus()
        self.view_changed.emit()

    async def shut_down(self) -> None:
        await self.conflict_notice.tasks.stop()
        await self.author.shut_down()
        for view in (self.history, self.test, self.desk, *self.tuning.values()):
            if view:
                await view.shut_down()

    def _new_ablate_view(self) -> "AblateView":
        from workbench.ui.tuning.ablate import AblateView

        view, layers = AblateView(self._context, self.document), self.author.layers
        view.worths_changed.connect(layers.show_worths)
        view.spot_wanted.connect(self._go_to)
        layers.commands.ablation_wanted.connect(view.show_editors_variant)
        layers.commands.ablation_wanted.connect(lambda: self.show_view("ablate"))
        return view

    def _export_from_test(self) -> None:
        from workbench.ui.exchange.export_dialog import show_export

        self.test_view().start(show_export(self, self._context, self))

    def _go_to(self, spot: Spot) -> None:
        self.author.zoom.restore()
        self.show_view("author")
        self.author.layers.focus_block(spot.block)
        self.author.layers.select(spot)

    def _tell_of_ending(self, view: str, text: str) -> None:
        if view != self.view:
            self.ending_notice.announce(text, links=[(tr("Show"), partial(self.show_view, view))])

    def _new_history(self) -> "HistoryView":
        from workbench.ui.history.view import HistoryView

        history = HistoryView(self._context, self.document)
        history.restored.connect(lambda: self.show_view("author"))
        self._views.addWidget(history)
        return history

    def warn(self, warnings: Sequence[str]) -> None:
        self.say("\n".join(warnings), "warning")

    def say(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        self.notice.announce(text, tone, links)
