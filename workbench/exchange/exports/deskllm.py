"""One flat object: the model's name, the parameters, and the seven layers under their long names."""

from typing import Any

from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.layers import LONG_NAMES
from workbench.core.params import Params
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.logic import parsed
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.result import Export
from workbench.project.blocks import Block, ImageBlock, TextBlock
from workbench.project.encode import encode
from workbench.project.includes import with_included_from
from workbench.project.tool_specs import tool_specs
from workbench.project.tools import Tool
from workbench.rendering.problems import Problem


def write(outline: Outline) -> Export:
    project, entry, files = outline.project, outline.order.entry, _Files(outline)
    params = project.params.overridden_by(entry.params).given()
    flat: dict[str, Any] = {"name": outline.model}
    flat |= {name: value for name, value in params.items() if value is not None}
    flat |= {long: [files.block(block) for block in project.blocks(layer)] for long, layer in LONG_NAMES.items()}
    own = {
        "model": encode(entry.model_copy(update={"variant": None, "params": Params()})),
        "variables": {each.name: each.sample for each in outline.variables if each.sample is not None},
        "tools": [written for tool in project.tools for written in _tool(tool, outline)],
        "agent": encode(project.agent),
        "output_schema": project.output_schema,
    }
    flat |= {name: value for name, value in own.items() if value or (name == "agent" and project.agent)}
    outline.keeps_run_time_settings = True
    return Export(format_json(flat) + "\n", files.beside)


def _tool(tool: Tool, outline: Outline) -> list[Any]:
    """Code stays in the project, as its files and its consent do."""
    if not (tool.python or (tool.mcp and tool.mcp.command)):
        return [encode(tool)]
    specs = tool_specs((tool,), outline.order.folder)
    if specs:
        outline.drop(tr("Of {names}, only the definition is carried.", names=quoted_names(spec.name for spec in specs)))
    return [{"name": spec.name, "description": spec.description, "parameters": spec.parameters} for spec in specs]


class _Files:
    """Pictures and fragments are copied into a folder of the export's own."""

    def __init__(self, outline: Outline) -> None:
        self._outline, self._folder = outline, outline.files_folder
        self.beside: dict[str, bytes] = {}

    def block(self, block: Block) -> Any:
        if isinstance(block, TextBlock):
            text = block.text_for(self._outline.project.locale)
            block = block.model_copy(update={"text": self._text(block, text), "translations": {}})
        elif isinstance(block, ImageBlock) and block.image.strip():
            self._picture(block)
            block = block.model_copy(update={"image": f"{self._folder}/{block.image.strip()}"})
        return encode(block)

    def _text(self, block: TextBlock, text: str) -> str:
        if block.engine != "jinja2" or not block.enabled:
            return text
        for name, fragment in parsed("jinja2", text, self._outline.order.folder, Problem("")).fragments.items():
            self.beside[self._outline.copy_name(name)] = with_included_from(self._folder, fragment).encode()
        return with_included_from(self._folder, text)

    def _picture(self, block: ImageBlock) -> None:
        outline = self._outline
        images = (image for message in outline.today.prompt.messages for image in message.images)
        name = next((each.source.text for each in images if each.source.block == block.key), block.image.strip())
        try:
            self.beside[self._outline.copy_name(name)] = read_bytes(path_inside(outline.order.folder, name))
        except FileError:
            name = ""
        if name != block.image.strip():
            outline.drop(tr("Put the pictures that the prompt may name into {folder}.", folder=self._folder))
