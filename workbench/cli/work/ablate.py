"""What `workbench ablate` does, once its options are read."""

from dataclasses import dataclass
from typing import Any

from workbench.cli.output import CALL_FAILED, print_json, say, say_notes, write
from workbench.cli.work.in_lab import Tuning, UnfinishedError, followed
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import clauses, labelled
from workbench.evaluation import selection
from workbench.evaluation.wording import percent, points
from workbench.tuning import slimming
from workbench.tuning.ablation import Ablation, Effect
from workbench.tuning.lab import Lab
from workbench.tuning.pieces import Piece


@dataclass(frozen=True, slots=True)
class Ablating:
    tuning: Tuning
    examples: bool
    paragraphs: bool
    slim: bool
    sample: int | None

    async def work(self, lab: Lab) -> int:
        tuning, cases = self.tuning, selection.sample(lab.cases, lab.scored, self.sample) if self.sample else None
        ablation = Ablation(lab, cases, examples=self.examples, paragraphs=self.paragraphs)
        plan = await ablation.prepare()
        pieces = trn("{n:,} piece", "{n:,} pieces", len(ablation.effects()))
        tuning.show_plan(plan, clauses(trn("{n:,} case", "{n:,} cases", len(ablation.cases)), pieces))
        if self.slim:
            say(tr("Note: Slimming comes on top, with at most one more run of the cases for each piece."))
        if tuning.only_plan:
            return 0

        def status() -> tuple[str, object]:
            done, total = ablation.progress
            return tr("{done:,} of {total:,}", done=done, total=total), done * 10 // total

        result: dict[str, Any] = {}
        try:
            try:
                await followed(ablation.run(), lab, status)
            finally:
                result |= self._report(ablation)
            result |= {"slim": await self._slimmed(ablation)} if self.slim else {}
            exit_status = CALL_FAILED if ablation.errors else 0
        except UnfinishedError as error:
            say(str(error))
            exit_status, result["error"] = error.status, error.as_json
        say(tr("Used: {account}", account=lab.account()))
        if tuning.as_json:
            print_json(result | {"calls": lab.caller.tally.calls})
        return exit_status

    def _report(self, ablation: Ablation) -> dict[str, Any]:
        say_notes(*ablation.notes())
        rate, effects = ablation.lab.start.mean(ablation.cases), ablation.effects()
        if not self.tuning.as_json and rate is not None:
            write(
                tr("The whole prompt, of about {n:,} tokens, passes {rate}.", n=ablation.tokens, rate=percent(rate))
                + "\n"
            )
            write("".join(map(_line, ablation.ranked())))
        kinds = ["block", *["example"] * self.examples, *["paragraph"] * self.paragraphs]
        listed = {f"{kind}s": [_as_json(each) for each in effects if each.piece.kind == kind] for kind in kinds}
        return listed | {"cases": len(ablation.cases), "pass_rate": rate, "notes": ablation.notes()}

    async def _slimmed(self, ablation: Ablation) -> dict[str, Any]:
        try:
            search = slimming.Slimming(ablation)
        except InputError as error:
            raise UnfinishedError(CALL_FAILED, error.kind, error.message) from None
        self.tuning.show_plan(search.plan(), tr("Slimming"))
        found = await followed(search.run(), ablation.lab, lambda: (tr("Slimming"), None))
        if not self.tuning.as_json:
            write(f"\n{found}\n")
        change = found.comparison
        return {
            "variant": self.tuning.add_variant(ablation.lab, found.prompt, slimming.VARIANT) if change else None,
            "removed": list(map(_place, found.removed)),
            "tokens_before": found.tokens_before,
            "tokens_after": found.tokens_after,
        } | ({"fixed": len(change.fixed), "broken": len(change.broken), "p_value": change.p_value} if change else {})


def _place(piece: Piece) -> dict[str, Any]:
    return {"layer": piece.layer, "index": piece.index} | ({} if piece.kind == "block" else {piece.kind: piece.number})


def _as_json(effect: Effect) -> dict[str, Any]:
    found = effect.comparison
    figures = (
        (len(found.fixed), len(found.broken), found.p_value, found.verdict) if found and found.pairs else [None] * 4
    )
    return (
        _place(effect.piece)
        | {"tokens": effect.tokens}
        | dict(zip(("fixed", "broken", "p_value", "verdict"), figures, strict=True))
    )


def _line(effect: Effect) -> str:
    found = effect.comparison
    counts = ""
    if found and found.pairs:
        low, high = map(points, found.interval)
        figures = {"fixed": len(found.fixed), "broken": len(found.broken), "low": low, "high": high}
        counts = tr(" (fixed {fixed:,}, broken {broken:,}; 95% interval {low} to {high} points)", **figures)
    head = trn("{piece}, {n:,} token", "{piece}, {n:,} tokens", effect.tokens, piece=effect.piece.title)
    return f"\n{labelled(head, str(effect))}{counts}\n  {effect.piece.excerpt}\n"
