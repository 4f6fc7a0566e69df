"""What a prompt takes in besides its project: the desk, earlier rounds, and the steps of this one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.core.tools import ToolSpec
from workbench.project.desk import Files, Round, Step

# A model's unit vectors for the texts, or None if they cannot be had just now.
VectorsOf = Callable[[str, Sequence[str]], list[list[float]] | None]


@dataclass(frozen=True, slots=True)
class Scene:
    original: Files = field(default_factory=dict)  # without files, the rounds are a conversation
    current: Files = field(default_factory=dict)
    rounds: Sequence[Round] = ()  # those that are told in full
    rounds_before: int = 0
    remembered: str = ""  # of those before
    purpose: str = ""  # sent by itself if no block reads `input`
    steps: Sequence[Step] = ()
    is_last: bool = False  # the steps are used up
    tools: Sequence[ToolSpec] | None = None  # once MCP servers have been asked for theirs
    vectors: VectorsOf | None = None
    # The rest shortens a prompt that is too large.
    most_examples: Mapping[str, int] = field(default_factory=dict)  # by block
    original_as_diff: bool = False
    notes: tuple[str, ...] = ()


NO_SCENE = Scene()
