"""A prompt that was found: what is known of it, its diff, and the variant that it becomes."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.diff import Change, diff, line_changes, lines_of
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, layer_title
from workbench.history.comparison import Section
from workbench.project.blocks import ExamplesBlock
from workbench.project.schema import Project
from workbench.project.variants import apply_variant
from workbench.tuning.outcome import layer_as_written, what_is_sent, with_new_variant
from workbench.ui.history.differences import Differences
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import PADDING
from workbench.ui.tuning.basis import Basis
from workbench.ui.widgets.controls import button, label, literal, restyle
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.notice import Notice


@dataclass(frozen=True, slots=True)
class Proposal:
    basis: Basis
    before: Project
    after: Project | None  # None if nothing was found
    stem: str  # of its variant's name
    headline: str
    detail: str = ""
    verdict: str = ""
    notes: Sequence[str] = ()


class ProposalPane(QWidget):
    author_wanted = Signal()

    def __init__(self, document: Document, hint: str) -> None:
        super().__init__()
        self._document, self._hint = document, hint
        self.proposal: Proposal | None = None
        self.verdict, self.headline = label(role="chip"), label(wrap=True)
        self.detail, self.notes, self.differences = label(wrap=True), Notice(), Differences()
        self.verdict.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.keep = button("", self._add_or_open)
        heading = row(self.verdict, self.headline, self.keep, spacing=8)
        heading.setStretchFactor(self.headline, 1)
        words = column(heading, self.detail, self.notes, margins=(PADDING, PADDING, PADDING, 0))
        layout = column(words, self.differences, spacing=0)
        layout.setStretchFactor(self.differences, 1)
        self.setLayout(layout)
        self.clear()
        document.changed.connect(self._show_standing)

    @property
    def variant(self) -> str | None:
        """The one that gives the proposed prompt."""
        project, wanted = self._document.stored, self.proposal and self.proposal.after
        sent = what_is_sent(wanted) if wanted else None
        return next((name for name in project.variants if what_is_sent(apply_variant(project, name)) == sent), None)

    def clear(self) -> None:
        self.proposal = None
        self.headline.setText(self._hint)
        restyle(self.headline, role="hint")
        self.differences.show_sections("", [])
        for widget in (self.verdict, self.detail, self.notes, self.keep):
            widget.hide()

    async def show_proposal(self, proposal: Proposal) -> None:
        sections = await asyncio.to_thread(_sections, proposal.before, proposal.after or proposal.before)
        self.proposal = proposal
        words = {"better": tr("better"), "worse": tr("worse"), "unclear": tr("unclear")}
        self.verdict.setText(words.get(proposal.verdict, ""))
        self.verdict.setVisible(bool(proposal.verdict))
        restyle(self.verdict, tone={"better": "good", "worse": "danger"}.get(proposal.verdict, ""))
        self.headline.setText(proposal.headline)
        restyle(self.headline, role="title" if proposal.verdict else "")
        subject = "" if sections else tr("Measured on {prompt}.", prompt=proposal.basis.title)  # or the caption has it
        self.detail.setText(proposal.detail or subject)
        self.detail.setVisible(bool(self.detail.text()))
        caption = tr("Changes from {prompt}", prompt=proposal.basis.title)
        self.differences.show_sections(caption if sections else "", sections)
        self._show_standing()

    def add_variant(self) -> None:
        """To the project as it is now. Its overrides take back later edits, so it sends what was tested."""
        document, proposal = self._document, self.proposal
        if proposal and proposal.after and not self.variant:
            project, _ = with_new_variant(document.stored, proposal.basis.variant, proposal.after, proposal.stem)
            document.edit_variants(tr("Add variant"), project, document.variant)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_standing()

    def _add_or_open(self) -> None:
        if variant := self.variant:
            self._document.choose_variant(variant)
            self.author_wanted.emit()
        else:
            self.add_variant()

    def _show_standing(self) -> None:
        """Only while it is looked at, as comparing the variants would slow typing down."""
        if self.isVisible() and (proposal := self.proposal):
            name = self.variant
            self.keep.setText(literal(tr("Open the variant “{name}”", name=name) if name else tr("Add as a variant")))
            self.keep.setVisible(proposal.after is not None)
            restyle(self.keep, role="" if name else "primary")
            changed = tr("The project has changed since this run began. The prompt and its figures lack those changes.")
            holds = proposal.basis.holds_for(self._document)
            self.notes.say("\n".join([*([] if holds else [changed]), *proposal.notes]), "plain" if holds else "warning")


def _sections(before: Project, after: Project) -> list[Section]:
    texts = ((layer, layer_as_written(before, layer), layer_as_written(after, layer)) for layer in LAYERS)
    tabled = {layer for layer, block in after.all_blocks() if isinstance(block, ExamplesBlock)}
    return [
        Section(layer_title(layer), layer, tuple((_by_line if layer in tabled else diff)(old, new)))
        for layer, old, new in texts
        if old != new
    ]


def _by_line(old: str, new: str) -> Iterator[tuple[Change, str]]:
    """Word by word, one example would be spliced into another."""
    before, after = (lines_of(f"{text}\n") if text else [] for text in (old, new))
    for is_same, gone, come in line_changes(before, after):
        if gone:
            yield "same" if is_same else "deleted", "".join(before[gone.start : gone.stop])
        if come and not is_same:
            yield "inserted", "".join(after[come.start : come.stop])
