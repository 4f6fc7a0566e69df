"""Which names anything in a project may read. In doubt, a name counts as read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from workbench.agent.links import involved
from workbench.core.errors import InputError
from workbench.project.blocks import Engine, HistoryBlock, ImageBlock, TextBlock
from workbench.project.checks import templates_of
from workbench.project.includes import included_names
from workbench.project.schema import MAIN_VARIANT, Project
from workbench.project.variants import apply_variant
from workbench.tuning.lint.syntax import words_in_fragments, words_in_tags


@dataclass(frozen=True, slots=True)
class Usage:
    by_prompts: set[str]  # in any variant, locale, switched-off block or chained prompt
    by_checks: set[str]
    is_complete: bool  # not if a Python check gets all the values, or a chained prompt cannot be read


def usage_of(stored: Project, folder: Path) -> Usage:
    """Blocks."""
    is_complete = not any(check.type == "python" for check in stored.checks)
    by_prompts = set[str]()
    for name in (MAIN_VARIANT, *stored.variants):
        by_prompts |= _read_by_blocks(apply_variant(stored, name), folder)
    try:
        for linked, place in islice(involved(stored, folder), 1, None):
            by_prompts |= _read_by_blocks(linked, place)
    except InputError:
        is_complete = False
    by_checks = _read_by((("jinja2", source) for check in stored.checks for source in templates_of(check)), folder)
    return Usage(by_prompts, by_checks, is_complete)


def _read_by_blocks(project: Project, folder: Path) -> set[str]:
    histories = {block.history.strip() for _, block in project.all_blocks() if isinstance(block, HistoryBlock)}
    return histories | _read_by(_templates(project), folder)


def _templates(project: Project) -> Iterator[tuple[Engine, str]]:
    for _, block in project.all_blocks():
        if isinstance(block, TextBlock):
            yield from ((block.engine, text) for text in (block.text, *block.translations.values()))
        elif isinstance(block, ImageBlock):
            yield "jinja2", block.image


def _read_by(templates: Iterable[tuple[Engine, str]], folder: Path) -> set[str]:
    words, fragments = set[str](), list[str]()
    for engine, source in templates:
        words |= words_in_tags(engine, source)
        fragments += included_names(source) if engine == "jinja2" else []
    return words | words_in_fragments(folder, fragments)
