"""A prompt that was found, as a new variant and as a diff."""

from itertools import count
from typing import Any

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.evaluation.summary import Comparison
from workbench.evaluation.wording import points
from workbench.project import overrides
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, TextBlock
from workbench.project.encode import encode
from workbench.project.schema import Project
from workbench.project.variants import apply_variant


def with_new_variant(project: Project, like: str, prompt: Project, stem: str) -> tuple[Project, str]:
    """`prompt` was made from the variant `like`. Also gives the name, which may be that of an equal variant."""
    for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
        if name not in project.variants:
            break
        if what_is_sent(apply_variant(project, name)) == what_is_sent(prompt):
            return project, name
    added = overrides.add_variant(project, name, like=like)
    wanted = added.model_copy(
        update={field: getattr(prompt, field) for field in ("layers", "params", "tools", "output_schema")}
    )
    return overrides.with_variant_as(added, name, wanted), name


def what_is_sent(prompt: Project) -> Any:
    """Equal for prompts that give the same requests, whatever their blocks are called."""
    unnamed = {"id": None, "name": "", "locked": False}
    blocks = [[layer, encode(each.model_copy(update=unnamed))] for layer, each in prompt.all_blocks() if each.enabled]
    return [blocks, encode(prompt.params), encode(prompt.tools), prompt.output_schema or None]


def as_written(prompt: Project) -> str:
    """Its blocks as one text, for a diff."""
    texts = ((layer, layer_as_written(prompt, layer)) for layer in LAYERS)
    return "".join(f"[{layer_title(layer)}]\n{text}\n\n" for layer, text in texts if text)


def layer_as_written(prompt: Project, layer: Layer) -> str:
    return "\n\n".join(filter(None, (_text(each, prompt.locale) for each in prompt.blocks(layer) if each.enabled)))


def _text(block: Block, locale: str | None) -> str:
    if isinstance(block, TextBlock):
        return block.text_for(locale)
    if isinstance(block, ExamplesBlock):
        rule = [tr("(chosen for each input from these)")] if block.select else []
        return "\n".join([*rule, *(f"{each.input} → {each.output}" for each in block.examples)])
    return f"‹{block.history if isinstance(block, HistoryBlock) else block.image}›"


def change_text(comparison: Comparison) -> str:
    low, high = comparison.interval
    return tr(
        "Of {n:,} cases, it fixes {fixed:,} and breaks {broken:,}: {change} points (95% interval {low} to {high}).",
        n=comparison.pairs,
        fixed=len(comparison.fixed),
        broken=len(comparison.broken),
        change=points(comparison.change),
        low=points(low),
        high=points(high),
    )
