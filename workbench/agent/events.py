"""What happens during a round. Every event also reaches the log, without its texts."""

import logging
from dataclasses import dataclass
from typing import Literal

from workbench.calls.prepare import Call
from workbench.core.answer import Answer
from workbench.core.chunks import Chunk
from workbench.core.i18n import tr
from workbench.core.phrases import excerpt, listed
from workbench.project.desk import Link, Round, ToolUse

logger = logging.getLogger("workbench.agent")

Errand = Literal["answer", "link", "memory"]
_LONGEST_QUOTE = 200


@dataclass(frozen=True, slots=True)
class CallStarted:
    call: Call
    errand: Errand


@dataclass(frozen=True, slots=True)
class Streamed:
    chunk: Chunk
    errand: Errand


@dataclass(frozen=True, slots=True)
class Linked:
    link: Link


@dataclass(frozen=True, slots=True)
class Shortened:
    note: str


@dataclass(frozen=True, slots=True)
class ToolCreated:
    """The model has asked for it."""

    use: ToolUse


@dataclass(frozen=True, slots=True)
class ToolStarted:
    use: ToolUse


@dataclass(frozen=True, slots=True)
class ToolFinished:
    use: ToolUse


@dataclass(frozen=True, slots=True)
class FinalAnswer:
    answer: Answer


@dataclass(frozen=True, slots=True)
class RoundFinished:
    round: Round


Event = (
    CallStarted | Streamed | Linked | Shortened | ToolCreated | ToolStarted | ToolFinished | FinalAnswer | RoundFinished
)


def log(event: Event) -> None:
    if not isinstance(event, Streamed):
        logger.info("%s %s", type(event).__name__, ascii(event.use.name[:64]) if hasattr(event, "use") else "")


def call_text(use: ToolUse) -> str:
    return f"{use.name}({use.written})"


def describe(event: Event) -> str:
    """One line; nothing for a chunk."""
    match event:
        case CallStarted(call, errand):
            return {
                "answer": tr("Asking {model}", model=call.model),
                "link": tr("Asking {model} for a chained prompt", model=call.model),
                "memory": tr("Asking {model} to remember earlier rounds", model=call.model),
            }[errand]
        case Linked(link):
            return tr("{prompt} gave “{name}”: {text}", prompt=link.prompt, name=link.variable, text=_quote(link.text))
        case Shortened(note):
            return note
        case ToolCreated(use):
            return tr("Tool asked for: {call}", call=_quote(call_text(use)))
        case ToolStarted(use):
            return tr("Tool started: {name}", name=_quote(use.name))
        case ToolFinished(use):
            text = tr("Tool failed: {call} → {result}") if use.is_error else tr("Tool finished: {call} → {result}")
            return text.format(call=_quote(call_text(use)), result=_quote(use.result or ""))
        case FinalAnswer(answer):
            return tr("Final answer: {text}", text=_quote(answer.error.message if answer.error else answer.text))
        case RoundFinished(done) if done.changes:
            return tr("Round finished; it changed {names}", names=listed(done.changes))
        case RoundFinished():
            return tr("Round finished; it changed nothing")
    return ""


def _quote(text: str) -> str:
    return excerpt(text, _LONGEST_QUOTE)
