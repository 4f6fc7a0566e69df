"""Starts the rounds of a desk. Every change to an earlier one is a new branch, so nothing is lost."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.agent.edits.apply import Applied, apply_answer
from workbench.agent.ledger import summed
from workbench.agent.memory import recalling
from workbench.agent.stage import Stage
from workbench.agent.turn import Turn
from workbench.calls.compose import Brief
from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project.base import new_id
from workbench.project.blocks import HistoryBlock
from workbench.project.desk import Desk, Files, Link, Round, Step, changed, changes_between, files_after
from workbench.project.schema import Project
from workbench.rendering.scene import Scene


def setting_of(brief: Brief, desk: Desk, parent: str | None, purpose: str) -> tuple[Brief, Scene]:
    """For the round that follows `parent`. The rounds take the place of a history variable's sample."""
    earlier = desk.counted(parent)
    histories = (block.history.strip() for _, block in brief.project.all_blocks() if isinstance(block, HistoryBlock))
    unsourced: dict[str, object] = {name: [] for name in histories if name not in brief.project.sources}
    scene = Scene(desk.original, files_after(desk.original, earlier), purpose=purpose)
    return replace(brief, given={**unsourced, **brief.given, "input": purpose}), recalling(
        scene, brief.project.memory, earlier
    )


def next_turn(
    stage: Stage,
    brief: Brief,
    desk: Desk,
    parent: str | None,
    purpose: str,
    *,
    steps: Sequence[Step] = (),
    links: Sequence[Link] = (),
) -> Turn:
    """It goes on from `steps`."""
    brief, scene = setting_of(brief, desk, parent, purpose)
    scene = replace(scene, steps=tuple(steps))
    return Turn(stage, brief, scene, earlier=desk.counted(parent), parent=parent, links=links)


def turn_of_series(stage: Stage, brief: Brief, desk: Desk, purposes: Sequence[str]) -> Turn:
    """For the first of `purposes` that `desk` has no round for. After the last, nothing needs remembering."""
    done = len(desk.rounds)
    brief, scene = setting_of(brief, desk, desk.head, purposes[done])
    earlier = desk.rounds if done + 1 < len(purposes) else None
    return Turn(stage, brief, scene, earlier=earlier, parent=desk.head, follows_calls=done > 0)


def up_to_result(old: Round, step: int, use: int, result: str) -> list[Step]:
    """The steps up to that one, with another result."""
    uses = list(old.steps[step].uses)
    uses[use] = uses[use].model_copy(update={"result": result, "is_error": False})
    return [*old.steps[:step], old.steps[step].model_copy(update={"uses": tuple(uses)})]


def with_answer(project: Project, desk: Desk, old: Round, text: str) -> Round:
    """Blocks. A twin of the round, in which the model had answered `text`."""
    before = files_after(desk.original, desk.line(old.parent))
    files = changed(before, (step.changes for step in old.steps))
    applied = Applied({}, "", text)
    if desk.original:
        applied = apply_answer(text, files, whole_answers=project.desk.whole_answers, only_edits=files != before)
    answer = Answer(
        id=old.answer.id,
        model=old.answer.model,
        variant=old.answer.variant,
        finish="stop",
        text=text,
        notes=(tr("You edited this answer."),),
    )
    return Round(
        id=new_id() + new_id(),
        parent=old.parent,
        purpose=old.purpose,
        links=old.links,
        steps=old.steps,
        answer=answer,
        prose=None if applied.reply.strip() == text.strip() else applied.reply,
        changes=changes_between(before, changed(files, [applied.changes])),
        report=applied.report,
    )


async def play(stage: Stage, brief: Brief, original: Files, purposes: Sequence[str]) -> Answer:
    """A whole episode as one answer: the last round's text, every tool call, the summed usage and the final desk."""
    desk = Desk(original=dict(original))
    for _ in purposes:
        desk = desk.with_round(await turn_of_series(stage, brief, desk, purposes).complete())
        if not desk.rounds[-1].counts:
            break
    answers, files = [each.answer for each in desk.rounds], files_after(original, desk.rounds)
    reports = (
        tr("Round {n} was not applied: {cause}", n=n, cause=each.report)
        for n, each in enumerate(desk.rounds, 1)
        if each.report
    )
    return summed(answers[-1], answers).model_copy(
        update={
            "tool_calls": tuple(call for each in answers for call in each.tool_calls),
            "notes": tuple(dict.fromkeys([*(note for each in answers for note in each.notes), *reports])),
            "desk": files or None,
        }
    )
