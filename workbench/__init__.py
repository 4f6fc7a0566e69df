"""Prompt Workbench. What this module exports is public; its sub-packages are internal and may change in any release."""

# Every worker process and every command imports this module, so it imports nothing, not even `typing`.
TYPE_CHECKING = False

__all__ = [
    "Answer",
    "Chunk",
    "ContextTooLargeError",
    "Conversation",
    "Event",
    "InputError",
    "Params",
    "Prompt",
    "ProviderError",
    "Rendered",
    "ToolCall",
    "Usage",
    "WorkbenchError",
    "load",
]

if TYPE_CHECKING:
    from workbench.api.conversation import Conversation
    from workbench.api.errors import ContextTooLargeError, InputError, ProviderError, WorkbenchError
    from workbench.api.prompt import Prompt, load
    from workbench.api.records import Answer, Chunk, Event, Params, Rendered, ToolCall, Usage
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from workbench.api import conversation, errors, prompt, records

        return next(vars(home)[name] for home in (records, errors, conversation, prompt) if name in vars(home))

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
