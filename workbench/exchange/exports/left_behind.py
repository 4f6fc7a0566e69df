"""What no format can carry, because it takes the workbench at run time."""

from collections.abc import Iterator

from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.exchange.exports.outline import Outline
from workbench.project.blocks import ExamplesBlock


def left_behind(outline: Outline, leaves_cases: bool) -> Iterator[str]:
    pointer = tr("For that, use the Python API (workbench.load).")
    yield from (sentences(note, pointer) for note in _at_run_time(outline))
    project = outline.project
    if not (project.agent or outline.keeps_run_time_settings) and any(tool.source for tool in project.tools):
        yield tr("The tools' results, such as mocks, stay in the project.")
    if project.session.desk.original or any(case.desk for case in outline.cases.cases):
        yield tr("No desk is kept, and no answer is applied to a file. For that, use “workbench desk”.")
    if leaves_cases and (outline.cases.cases or project.checks):
        yield tr("The cases and checks stay in the project.")


def _at_run_time(outline: Outline) -> Iterator[str]:
    project = outline.project
    blocks = (block for _, block in project.all_blocks() if isinstance(block, ExamplesBlock) and block.enabled)
    selects = any(block.select and block.select.by != "order" for block in blocks)
    if outline.keeps_run_time_settings:
        if selects or (project.tools and project.agent):
            yield tr(
                "The settings of the tool loop and of example selection are carried, but only the workbench runs them."
            )
    elif selects and not outline.chooses_examples:
        yield tr("Example selection does not run: the export has examples that were chosen once, by shared words.")
    if project.tools and project.agent and not outline.keeps_run_time_settings:
        yield tr("The tool loop is not run: the export is its first call, without the tools' results.")
    if any(tool.mcp and (not tool.called or tool.parameters is None) for tool in project.tools):
        yield tr("MCP servers are not asked for their tools.")
    if project.memory.kind != "buffer":
        yield tr("Memory is not kept: a history is sent whole.")
    for name in (each.name for each in outline.variables):
        if prompt := outline.pending.get(name):
            yield tr("{prompt} is not asked, so its answer must be given as “{name}”.", prompt=prompt, name=name)
