"""Today's messages, as a JSON array in OpenAI's shape."""

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import listed
from workbench.exchange.exports.calling import filled_in
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.result import Export


def write(outline: Outline) -> Export:
    prompt = filled_in(outline).prompt
    messages = [message.as_json() for message in prompt.messages]
    if prompt.prefix:
        messages.append({"role": "assistant", "content": prompt.prefix_text})
        outline.drop(tr("The prefix is the last message. Not every provider continues it."))
    names = ["model", *(name for name, value in outline.params.given().items() if value is not None)]
    names += ["tools"] * bool(prompt.tools) + ["output_schema"] * (outline.project.output_schema is not None)
    names += ["mode"] * (outline.order.entry.mode == "raw")
    outline.drop(tr("A list of messages has no place for: {names}.", names=listed(names)))
    return Export(format_json(messages) + "\n")
