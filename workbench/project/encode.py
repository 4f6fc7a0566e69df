"""A project as the JSON that is saved: stable order, no defaults, one line of text to a line of the file."""

from typing import Any

from pydantic import BaseModel

from workbench.core.jsontext import format_json
from workbench.core.layers import LAYERS, Layer
from workbench.core.params import Params
from workbench.project.blocks import Block, Example, TextBlock
from workbench.project.cases import CaseFile
from workbench.project.desk import Desk
from workbench.project.schema import ModelEntry, Project, Variant


def encode(value: Any) -> Any:
    if isinstance(value, Params):
        return value.given()
    if isinstance(value, BaseModel):
        return _encode_model(value)
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    return value


def is_same(one: Any, other: Any) -> bool:
    """As they would be saved and sent. To `==`, 1 is true, and the order of a schema's properties is nothing."""
    return one is other or format_json(encode(one), None) == format_json(encode(other), None)


def _encode_model(model: BaseModel) -> Any:
    data: dict[str, Any] = {}
    for name, field in type(model).model_fields.items():
        value = _encode_field(model, name)
        if type(value) is int and field.annotation in (float, float | None):
            value = float(value)  # as it is read back, or the next save would change its line
        if field.is_required() or value != encode(field.default):
            data[field.alias or name] = value
    data.update(model.model_extra or {})
    if isinstance(model, Project) and "session" in data:
        data["session"] = data.pop("session")  # last, also after unknown fields
    if isinstance(model, ModelEntry) and data.keys() == {"model"}:
        return model.model
    if isinstance(model, CaseFile) and data.keys() == {"file"}:
        return model.file
    return data


def _encode_field(model: BaseModel, name: str) -> Any:
    value = getattr(model, name)
    match model, name:
        case (TextBlock(), "text") | (Example(), "input" | "output"):
            return _lines(value)
        case TextBlock(), "translations":
            return {locale: _lines(text) for locale, text in value.items()}
        case Project() | Variant(), "layers":
            return _layers(value)
        case (Project(), "sources" | "variants") | (Desk(), "origins"):
            return {key: encode(member) for key, member in value.items()}
    return encode(value)


def _lines(text: str) -> str | list[str]:
    return text.split("\n") if "\n" in text else text


def _layers(layers: dict[Layer, tuple[Block, ...]]) -> dict[str, Any]:
    encoded = {layer: encode(layers[layer]) for layer in LAYERS if layer in layers}
    return {
        layer: blocks[0]["text"] if len(blocks) == 1 and blocks[0].keys() == {"text"} else blocks
        for layer, blocks in encoded.items()
    }
