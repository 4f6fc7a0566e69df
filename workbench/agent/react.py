"""Reads a step of ReAct, as small models really write it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.agent.react_arguments import end_of_value, fitted, read_arguments, read_object
from workbench.agent.react_labels import Label, find_labels
from workbench.core.jsontext import format_json
from workbench.core.react import LANGUAGES, Words
from workbench.core.tools import ToolSpec

_NAME = re.compile(
    r"""[\s`*"'\[“]*+(?:(?:use|call) (?:the )?|使用|调用)?[ `*"'“]*+(?P<name>[\w./-]++)[`*"'\]”]*+""", re.IGNORECASE
)
_BLOB = re.compile(r"""\{\s*+["'](?:action|action_input|thought|tool|name)["']\s*+:""")
_BLOB_KEYS = (("action", "action_input"), ("tool", "tool_input"), ("name", "arguments"), ("name", "parameters"))
_BEFORE_VALUE = re.compile(r"\s*+(?:`{1,9}+(?:json)?\s*+)?")
_CLOSING = re.compile(r"\s*+`{3,}+")
_NO_TOOL = re.compile(r"\W*+(?:none|null|n/a|no (?:action|tool)s?|无|不需要)(?![\w-])", re.IGNORECASE)
_LONGEST_NAME = 200


class Said(NamedTuple):
    """With neither a tool nor a final answer, the model only thought."""

    text: str  # without an observation that the model invented, and all after it
    thought: str
    tool: str | None
    arguments: Any  # an object, or the model's text when that is none
    final: str | None


def read_react(text: str, words: Words, tools: Sequence[ToolSpec]) -> Said:
    return _Reader(text.replace("\r\n", "\n"), words, tools).read()


