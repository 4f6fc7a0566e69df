"""Turns the seven layers into messages."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.core.messages import Message, Part, Role, Span, Text, joined
from workbench.core.suggest import did_you_mean, nearest
from workbench.project.blocks import Block, Engine, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.schema import Project
from workbench.rendering.history import history_messages
from workbench.rendering.images import read_image
from workbench.rendering.outcome import Fault, Use
from workbench.rendering.problems import Fix, Problem
from workbench.rendering.prompt import RenderedPrompt, added, join_spans
from workbench.rendering.templates import Templates, rename_variable
from workbench.rendering.values import gather_values


def render(
    project: Project, folder: Path, templates: Templates, given: Mapping[str, Any] | None = None
) -> RenderedPrompt:
    """Never raises for a fault in the prompt: it renders what it can and lists the problems."""
    rendering = _Rendering(project, folder, templates, given or {})
    for layer, block in project.all_blocks():
        if block.enabled:
            rendering.add(layer, block)
    return rendering.result()


class _Conversation:
    """Collects messages, and joins the text of neighbouring blocks of one role."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._joinable = False

    def add_part(self, role: Role, part: Part, *, new_message: bool = False) -> None:
        if new_message or not self._joinable or self.messages[-1].role != role:
            self.messages.append(Message(role, (part,)))
        else:
            *earlier, last = self.messages[-1].parts
            parts: list[Part] = [last, part]
            if isinstance(last, Text) and isinstance(part, Text):
                parts = [Text(tuple(join_spans([list(last.spans), list(part.spans)])))]
            self.messages[-1] = replace(self.messages[-1], parts=(*earlier, *parts))
        self._joinable = True

    def add_whole(self, messages: list[Message]) -> None:
        if messages:
            self.messages += messages
            self._joinable = False


