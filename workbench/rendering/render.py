"""Turns the seven layers into messages."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.core.files import is_on_another_drive
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer
from workbench.core.messages import Message, Role, Span, Text, joined
from workbench.core.phrases import sentences
from workbench.core.suggest import did_you_mean, nearest
from workbench.core.tools import ToolSpec
from workbench.project.blocks import Block, Engine, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.checks import split_function
from workbench.project.schema import Project
from workbench.rendering.conversation import Conversation
from workbench.rendering.desk_text import desk_value, layer_text
from workbench.rendering.examples import rows_to_send
from workbench.rendering.history import history_messages
from workbench.rendering.images import read_image
from workbench.rendering.outcome import Fault, Outcome, Use
from workbench.rendering.problems import Fix, Problem, block_label
from workbench.rendering.prompt import RenderedPrompt, added, join_spans
from workbench.rendering.scene import NO_SCENE, Scene
from workbench.rendering.templates import Templates, rename_variable
from workbench.rendering.turns import NO_MORE_TOOLS, react_words, step_messages, turn_messages
from workbench.rendering.values import gather_values

DESK = "desk"
NO_DESK = desk_value(NO_SCENE)
# Each block has its limits, but there may be thousands of blocks.
_LARGEST_PROMPT = 64_000_000  # characters, and bytes of pictures
_MOST_SECONDS = 30


def render(
    project: Project,
    folder: Path,
    templates: Templates,
    given: Mapping[str, Any] | None = None,
    scene: Scene = NO_SCENE,
) -> RenderedPrompt:
    """Never raises for a fault in the prompt: it renders what it can and lists the problems."""
    rendering = _Rendering(project, folder, templates, given or {}, scene)
    for layer in LAYERS:
        for block in project.blocks(layer):
            if block.enabled:
                rendering.add(layer, block)
        if scene is not NO_SCENE:
            rendering.add_scene(layer)
    return rendering.result()


class _Rendering:
    def __init__(
        self, project: Project, folder: Path, templates: Templates, given: Mapping[str, Any], scene: Scene
    ) -> None:
        self._project, self._folder, self._templates, self._scene = project, folder, templates, scene
        self._values = gather_values(project, folder, given)
        self._has_own_desk = DESK in self._values.known and not scene.original
        if not self._has_own_desk:
            self._values.known[DESK] = desk_value(scene) if scene.original else NO_DESK
        self._conversation = Conversation()
        self._size, self._started, self._is_stopped = 0, time.monotonic(), False
        self._prefix: list[list[Span]] = []
        self._problems: list[Problem] = []
        self._notes = [*self._values.notes, *scene.notes]
        self._variables: dict[str, Use] = {}
        self._examples: dict[str, tuple[int, ...]] = {}
        self._files = [name for source in project.sources.values() if (name := source.file or source.prompt)]
        self._words = react_words(project.agent) if project.tools else None

    def add(self, layer: Layer, block: Block) -> None:
        if self._is_stopped:
            return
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
        if cause := self._passed_limit():
            self._is_stopped = True
            self._report(layer, block, Problem(cause))

    def _passed_limit(self) -> str | None:
        if self._size > _LARGEST_PROMPT:
            cause = tr("Here the prompt passes the limit of {most:,} characters and bytes of pictures.")
            return cause.format(most=_LARGEST_PROMPT)
        if time.monotonic() - self._started > _MOST_SECONDS:
            return tr("Here rendering passes the limit of {n} seconds.", n=_MOST_SECONDS)
        return None

    def add_scene(self, layer: Layer) -> None:
        """What the desk or the conversation puts at the end of the layer."""
        scene, origin = self._scene, Span("", layer, "", "value")
        if layer == "instruction" and not scene.original:
            self._conversation.add_whole(turn_messages(scene.rounds, self._words))
        elif layer == "purpose" and scene.purpose and not self._reads_input():
            self._add_text(layer, [origin._replace(text=scene.purpose)])
        elif scene.original and all(
            isinstance(each, TextBlock) and not each.text.strip() for each in self._project.blocks(layer)
        ):
            heading, text = layer_text(layer, scene)
            self._add_text(layer, [added(heading, origin), origin._replace(text=text, variable=DESK)] if text else [])

    def result(self) -> RenderedPrompt:
        self._note_unknown_locale()
        scene, words, tools = self._scene, self._words, self._tools()
        opening = [words.filled(words.instruction, tools) if words else "", "" if scene.original else scene.remembered]
        for text in filter(str.strip, opening):
            self._conversation.add_to_opening(Span(text, "instruction", "", "added"))
        self._add_steps(tools)
        for name in self._values.pending.keys() & self._variables.keys():
            self._notes.append(
                tr(
                    "{prompt} is asked first, and its answer fills “{name}”.",
                    prompt=self._values.pending[name],
                    name=name,
                )
            )
        return RenderedPrompt(
            messages=tuple(self._conversation.messages),
            prefix=tuple(join_spans(self._prefix)),
            problems=tuple(self._problems),
            notes=tuple(dict.fromkeys(self._notes)),
            variables={name: use for name, use in self._variables.items() if name != DESK or self._has_own_desk},
            files=tuple(name for name in dict.fromkeys(self._files) if not is_on_another_drive(self._folder, name)),
            tools=() if words else tools,
            may_call=not scene.is_last,
            stops=(words.observation,) if words else (),
            examples=self._examples,
        )

    def _tools(self) -> tuple[ToolSpec, ...]:
        tools = self._project.tools
        if not tools or self._scene.tools is not None:
            return tuple(self._scene.tools or ())
        from workbench.project.tool_specs import tool_specs

        self._files += [split_function(tool.python)[0] for tool in tools if tool.python]
        if any(tool.mcp and (not tool.called or tool.parameters is None) for tool in tools):
            known = tr("An MCP server's tools are added when the prompt runs.")
            self._notes.append(
                known if self._project.agent else tr("An MCP server is not asked while the loop is off.")
            )
        try:
            return tuple(tool_specs(tools, self._folder))
        except InputError as error:
            self._problems.append(Problem(error.message))
            return ()

    def _add_steps(self, tools: tuple[ToolSpec, ...]) -> None:
        origin, words = Span("", "intermediate", "", "value"), self._words
        self._conversation.add_whole(step_messages(self._scene.steps, words, origin))
        if self._scene.is_last and (text := words.filled(words.last, tools) if words else NO_MORE_TOOLS).strip():
            self._conversation.add_last(added(text, origin))

    def _reads_input(self) -> bool:
        later = (block for layer in LAYERS[LAYERS.index("purpose") + 1 :] for block in self._project.blocks(layer))
        is_passed_on = any(source.prompt and name in self._variables for name, source in self._project.sources.items())
        return (
            is_passed_on
            or "input" in self._variables
            or any(
                "input" in self._outcome(each)["variables"]
                for each in later
                if isinstance(each, TextBlock) and each.enabled
            )
        )

    def _outcome(self, block: TextBlock) -> Outcome:
        return self._templates.render(
            block.engine, block.text_for(self._project.locale), self._values.known, self._folder
        )

    def _query(self) -> str:
        """What examples are chosen for: the purpose's text, or else the input."""
        blocks = (each for each in self._project.blocks("purpose") if isinstance(each, TextBlock) and each.enabled)
        texts = ("".join(piece.text or "" for piece in self._outcome(block)["pieces"] or ()) for block in blocks)
        return "\n\n".join(texts) or str(self._values.known.get("input", ""))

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
        rows = self._examples[block.key] = tuple(rows_to_send(block, self._query, self._scene, self._notes))
        texts = []
        for row, example in ((row + 1, block.examples[row]) for row in rows):
            question, answer = (Span(text, layer, block.key, line=row) for text in (example.input, example.output))
            if block.written_as == "text":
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
            messages = history_messages(self._values.known.get(name, []), block, origin)
            self._size += sum(
                len(each.text) + sum(len(call.arguments) for call in each.tool_calls) for each in messages
            )
            self._conversation.add_whole(messages)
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
            image = read_image(self._folder, Span(name, layer, block.key))
            self._size += len(image.data)
            self._conversation.add_part("user", image)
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
                message = sentences(tr("“{name}” has no value.", name=name), cause)
                self._report(layer, block, Problem(message, line=line, variable=name))
        key = block.key
        self._size += sum(len(piece.text or "") for piece in outcome["pieces"] or ())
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
        label = block_label(block, keys.index(block.key), len(keys))
        self._problems.append(replace(problem, layer=layer, block=block.key, block_label=label))
