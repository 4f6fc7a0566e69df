"""The templates of the `llm` command."""

import re
from typing import Any

from workbench.core.errors import FileError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_list, as_object, as_objects, as_string
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.models import add_model
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import Piece, Tag, Template, printing, statement
from workbench.exchange.imports.tools import take_schema, take_tools
from workbench.exchange.imports.turns import said

FIELDS = {
    *("name", "system", "prompt", "model", "options", "defaults", "schema_object", "extract", "extract_last"),
    *("fragments", "system_fragments", "attachments", "attachment_types", "tools", "functions"),
}
_FIELD = re.compile(r"\$(?:(\$)|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", re.ASCII)


def read_llm(document: Any, draft: Draft) -> None:
    fields = {"prompt": document} if isinstance(document, str) else dict(document)
    draft.take_title(fields)
    add_model(draft, as_string(fields.pop("model", None), "model"))
    draft.params = read_parameters(draft, as_object(fields.pop("options", None), "options"), "options")
    draft.variables = as_object(fields.pop("defaults", None), "defaults")
    if schema := fields.pop("schema_object", None):
        take_schema(draft, schema)
    take_tools(draft, fields.pop("tools", None))
    if fields.pop("functions", None):
        draft.drop(tr("“functions” is code, which is neither run nor copied. Add it as a Python tool."))
    system, prompt = (_template(draft, as_string(fields.pop(name, None), name)) for name in ("system", "prompt"))
    if not any(isinstance(piece, Tag) and piece.body == "input" for piece in (*system.pieces, *prompt.pieces)):
        draft.variables.setdefault("input", "")  # the command adds what the user types
        typed_in: list[Piece] = [statement("if input"), "\n", printing("input"), statement("endif")]
        prompt = Template.of(*prompt.pieces, *typed_in) if prompt.pieces else Template.of(printing("input"))
    before: list[Piece] = [f"{text}\n" for text in _fragments(draft, fields, "fragments")]
    typed = as_objects(fields.pop("attachment_types", None), "attachment_types")
    addresses = [*as_list(fields.pop("attachments", None), "attachments"), *(each.get("value") for each in typed)]
    pictures = [each for address in addresses for each in picture_at(draft, Template.of(str(address)))]
    draft.turns = [
        said("system", *map(Template.of, _fragments(draft, fields, "system_fragments")), system),
        said("user", Template.of(*before, *prompt.pieces), *pictures),
    ]
    draft.drop_fields(fields)


def _fragments(draft: Draft, fields: dict[str, Any], name: str) -> list[str]:
    texts = []
    for fragment in as_list(fields.pop(name, None), name):
        try:
            texts.append(draft.companion_text(str(fragment)))
        except FileError:
            place = re.sub(r"//[^/]*@|\?.*", "", str(fragment))
            draft.drop(tr("The fragment “{name}” is left out, as it is not a file beside the template.", name=place))
    return texts


def _template(draft: Draft, text: str) -> Template:
    pieces: list[Piece] = []
    at = 0
    for found in _FIELD.finditer(text):
        pieces += [text[at : found.start()], found[1] or printing(draft.variable(found[2] or found[3]))]
        at = found.end()
    return Template.of(*pieces, text[at:])