class _Rendering:
    def __init__(self, project: Project, folder: Path, templates: Templates, given: Mapping[str, Any]) -> None:
        self._project, self._folder, self._templates = project, folder, templates
        self._values = gather_values(project, folder, given)
        self._conversation = _Conversation()
        self._prefix: list[list[Span]] = []
        self._problems: list[Problem] = []
        self._notes = list(self._values.notes)
        self._variables: dict[str, Use] = {}
        self._files = [source.file for source in project.sources.values() if source.file]

    def add(self, layer: Layer, block: Block) -> None:
        match block:
            case TextBlock():
                spans = self._template(layer, block, block.engine, block.text_for(self._project.locale))
                self._add_text(layer, spans, block.role)
            case ExamplesBlock():
                self._add_examples(layer, block)
            case HistoryBlock():
                self._add_history(layer, block)
            case ImageBlock():
                self._add_image(layer, block)

    def result(self) -> RenderedPrompt:
        self._note_unknown_locale()
        return RenderedPrompt(
            messages=tuple(self._conversation.messages),
            prefix=tuple(join_spans(self._prefix)),
            problems=tuple(self._problems),
            notes=tuple(dict.fromkeys(self._notes)),
            variables=self._variables,
            files=tuple(dict.fromkeys(self._files)),
        )

    def _note_unknown_locale(self) -> None:
        """Falling back is usual, so this speaks only when the locale looks like a slip."""
        locale = self._project.locale
        blocks = [block for _, block in self._project.all_blocks() if isinstance(block, TextBlock)]
        if locale and not any(block.locale_for(locale) for block in blocks):
            hint = did_you_mean(locale, (name for block in blocks for name in block.translations))
            self._notes += [tr("No block has a text for the locale “{name}”.", name=locale) + hint] if hint else []

    def _add_text(self, layer: Layer, spans: list[Span], role: Role | None = None) -> None:
        if all(span.text.isspace() for span in spans):
            return
        if layer == "prefix":
            self._prefix.append(spans)
        else:
            usual: Role = "system" if layer in ("system", "instruction") else "user"
            self._conversation.add_part(role or usual, Text(tuple(spans)), new_message=role is not None)

    def _add_examples(self, layer: Layer, block: ExamplesBlock) -> None:
        if block.select is not None:
            self._notes.append(tr("All examples are sent: this version does not apply “select”."))
        texts = []
        for row, example in enumerate(block.examples, 1):
            question, answer = (Span(text, layer, block.key, line=row) for text in (example.input, example.output))
            if not example.input.strip() or not example.output.strip():
                if example.input.strip() or example.output.strip():
                    self._notes.append(tr("Example {row} is left out until it has an input and an output.", row=row))
            elif block.written_as == "text":
                ask, reply = (f"{label} " if label else "" for label in (block.input_label, block.output_label))
                texts.append([added(ask, question), question, added(f"\n{reply}", answer), answer])
            else:
                self._conversation.add_whole(
                    [
                        Message("user", (Text((question,)),), block.input_label),
                        Message("assistant", (Text((answer,)),), block.output_label),
                    ]
                )
        self._add_text(layer, join_spans(texts))

    def _add_history(self, layer: Layer, block: HistoryBlock) -> None:
        name = block.history.strip()
        if not name:
            return
        self._use(name, "data")
        if name not in self._values.known and (hint := did_you_mean(name, self._values.known)):
            self._notes.append(tr("No history is sent, as “{name}” has no value.", name=name) + hint)
        origin = Span("", layer, block.key, "value", variable=name)
        try:
            if name in self._values.unreadable:
                raise InputError(self._values.unreadable[name])
            self._conversation.add_whole(history_messages(self._values.known.get(name, []), block, origin))
        except InputError as error:
            message = tr("“{name}” is not a history. {cause}", name=name, cause=error.message)
            self._report(layer, block, Problem(message, variable=name))

    def _add_image(self, layer: Layer, block: ImageBlock) -> None:
        known_problems = len(self._problems)
        name = joined(self._template(layer, block, "jinja2", block.image)).strip()
        if not name or len(self._problems) > known_problems:
            return
        self._files.append(name)
        try:
            self._conversation.add_part("user", read_image(self._folder, Span(name, layer, block.key)))
        except InputError as error:
            self._report(layer, block, Problem(error.message))

    def _template(self, layer: Layer, block: Block, engine: Engine, source: str) -> list[Span]:
        outcome = self._templates.render(engine, source, self._values.known, self._folder)
        self._files += outcome["files"]
        for fault in outcome["faults"]:
            if fault.get("missing") not in self._values.unreadable:
                self._report(layer, block, self._problem(fault, engine, source))
        for name, use in outcome["variables"].items():
            self._use(name, use)
            # Also when it is only tested for: a file that went missing must not quietly change the prompt.
            if cause := self._values.unreadable.get(name):
                line: int | None = source.count("\n", 0, max(source.find(name), 0)) + 1
                line = next((fault["line"] for fault in outcome["faults"] if fault.get("missing") == name), line)
                message = tr("“{name}” has no value.", name=name) + " " + cause
                self._report(layer, block, Problem(message, line=line, variable=name))
        key = block.key
        return [Span(text, layer, key, kind, line, name) for text, kind, line, name in outcome["pieces"] or () if text]

    def _use(self, name: str, use: Use) -> None:
        if self._variables.get(name, "flag") == "flag" or use == "data":
            self._variables[name] = use

    def _problem(self, fault: Fault, engine: Engine, source: str) -> Problem:
        name, fixes = fault.get("missing"), []
        if "repair" in fault:
            fixes.append(Fix(fault["repair"][0], text=fault["repair"][1]))
        if name is None:
            return Problem(fault["message"], line=fault["line"], fixes=tuple(fixes))
        better = nearest(name, self._values.known)
        if better and (renamed := rename_variable(engine, source, name, better)) != source:
            fixes.append(Fix(tr("Use {name}", name=better), text=renamed))
        fixes.append(Fix(tr("Add variable"), variable=name))
        message = fault["message"] + did_you_mean(name, self._values.known)
        return Problem(message, line=fault["line"], variable=name, fixes=tuple(fixes))

    def _report(self, layer: Layer, block: Block, problem: Problem) -> None:
        keys = [each.key for each in self._project.blocks(layer)]
        label = f"“{block.name}”" if block.name else ""
        if not label and len(keys) > 1:
            label = tr("block {number}", number=keys.index(block.key) + 1)
        self._problems.append(replace(problem, layer=layer, block=block.key, block_label=label))
