"""Shows lint's findings in the editor, and does what the user asks about them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from workbench.core.i18n import tr, trn
from workbench.core.layers import layer_title
from workbench.core.messages import Span
from workbench.project.schema import Project
from workbench.project.search import Spot
from workbench.project.silences import Silence
from workbench.tuning.lint.findings import Finding, Location
from workbench.tuning.lint.silencing import covers, silence, silences_for, unsilence
from workbench.ui.author.editor.bodies import TextBody
from workbench.ui.author.editor.layers import LayersEditor
from workbench.ui.author.lint.entries import Entry
from workbench.ui.author.lint.live import LiveLint
from workbench.ui.author.lint.panel import LintPanel
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.offsets import characters
from workbench.ui.widgets.zoom import Zoom
from workbench.ui.wording import without_options

if TYPE_CHECKING:
    from workbench.tuning.lint.linter import Report


class LintCommands(QObject):
    told = Signal(str)
    variable_wanted = Signal(str)

    def __init__(self, context: Context, document: Document, layers: LayersEditor, zoom: Zoom) -> None:
        super().__init__(layers)
        self._document, self._layers, self._zoom = document, layers, zoom
        self._report: Report | None = None
        self.live, self.panel = LiveLint(context, document, self), LintPanel(context.preferences)
        self.live.updated.connect(self._show_report)
        zoom.restored.connect(self._show_entries)
        self.panel.grew.connect(layers.keep_cursor_in_sight)
        self.panel.emptied.connect(self._back_to_the_text)

    @property
    def findings(self) -> list[Finding]:
        """Without the errors, which show under their blocks."""
        return [each for each in self._report.findings if not each.is_error] if self._report else []

    def go_to_list(self) -> None:
        self._zoom.restore()
        if not self.panel.enter():
            self.told.emit(tr("Lint has found nothing."))

    def fix_nearest(self) -> None:
        view = self._layers.views.get(self._layers.active or "")
        fixable = [each for each in self.findings if view and each.fix and each.location.block == view.block.key]
        if not view or not fixable:
            return self.told.emit(tr("Lint has no fix for this block."))
        cursor = 0
        if isinstance(view.body, TextBody):
            cursor = characters(view.body.editor.text(), view.body.editor.textCursor().position())
        return self._fix(min(fixable, key=lambda each: _distance(each.location, cursor)))

    def _show_report(self, report: "Report") -> None:
        self._report = report
        if not self._zoom.is_on or self.panel.isVisible():
            self._show_entries()
        for key, view in self._layers.views.items():
            if isinstance(view.body, TextBody):
                places = (each.location for each in self.findings if each.location.block == key)
                view.body.editor.mark_findings([place.characters for place in places if place.characters])

    def _show_entries(self) -> None:
        silenced = self._report.silenced if self._report else ()
        silences = [self._silence_entry(each, silenced) for each in self._document.stored.silenced]
        self.panel.show_entries([self._finding_entry(each) for each in self.findings], silences)

    def _finding_entry(self, finding: Finding) -> Entry:
        fix = (finding.fix.label, partial(self._fix, finding)) if finding.fix else None
        go_there, fill = partial(self._go_to, finding), partial(self._fill_silences, finding)
        return Entry(finding.place, without_options(finding.message), go_there, fix, fill, finding.rule)

    def _silence_entry(self, each: Silence, silenced: Sequence[Finding]) -> Entry:
        hidden = [finding for finding in silenced if covers(each, finding)]
        text = tr("It hides nothing just now.")
        if hidden:
            first = without_options(hidden[0].message)
            text = trn("Hides: {first}", "Hides {n} findings. The first: {first}", len(hidden), first=first)
        go_there = partial(self._go_to, hidden[0]) if hidden else partial(self._layers.focus_block, each.block or "")
        return Entry(f"{each.rule} · {self._reach(each)}", text, go_there, (tr("Unsilence"), partial(self._lift, each)))

    def _reach(self, each: Silence) -> str:
        if each.block is None:
            return f"“{each.variable}”" if each.variable else tr("whole project")
        found = self._document.project.find(each.block)
        return found[1].name or layer_title(found[0]) if found else tr("a block that is not in this variant")

    def _fill_silences(self, finding: Finding, menu: QMenu) -> None:
        for each in silences_for(finding):
            if each.block:
                text = tr("Silence {rule} in this block", rule=each.rule)
            elif each.variable:
                text = tr("Silence {rule} for “{name}”", rule=each.rule, name=each.variable)
            else:
                text = tr("Silence {rule} in the whole project", rule=each.rule)
            add_item(menu, text, partial(self._silence, each))
        menu.setActiveAction(menu.actions()[0])

    def _silence(self, each: Silence) -> None:
        self._edit(tr("Silence"), silence(self._document.stored, each))

    def _lift(self, each: Silence) -> None:
        self._edit(tr("Unsilence"), unsilence(self._document.stored, each))

    def _fix(self, finding: Finding) -> None:
        if finding.fix and finding.variant == self._document.variant:
            self._edit(tr("Lint fix"), finding.fix.apply(self._document.stored))

    def _edit(self, title: str, stored: Project) -> None:
        if stored is not self._document.stored:
            self._document.edit_variants(title, stored, self._document.variant)
        self.live.refresh()

    def _go_to(self, finding: Finding) -> None:
        self._zoom.restore()
        location = finding.location
        if location.layer is None or location.block not in self._layers.views:
            return self.variable_wanted.emit(finding.variable or "")
        self._layers.go_to(Span("", location.layer, location.block, line=location.line or 1))
        if location.example:
            self._layers.select(Spot(location.block, 0, 0, (location.example - 1, int(location.side == "output"))))
        elif location.characters:
            self._layers.select(Spot(location.block, *location.characters))
        return None

    def _back_to_the_text(self) -> None:
        self._layers.focus_block(self._layers.active or next(iter(self._layers.views), ""))


def _distance(location: Location, cursor: int) -> int:
    start, end = location.characters or (0, 0)
    return max(start - cursor, cursor - end, 0)
