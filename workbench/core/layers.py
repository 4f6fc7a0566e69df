"""The seven layers, in the order in which they are sent."""

from typing import Literal, get_args

from workbench.core.i18n import tr

Layer = Literal["system", "instruction", "original_desk", "purpose", "intermediate", "current_desk", "prefix"]
LAYERS: tuple[Layer, ...] = get_args(Layer)

# The names of the DeskLLM convention.
LONG_NAMES: dict[str, Layer] = {
    "system_prompt": "system",
    "instruction_prompt": "instruction",
    "original_desk_screenshot_prompt": "original_desk",
    "purpose_prompt": "purpose",
    "intermediate_prompt": "intermediate",
    "current_desk_screenshot_prompt": "current_desk",
    "prefix_prompt": "prefix",
}


def layer_title(layer: Layer) -> str:
    return {
        "system": tr("System"),
        "instruction": tr("Instruction"),
        "original_desk": tr("Original desk"),
        "purpose": tr("Purpose"),
        "intermediate": tr("Intermediate"),
        "current_desk": tr("Current desk"),
        "prefix": tr("Prefix"),
    }[layer]


def layer_hint(layer: Layer) -> str:
    return {
        "system": tr("Role, scope and background"),
        "instruction": tr("Rules and examples"),
        "original_desk": tr("The state when the task began"),
        "purpose": tr("The task"),
        "intermediate": tr("Steps already taken and their results"),
        "current_desk": tr("The state as it is now"),
        "prefix": tr("The answer starts with this"),
    }[layer]
