"""Changes to a prompt's messages that a model needs. Each leaves a note."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from workbench.core.i18n import tr
from workbench.core.messages import Message, Part, Span, Text, ToolCall
from workbench.core.tokens import estimate_tokens
from workbench.rendering.prompt import SEPARATOR, RenderedPrompt, added

# This goes to the model, so it is not translated: a request must not depend on the window's language.
PREFIX_INSTRUCTION = "Begin your answer with exactly the following text, and go on from there:\n"
STABLE_LAYERS = ("system", "instruction", "original_desk")
SHORTEST_CACHED = 1024  # tokens; providers cache nothing shorter


def noted(prompt: RenderedPrompt, *notes: str) -> RenderedPrompt:
    return replace(prompt, notes=(*prompt.notes, *notes))


def with_emulated_prefix(prompt: RenderedPrompt) -> RenderedPrompt:
    instruction = Message("user", (Text((added(PREFIX_INSTRUCTION, prompt.prefix[0]), *prompt.prefix)),))
    messages = list(prompt.messages)
    messages.append(_joined(messages.pop(), instruction) if messages and messages[-1].role == "user" else instruction)
    return replace(prompt, messages=tuple(messages), prefix=())


def with_trimmed_prefix(prompt: RenderedPrompt, title: str) -> RenderedPrompt:
    if prompt.prefix_text == prompt.prefix_text.rstrip():
        return prompt
    spans = list(prompt.prefix)
    while spans and not spans[-1].text.strip():
        spans.pop()
    trimmed = [*spans[:-1], *(last._replace(text=last.text.rstrip()) for last in spans[-1:])]
    note = tr("{title} refuses a prefix that ends in whitespace, so that was trimmed.", title=title)
    return noted(replace(prompt, prefix=tuple(trimmed)), note)


def with_one_system(prompt: RenderedPrompt, title: str) -> RenderedPrompt:
    system: Message | None = None
    others: list[Message] = []
    notes = {}
    for message in prompt.messages:
        if message.role != "system":
            others.append(message)
            continue
        if texts := tuple(part for part in message.parts if isinstance(part, Text)):
            if system or others:
                notes["text"] = tr("{title} has one place for system text, so later system text moved there.")
            text = replace(message, parts=texts)
            system = _joined(system, text) if system else text
        if message.images:
            notes["image"] = tr("{title} takes no image in system text, so it is sent as the user's.")
            others.append(Message("user", message.images))
    if system and not others:
        notes["alone"] = tr("{title} needs a message besides the system text, so that is sent as the user's.")
        system = replace(system, role="user")
    prompt = replace(prompt, messages=(system, *others) if system else tuple(others))
    return noted(prompt, *(note.format(title=title) for note in notes.values()))


def with_alternating_roles(prompt: RenderedPrompt, title: str) -> RenderedPrompt:
    messages: list[Message] = []
    for message in prompt.messages:
        repeats = messages and messages[-1].role == message.role != "tool"
        messages.append(_joined(messages.pop(), message) if repeats else message)
    if len(messages) == len(prompt.messages):
        return prompt
    note = tr("{title} needs the roles to take turns, so neighbouring messages of one role were joined.", title=title)
    return noted(replace(prompt, messages=tuple(messages)), note)


def with_no_user_after_result(prompt: RenderedPrompt, title: str) -> RenderedPrompt:
    messages: list[Message] = []
    for message in prompt.messages:
        follows = messages and messages[-1].role == "tool" and message.role == "user" and not message.images
        messages.append(_joined(messages.pop(), message) if follows else message)
    if len(messages) == len(prompt.messages):
        return prompt
    note = tr("{title} takes no user message right after a tool's result, so the two were joined.", title=title)
    return noted(replace(prompt, messages=tuple(messages)), note)


def with_fitting_call_ids(prompt: RenderedPrompt, pattern: re.Pattern[str], title: str) -> RenderedPrompt:
    """Another model may have made the calls, and may have given the same ids in every turn."""
    seen = Counter[str]()

    def fitting(call_id: str) -> str:
        """For the latest call with that id."""
        repeat = f"\0{seen[call_id]}" if seen[call_id] > 1 else ""
        digest = hashlib.sha256((call_id + repeat).encode(errors="surrogatepass")).hexdigest()
        return call_id if pattern.fullmatch(call_id) and not repeat else digest[:9]

    def fitted(call: ToolCall) -> ToolCall:
        seen[call.id] += 1
        return replace(call, id=fitting(call.id))

    messages = tuple(
        replace(
            message,
            parts=tuple(fitted(part) if isinstance(part, ToolCall) else part for part in message.parts),
            tool_call_id=None if message.tool_call_id is None else fitting(message.tool_call_id),
        )
        for message in prompt.messages
    )
    if messages == prompt.messages:
        return prompt
    note = tr("{title} refuses the ids of some earlier tool calls, so they were replaced.", title=title)
    return noted(replace(prompt, messages=messages), note)


def with_cache_marks(prompt: RenderedPrompt) -> RenderedPrompt:
    """Marks the end of the system text, and that of the layers which stay the same from call to call."""
    messages, tokens = list(prompt.messages), 0
    ends: dict[bool, tuple[int, int, int]] = {}  # message, part and number of spans, by whether it is system text
    texts = [
        (m, p, part) for m, each in enumerate(messages) for p, part in enumerate(each.parts) if isinstance(part, Text)
    ]
    for m, p, text in texts:
        stable = _stable_start(text.spans)
        tokens += estimate_tokens(Text(stable).text)
        if tokens >= SHORTEST_CACHED and Text(stable).text.strip() and messages[m].role != "tool":
            ends[messages[m].role == "system"] = m, p, len(stable)
        if len(stable) < len(text.spans):
            break
    for m, p, length in ends.values():
        parts = list(messages[m].parts)
        spans = next(text.spans for at, part, text in texts if (at, part) == (m, p))
        rest = Text(spans[length:])
        parts[p : p + 1] = [Text(spans[:length], ends_cache=True), rest] if rest.text.strip() else [Text(spans, True)]
        messages[m] = replace(messages[m], parts=tuple(parts))
    if not ends:
        return prompt
    note = tr("The start of the prompt is marked for the provider's cache, so repeating it soon costs less.")
    return noted(replace(prompt, messages=tuple(messages)), note)


def _stable_start(spans: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(spans[: next((at for at, span in enumerate(spans) if span.layer not in STABLE_LAYERS), len(spans))])


def _joined(first: Message, second: Message) -> Message:
    parts: list[Part] = [*first.parts, *second.parts]
    match first.parts[-1:], second.parts[:1]:
        case (Text(end),), (Text(start),) if end:
            seam = len(first.parts)
            parts[seam - 1 : seam + 1] = [Text((*end, added(SEPARATOR, end[-1]), *start))]
    return replace(first, parts=tuple(parts), carried=first.carried or second.carried)
