"""Earlier turns and tool steps as messages, natively or in ReAct's words."""

from collections.abc import Iterator, Sequence

from workbench.core.messages import Message, Part, Role, Span, Text, ToolCall
from workbench.core.react import LANGUAGES, Words
from workbench.project.desk import Round, Step
from workbench.project.tools import Agent

NO_MORE_TOOLS = "No more tools can be used. Answer now with what you know."


def react_words(agent: Agent | None) -> Words | None:
    if agent is None or agent.protocol != "react":
        return None
    own = {name: text for name in Words._fields if (text := getattr(agent.wording, name)) is not None}
    return LANGUAGES[agent.wording.language]._replace(**own)


def said(role: Role, text: str, origin: Span, label: str = "") -> Message:
    return Message(role, (Text((origin._replace(text=text),)),), label)


def turn_messages(rounds: Sequence[Round], words: Words | None) -> Iterator[Message]:
    origin = Span("", "instruction", "", "value")
    for each in rounds:
        yield said("user", each.purpose, origin, "Input:")
        yield from step_messages([step.model_copy(update={"carried": None}) for step in each.steps], words, origin)
        if each.answer.text.strip():
            # An unfinished answer was not read, so it still has the labels that the model wrote.
            label = f"{words.final_answer} " if words and each.answer.finish == "stop" else ""
            yield said("assistant", label + each.answer.text, origin, "Output:")


def step_messages(steps: Sequence[Step], words: Words | None, origin: Span) -> Iterator[Message]:
    for step in steps:
        yield from _in_words(step, words, origin) if words else _native(step, origin)
        if step.report:
            yield said("user", f"Your edit was not applied. {step.report}", origin)


def _native(step: Step, origin: Span) -> Iterator[Message]:
    parts: list[Part] = [Text((origin._replace(text=step.text),))] if step.text.strip() else []
    for use in step.uses:
        parts.append(ToolCall(use.id, use.name, use.written, origin._replace(text=f"{use.name}({use.written})")))
    if parts:
        yield Message("assistant", tuple(parts), carried=step.carried.data if step.carried else "")
    for use in step.uses:
        result = Text((origin._replace(text=use.result or ""),))
        yield Message("tool", (result,), tool_call_id=use.id, is_error=use.is_error)


def _in_words(step: Step, words: Words, origin: Span) -> Iterator[Message]:
    """A call is written back in its proper form, however the model wrote it, so that it copies that."""
    if not step.uses:
        yield said("assistant", step.text, origin)
    for index, use in enumerate(step.uses):
        thought = [f"{words.thought} {step.text.strip()}"] if step.text.strip() and not index else []
        lines = [*thought, f"{words.action} {use.name}", f"{words.action_input} {use.written}"]
        yield said("assistant", "\n".join(lines), origin)
        yield said("user", f"{words.observation} {use.result or ''}", origin)
