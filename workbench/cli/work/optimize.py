"""What `workbench optimize` does, once its options are read."""

from typing import Any

from workbench.cli.output import CALL_FAILED, print_json, say, say_notes, write
from workbench.cli.work.in_lab import Tuning, UnfinishedError, followed
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.evaluation.wording import percent
from workbench.tuning.lab import Lab
from workbench.tuning.optimiser import VARIANT, Improvement, Optimiser, Settings


async def optimizing(tuning: Tuning, settings: Settings, lab: Lab) -> int:
    optimiser = Optimiser(lab, settings)
    plan = await optimiser.prepare()
    tuning.show_plan(plan, str(optimiser.split))
    say_notes(*optimiser.notes)
    said = len(optimiser.notes)
    if tuning.only_plan:
        return 0

    def status() -> tuple[str, object]:
        best = [percent(step.best) for step in optimiser.search.steps[-1:]]
        text = " · ".join([optimiser.phase, *(tr("best on validation {rate}", rate=rate) for rate in best)])
        return text, text

    result: dict[str, Any] = {}
    exit_status = 0
    try:
        found = await followed(optimiser.run(), lab, status)
        result |= _as_json(found)
        exit_status = CALL_FAILED if found.errors else 0
        if not tuning.as_json:
            write(sentences(found.headline, found.detail) + "\n")
        result["variant"] = tuning.add_variant(lab, found.prompt, VARIANT) if found.prompt else None
    except UnfinishedError as error:
        say(str(error))
        exit_status, result["error"] = error.status, error.as_json
    say_notes(*optimiser.notes[said:])
    say(tr("Used: {account}", account=lab.account()))
    if tuning.as_json:
        print_json(result | {"calls": lab.caller.tally.calls, "notes": optimiser.notes})
    return exit_status


def _as_json(found: Improvement) -> dict[str, Any]:
    change = found.comparison
    return {
        "before": found.before,
        "after": found.after,
        "verdict": change.verdict,
        "interval": change.interval,
        "fixed": len(change.fixed),
        "broken": len(change.broken),
        "p_value": change.p_value,
        "held_out": change.pairs,
    }
