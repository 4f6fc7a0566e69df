"""What the loop is given to work with. The window, the command line and an evaluation each bring their own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from workbench.agent.events import Event
from workbench.agent.tools.toolbox import Functions, Nobody, User
from workbench.calls.compose import Composition
from workbench.calls.prepare import Call
from workbench.calls.vectors import Vectors
from workbench.core.answer import Answer
from workbench.core.chunks import Chunk
from workbench.rendering.templates import Templates
from workbench.scripts.runner import Scripts

Ask = Callable[[Call, Callable[[Chunk], None]], Awaitable[Answer]]  # it may pass the chunks on as they come


@dataclass(frozen=True, slots=True)
class Stage:
    templates: Templates
    prepare: Callable[[Composition], Call]  # blocks
    scripts: Scripts
    vectors: Vectors
    ask: Ask
    user: User = field(default_factory=Nobody)
    listen: Callable[[Event], None] = lambda _: None
    functions: Functions = field(default_factory=dict)
