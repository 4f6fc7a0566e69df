"""Which of a block's examples are sent, and in which order."""

from collections.abc import Callable

from workbench.core.i18n import tr
from workbench.project.blocks import ExamplesBlock, Selection
from workbench.rendering.scene import Scene
from workbench.rendering.selection import chosen


def rows_to_send(block: ExamplesBlock, query: Callable[[], str], scene: Scene, notes: list[str]) -> list[int]:
    rows = []
    for row, example in enumerate(block.examples):
        if example.input.strip() and example.output.strip():
            rows.append(row)
        elif example.input.strip() or example.output.strip():
            notes.append(tr("Example {row} is left out until it has an input and an output.", row=row + 1))
    rule, most = block.select, scene.most_examples.get(block.key)
    if not rows or (rule is None and most is None):
        return rows
    examples, asked, vectors = [block.examples[row] for row in rows], query(), None
    if rule and rule.needs_vectors:
        vectors = scene.vectors(rule.embeddings, [*(each.input for each in examples), asked]) if scene.vectors else None
        if vectors is None:
            notes.append(
                tr("Here the examples are chosen by shared words. A run gets embeddings, and may choose others.")
            )
    kept = [rows[at] for at in chosen(examples, asked, rule or Selection(count=len(rows)), vectors)[:most]]
    return sorted(kept) if rule is None or rule.by == "order" else kept[::-1]
