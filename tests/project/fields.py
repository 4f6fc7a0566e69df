"""The fields of the project file, as its JSON Schema has them."""

from workbench.project.json_schema import project_schema

_RULES = ("minimum", "exclusiveMinimum", "maximum", "minLength", "minItems", "pattern")


def schema_fields():
    """By `Part.field`: whether it is required, its default, its choices and its bounds."""
    schema = project_schema()
    return {
        f"{part}.{name}": _rules(field) | _when_left_out(field, name in each.get("required", ()))
        for part, each in {"Project": schema, **schema["$defs"]}.items()
        for name, field in each["properties"].items()
    }


def _when_left_out(field, is_required):
    if is_required:
        return {"required": True}
    return {"default": field["default"]} if isinstance(field.get("default"), str | int | float) else {}


def _rules(field):
    rules = {name: field[name] for name in (*_RULES, "enum") if name in field}
    for inner in (*field.get("anyOf", ()), *filter(None, [field.get("propertyNames")])):
        rules |= _rules(inner)
    return rules
