"""The DeskLLM convention: one flat object with the model, the parameters and the seven layers."""

import re
from typing import Any

from workbench.core.errors import FileError
from workbench.core.i18n import tr
from workbench.core.layers import LONG_NAMES
from workbench.exchange.imports.assembly import valid_project
from workbench.exchange.imports.documents import as_string
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.models import add_model
from workbench.exchange.imports.parameters import take_known
from workbench.project.blocks import ImageBlock
from workbench.project.named_files import named_files
from workbench.project.schema import FORMAT, Project

_AS_THEY_ARE = ("variables", "sources", "locale", "tools", "agent", "output_schema")
_FIELD = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def read_deskllm(document: Any, draft: Draft) -> None:
    fields = dict(document)
    name, model = as_string(fields.pop("name", None), "name"), fields.pop("model", None)
    if model:
        draft.native["models"] = [model]
    else:
        add_model(draft, name)
    draft.native["layers"] = {LONG_NAMES[layer]: fields.pop(layer) or [] for layer in LONG_NAMES if layer in fields}
    draft.native |= {field: value for field in _AS_THEY_ARE if (value := fields.pop(field, None)) is not None}
    draft.drop_fields(take_known(draft, fields, draft.params))
    _take_files(draft, valid_project({"format": FORMAT} | draft.native))


def _take_files(draft: Draft, project: Project) -> None:
    if draft.folder is None:
        if any(isinstance(block, ImageBlock) for _, block in project.all_blocks()):
            draft.drop(tr("Pasted text brings no pictures. Put those that it names beside the project."))
        return
    for written in sorted(named_files(project, draft.folder)):
        name = _FIELD.sub(lambda found: str(project.variables.get(found[1]) or ""), written).strip()
        try:
            draft.files |= {name: draft.companion_bytes(name)} if name and "{" not in name else {}
        except FileError as error:
            draft.drop(tr("A file that it names is left out: {cause}", cause=error.message))
