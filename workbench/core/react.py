"""The words of ReAct. They go to the model, so they follow the project's language and not the window's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.jsontext import format_json
from workbench.core.tools import ToolSpec


class Words(NamedTuple):
    """Each label includes its colon."""

    thought: str
    action: str
    action_input: str
    observation: str
    final_answer: str
    instruction: str
    last: str

    def filled(self, text: str, tools: Sequence[ToolSpec]) -> str:
        lines = (f"{tool.name}{_signature(tool)}: {' '.join(tool.description.split())}".rstrip(": ") for tool in tools)
        values = self._asdict() | {"tools": "\n".join(lines), "names": ", ".join(tool.name for tool in tools)}
        return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)


LANGUAGES = {
    "en": Words(
        "Thought:",
        "Action:",
        "Action Input:",
        "Observation:",
        "Final Answer:",
        "You can use these tools:\n{tools}\n\n"
        "To use one, write exactly this and then stop:\n"
        "{thought} what to do next\n{action} one of {names}\n{action_input} its arguments, as a JSON object\n\n"
        "You are given the result after “{observation}”. When you can answer, write:\n"
        "{final_answer} your answer",
        "No more tools can be used. Answer now with what you know, after “{final_answer}”.",
    ),
    "zh": Words(
        "思考：",
        "行动：",
        "行动输入：",
        "观察：",
        "最终答案：",
        "你可以使用这些工具：\n{tools}\n\n"
        "要使用工具，请严格按下面的格式写，然后停下：\n"
        "{thought}下一步要做什么\n{action}{names} 之一\n{action_input}它的参数，写成 JSON 对象\n\n"
        "结果会在“{observation}”之后给你。能够回答时，请写：\n"
        "{final_answer}你的答案",
        "不能再使用工具了。请根据已知的信息，在“{final_answer}”之后直接回答。",
    ),
}


def _signature(tool: ToolSpec) -> str:
    """Small models follow a short list better than a schema."""
    required, parts = tool.parameters.get("required") or (), []
    for name, schema in tool.parameters.get("properties", {}).items():
        is_plain = isinstance(schema, dict) and schema.keys() <= {"type", "description", "title"}
        kind = str(schema.get("type", "any")) if is_plain else format_json(schema, None)
        about = f" ({schema['description']})" if is_plain and schema.get("description") else ""
        parts.append(f"{name}{'' if name in required else '?'}: {kind}{about}")
    return f"({', '.join(parts)})"
