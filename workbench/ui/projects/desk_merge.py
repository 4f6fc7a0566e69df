"""Which desk a project has after its file has changed on disk."""

from workbench.project.desk import Desk


def merged_desk(base: Desk, own: Desk, disk: Desk) -> Desk:
    """`base` is what the file held before. Rounds of both sides are kept if they started from the same files."""
    if not (disk.rounds or disk.original):
        return own
    is_changed_here = own != base
    first, second = (own, disk) if is_changed_here else (disk, own)
    if own.original != disk.original:
        return first
    cleared = {each.id for each in base.rounds} if is_changed_here else set()
    rounds = {each.id: each for each in first.rounds}
    for each in second.rounds:
        if each.id not in cleared and (each.parent is None or each.parent in rounds):
            rounds.setdefault(each.id, each)
    return first.model_copy(update={"rounds": tuple(rounds.values())})
