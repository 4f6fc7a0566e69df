"""Keeps what the latest ablations found, and puts it into words for the editor."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.core.i18n import tr, trn
from workbench.evaluation.wording import percent
from workbench.tuning.ablation import Ablation, Effect
from workbench.ui.author.editor.block_header import token_text
from workbench.ui.author.editor.worth_line import Worth
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.tuning.basis import Basis

_MOST_KEPT = 6
_WATCH_MS = 1500
_MOST_PARTS_IN_A_TIP = 24


@dataclass(frozen=True, slots=True)
class Report:
    """An ablation, as far as it had come."""

    basis: Basis
    ablation: Ablation
    ranked: Sequence[Effect]
    notes: Sequence[str]
    whole: str  # about the whole prompt
    progress: tuple[int, int]

    @classmethod
    def of(cls, basis: Basis, ablation: Ablation) -> "Report":
        """Blocks."""
        progress, start = ablation.progress, ablation.lab.start
        rate = start.mean(ablation.cases) if all(map(start.is_done, ablation.cases)) else None
        whole = tr("The whole prompt has {tokens}.", tokens=token_text(ablation.tokens))
        if rate is not None:
            whole = tr("The whole prompt, of ≈{n:,} tokens, passes {rate}.", n=ablation.tokens, rate=percent(rate))
        return cls(basis, ablation, ablation.ranked(), ablation.notes(), whole, progress)

    @property
    def has_figures(self) -> bool:
        return any(effect.comparison and effect.comparison.pairs for effect in self.ranked)

    @property
    def is_complete(self) -> bool:
        return self.progress[0] == self.progress[1]


class Reports(QObject):
    changed = Signal()
    files_changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._tasks = document, Tasks(self)
        self._kept: list[Report] = []  # the latest first; an undo may make an older one fresh again
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._look_at_files)
        document.changed.connect(self.changed)
        document.session_changed.connect(self.changed)

    def keep(self, report: Report) -> None:
        if report.has_figures:
            self._kept = [report, *(each for each in self._kept if not each.basis.is_like(report.basis))][:_MOST_KEPT]
            self._watch.start()
            self.changed.emit()

    def latest(self, variant: str) -> Report | None:
        """One that still holds, if there is any."""
        own = [each for each in self._kept if each.basis.variant == variant]
        return next((each for each in own if each.basis.holds_for(self._document)), own[0] if own else None)

    def worths(self) -> dict[str, Worth]:
        """Of the blocks of the editor's variant, by their keys."""
        if (report := self.latest(self._document.variant)) is None:
            return {}
        effects: defaultdict[str, list[Effect]] = defaultdict(list)
        for effect in report.ranked:
            if effect.comparison:
                effects[effect.piece.key].append(effect)
        is_stale = not report.basis.holds_for(self._document)
        return {key: _worth(own, report.basis, is_stale) for key, own in effects.items()}

    async def stop(self) -> None:
        self._watch.stop()
        await self._tasks.stop()

    def _look_at_files(self) -> None:
        async def look(reports: Sequence[Report]) -> None:
            folder = self._document.folder
            if True in await asyncio.to_thread(lambda: [each.basis.look_at_files(folder) for each in reports]):
                self.changed.emit()
                self.files_changed.emit()

        if self._tasks.is_idle:
            self._tasks.start(look(self._kept))


def verdict_of(effect: Effect) -> str:
    return effect.comparison.verdict if effect.comparison else "unclear"


def tone_of(effect: Effect) -> str:
    """A piece that is needed earns its tokens, and one that does harm deserves a look."""
    return {"worse": "good", "better": "warning"}.get(verdict_of(effect), "")


def _worth(effects: Sequence[Effect], basis: Basis, is_stale: bool) -> Worth:
    whole = next((effect for effect in effects if effect.piece.kind == "block"), None)
    parts = [effect for effect in effects if effect is not whole]
    listed = [*([whole] if whole else []), *sorted(parts[:_MOST_PARTS_IN_A_TIP], key=lambda each: each.piece.number)]
    lines = [
        tr("Measured on {model} before a change. Ablate again.", model=basis.entry.model)
        if is_stale
        else tr("Measured on {model}.", model=basis.entry.model),
        *(f"{each.piece.title}, {token_text(each.tokens) or tr('no tokens')}: {each}" for each in listed),
    ]
    effect, aside = (str(whole), _about_parts(parts)) if whole else (_about_parts(parts), "")
    if is_stale:
        return Worth(tr("stale"), "", effect, "\n".join(lines))
    return Worth(effect, tone_of(whole) if whole else "", aside, "\n".join(lines))


def _about_parts(parts: Sequence[Effect]) -> str:
    if not parts:
        return ""
    count, verdicts = len(parts), Counter(map(verdict_of, parts))
    words = (
        trn("{n} example: {needed} needed", "{n} examples: {needed} needed", count, needed=verdicts["worse"])
        if parts[0].piece.kind == "example"
        else trn("{n} paragraph: {needed} needed", "{n} paragraphs: {needed} needed", count, needed=verdicts["worse"])
    )
    return tr("{parts}, {n} harmful", parts=words, n=verdicts["better"]) if verdicts["better"] else words