class _Reader:
    def __init__(self, text: str, words: Words, tools: Sequence[ToolSpec]) -> None:
        self._text = text
        self._tools = {_key(tool.name): tool for tool in tools} | {tool.name: tool for tool in tools}
        self._finals = {_key(each.final_answer) for each in (words, *LANGUAGES.values())}
        self._labels = self._meant(find_labels(text, words))

    def read(self) -> Said:
        text, labels = self._text, self._labels
        first = next((label for label in labels if label.kind != "thought"), None)
        if said := self._blob(0, first.start if first else len(text)):
            return said
        declined: int | None = None  # the label of "Action: None"
        for index, label in enumerate(labels):
            if label.kind == "final_answer":
                return self._final(index)
            if label.kind == "action" and self._declines(index):
                declined = index
            elif label.kind == "action":
                return self._blob(label.end, self._end(index)) or self._action(index)
            elif label.kind == "observation" and index and declined is None:
                # One that comes first only repeats the last result.
                return Said(text[: label.start].rstrip(), self._thought(label.start), None, None, None)
        if declined is not None:
            return self._without_tool(declined)
        if any(label.kind == "thought" for label in labels):
            return Said(text.rstrip(), self._thought(len(text)), None, None, None)
        return Said(text.rstrip(), "", None, None, _trimmed(text))

    def _meant(self, labels: Sequence[Label]) -> list[Label]:
        """Inside a line, the same words may be part of a sentence."""
        meant: list[Label] = []
        for index, label in enumerate(labels):
            if label.starts_line:
                is_meant = True
            elif label.kind == "action":
                has_input = index + 1 < len(labels) and labels[index + 1].kind == "action_input"
                is_named = label.is_exact and self._names_tool(label)
                is_meant = has_input or is_named or (bool(meant) and self._is_call(label))
            elif label.kind == "final_answer":
                is_meant = label.is_exact or bool(meant)
            else:
                is_meant = bool(meant) and meant[-1].kind in ("action", "action_input")
            if is_meant:
                meant.append(label)
        return meant

    def _tool(self, name: str) -> ToolSpec | None:
        return self._tools.get(name) or self._tools.get(_key(name.removeprefix("functions.")))

    def _names_tool(self, label: Label) -> bool:
        found = _NAME.match(self._text, label.end, label.end + _LONGEST_NAME)
        return bool(found and self._tool(found["name"]))

    def _is_call(self, label: Label) -> bool:
        found = _NAME.match(self._text, label.end, label.end + _LONGEST_NAME)
        return bool(found and self._text.startswith(("(", "["), found.end()))

    def _end(self, index: int, after: int = 0) -> int:
        """Where that label's words end. Labels before `after` are inside a value."""
        later = (self._labels[at].start for at in range(index + 1, len(self._labels)))
        end = next((start for start in later if start >= after), len(self._text))
        fence = self._labels[index].fence
        return min(end, fence[1]) if fence else end

    def _words(self, index: int) -> str:
        return self._text[self._labels[index].end : self._end(index)]

    def _thought(self, until: int) -> str:
        """A model whose answer was started with the label writes its thought without one."""
        lead = self._text[: min(until, self._labels[0].start) if self._labels else until]
        parts = [lead] + [
            self._text[label.end : min(until, self._end(index))]
            for index, label in enumerate(self._labels)
            if label.kind == "thought" and label.start < until
        ]
        return "\n".join(filter(None, (re.sub(r"```\w*+\s*+\Z", "", part, count=1).strip() for part in parts)))

    def _declines(self, index: int) -> bool:
        line = self._words(index).strip().partition("\n")[0]
        if not line:
            return index + 1 < len(self._labels) and self._labels[index + 1].kind == "final_answer"
        return not self._tool(line) and (bool(_NO_TOOL.match(line)) or _key(line) in self._finals)

    def _without_tool(self, index: int) -> Said:
        thought = self._thought(len(self._text))
        final = self._words(index).strip().partition("\n")[2]
        if self._has_input(index):
            given = self._text[self._labels[index + 1].end :].lstrip(" \t")
            is_final = _key(self._words(index).strip().partition("\n")[0]) in self._finals
            final = given if is_final else final
        return Said(self._text.rstrip(), thought, None, None, _trimmed(final) or thought or None)

    def _has_input(self, index: int) -> bool:
        return index + 1 < len(self._labels) and self._labels[index + 1].kind == "action_input"

    def _final(self, index: int) -> Said:
        label = self._labels[index]
        end = label.fence[1] if label.fence else len(self._text)
        # The answer itself may speak of actions and thoughts, so only a step in due form ends it.
        for later in self._labels[index + 1 :]:
            is_step = later.kind in ("thought", "observation") or (later.kind == "action" and self._names_tool(later))
            if is_step and later.starts_line and later.is_exact and later.fence == label.fence:
                end = min(end, later.start)
                break
        final = _trimmed(self._text[label.end : end].lstrip(" \t"))
        return Said(self._text[:end].rstrip(), self._thought(label.start), None, None, final)

    def _action(self, index: int) -> Said:
        text, label = self._text, self._labels[index]
        end = self._end(index)
        written = text[label.end : end].strip().partition("\n")[0].strip("`*\"'[]“”.,，。;； \t")[:_LONGEST_NAME]
        found = _NAME.match(text, label.end, end)
        tool, start = self._tool(written), end
        if found and (tool is None or tool is self._tool(found["name"])):
            tool, start = self._tool(found["name"]), found.end()
            if tool is None and text.startswith(("(", "["), start):
                written = found["name"]
        start += text.startswith((" (", " ["), start)
        is_call = text.startswith(("(", "["), start)
        if is_call and (close := end_of_value(text, start)):
            given, end = text[start + 1 : close - 1], self._end(index, close)
        else:
            given = text[start:end].strip(":：,，.。* \t\n") if tool or is_call else ""
        if self._has_input(index) and self._labels[index + 1].start >= end:
            start = self._labels[index + 1].end
            lead = _BEFORE_VALUE.match(text, start)
            close = end_of_value(text, lead.end() if lead else start)
            end = self._end(index + 1, close or 0)
            given = text[start:end] if text[start:end].strip() else given
        arguments = read_arguments(given, tool.parameters if tool else None)
        return Said(text[:end].rstrip(), self._thought(label.start), tool.name if tool else written, arguments, None)

    def _blob(self, start: int, limit: int) -> Said | None:
        """A step written as one JSON object."""
        found = _BLOB.search(self._text, start, limit)
        if not found or (start and self._text[start : found.start()].strip().strip("`").strip() not in ("", "json")):
            return None
        end = end_of_value(self._text, found.start())
        blob = read_object(self._text[found.start() : end]) or {}
        for name_key, input_key in _BLOB_KEYS:
            name = blob.get(name_key)
            # Other JSON may be the answer itself.
            if isinstance(name, str) and (
                (input_key in blob and (name_key == "action" or self._tool(name)))
                or (len(blob) == 1 and (start or (name_key == "action" and self._tool(name))))
            ):
                return self._from_blob(name, blob.get(input_key), str(blob.get("thought") or ""), found.start(), end)
        return None

    def _from_blob(self, name: str, given: Any, thought: str, start: int, end: int | None) -> Said:
        fence = _CLOSING.match(self._text, end) if end else None
        cut = fence.end() if fence else end
        text, thought, tool = self._text[:cut].rstrip(), self._thought(start) or thought, self._tool(name)
        if tool is None and (_key(name) in self._finals or _NO_TOOL.match(name)):
            final = given if isinstance(given, str | None) else format_json(given)
            return Said(text, thought, None, None, final or thought or None)
        return Said(text, thought, tool.name if tool else name, fitted(given, tool.parameters if tool else None), None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _trimmed(text: str) -> str:
    """The first line keeps its indentation."""
    text = text.rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
