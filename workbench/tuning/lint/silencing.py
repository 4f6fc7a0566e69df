"""Silences, which the project stores for all of its variants."""

from workbench.project import edits
from workbench.project.blocks import Block
from workbench.project.schema import Project
from workbench.project.silences import Silence
from workbench.tuning.lint.findings import Finding


def is_silenced(project: Project, finding: Finding) -> bool:
    return any(covers(each, finding) for each in project.silenced)


def covers(silence: Silence, finding: Finding) -> bool:
    return (
        not finding.is_error
        and silence.rule == finding.rule
        and silence.block in (None, finding.location.block)
        and silence.variable in (None, finding.variable)
    )


def silences_for(finding: Finding) -> list[Silence]:
    """The ways to silence it, the narrowest first."""
    if finding.is_error or finding.rule == "render-error":
        return []
    everywhere = Silence(rule=finding.rule)
    if finding.location.block:
        return [Silence(rule=finding.rule, block=finding.location.block), everywhere]
    return [Silence(rule=finding.rule, variable=finding.variable), everywhere] if finding.variable else [everywhere]


def silence(stored: Project, wanted: Silence) -> Project:
    if wanted in stored.silenced:
        return stored
    return edits.update(_with_id(stored, wanted.block), silenced=(*stored.silenced, wanted))


def unsilence(stored: Project, unwanted: Silence) -> Project:
    return edits.update(stored, silenced=tuple(each for each in stored.silenced if each != unwanted))


def _with_id(stored: Project, key: str | None) -> Project:
    """A silence finds its block by id, so that must now be saved, in main or in the variant that has the block."""

    def named(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        return tuple(block.edited() if block.key == key else block for block in blocks)

    if found := stored.find(key or ""):
        stored = edits.replace_block(stored, found[1].edited())
    variants = {
        name: variant.model_copy(update={"layers": {layer: named(own) for layer, own in variant.layers.items()}})
        for name, variant in stored.variants.items()
    }
    return edits.update(stored, variants=variants)
