"""One variant of a project, as the rules see it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.calls.prepare import Call
from workbench.core.messages import Span
from workbench.project import edits
from workbench.project.blocks import Block, ExamplesBlock, TextBlock
from workbench.project.overrides import with_variant_as
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.problems import block_label
from workbench.rendering.prompt import RenderedPrompt
from workbench.tuning.lint.case_facts import CaseFacts
from workbench.tuning.lint.findings import Fix, Location
from workbench.tuning.lint.syntax import find_on_line
from workbench.tuning.lint.usage import Usage


@dataclass(frozen=True)
class Subject:
    project: Project  # with the variant applied
    variant: str
    folder: Path
    values: Mapping[str, Any]
    prompt: RenderedPrompt
    cases: CaseFacts
    usage: Usage
    columns: Sequence[ModelEntry]
    # What a column would send with these values on top. None if that cannot be known on this machine.
    call: Callable[[ModelEntry, Mapping[str, Any]], Call | None]

    @cached_property
    def names(self) -> list[str]:
        """The variables that the project or its cases set."""
        return list(
            dict.fromkeys([*self.project.variables, *self.project.sources, *self.values, *self.cases.set.names])
        )

    @cached_property
    def stops(self) -> list[str]:
        params = (self.project.params.overridden_by(entry.params) for entry in self.columns)
        return list(dict.fromkeys(stop for each in params for stop in each.stop or ()))

    def texts(self) -> Iterator[tuple[TextBlock, str]]:
        for _, block in self.project.all_blocks():
            if isinstance(block, TextBlock) and block.enabled:
                yield block, block.text_for(self.project.locale)

    def example_blocks(self) -> Iterator[ExamplesBlock]:
        return (block for _, block in self.project.all_blocks() if isinstance(block, ExamplesBlock) and block.enabled)

    def source_of(self, key: str | None) -> str | None:
        return next((text for block, text in self.texts() if block.key == key), None)

    def locate(self, key: str | None, **within: Any) -> Location:
        found = self.project.find(key or "")
        if found is None:
            return Location()
        layer, block = found
        keys = [each.key for each in self.project.blocks(layer)]
        index = keys.index(block.key)
        return Location(layer, key, index, block_label(block, index, len(keys)), **within)

    def locate_characters(self, key: str, start: int, end: int) -> Location:
        return self.locate(key, line=(self.source_of(key) or "").count("\n", 0, start) + 1, characters=(start, end))

    def locate_span(self, span: Span, sought: str, offset: int = 0) -> Location:
        """Where `sought` is written, which gave the character at `offset` of the span."""
        line, source = span.line + span.text.count("\n", 0, offset), self.source_of(span.block)
        if source is None:
            return self.locate(span.block)
        characters = find_on_line(source, line, sought)
        return self.locate(span.block, line=line if characters else span.line, characters=characters)

    def fix(self, label: str, change: Callable[[Project], Project], *, automatic: bool = False) -> Fix:
        """`change` edits the project as the variant shows it."""
        variant = self.variant

        def apply(stored: Project) -> Project:
            shown = apply_variant(stored, variant)
            changed = change(shown)
            return stored if changed is shown else with_variant_as(stored, variant, changed)

        return Fix(label, apply, automatic)

    def block_fix(self, label: str, key: str, change: Callable[[Block], Block], *, automatic: bool = False) -> Fix:
        def in_project(project: Project) -> Project:
            found = project.find(key)
            if found is None or (changed := change(found[1])) is found[1]:
                return project
            return edits.replace_block(project, changed)

        return self.fix(label, in_project, automatic=automatic)

    def text_fix(self, label: str, key: str, change: Callable[[str], str], *, automatic: bool = False) -> Fix:
        """`change` gets the block's text as it is by then, in the locale that was linted."""
        locale = self.project.locale

        def in_block(block: Block) -> Block:
            if not isinstance(block, TextBlock) or (text := change(block.text_for(locale))) == block.text_for(locale):
                return block
            return block.with_text(text, locale)

        return self.block_fix(label, key, in_block, automatic=automatic)

    def replacement(self, label: str, key: str, new: str) -> Fix:
        """It leaves alone a text that was edited since, as it would take that edit back."""
        old = self.source_of(key)
        return self.text_fix(label, key, lambda text: new if text == old else text)
