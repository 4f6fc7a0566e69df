"""What a job says when it meets the inspector's limit on memory."""

from workbench.core.i18n import tr
from workbench.rendering.outcome import MEMORY_LIMIT_BYTES


def too_much_memory() -> str:
    return tr("it needs more than the limit of {gb} GB of memory", gb=MEMORY_LIMIT_BYTES >> 30)
