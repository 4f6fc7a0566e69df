"""Validates against a JSON Schema that must be complete in itself."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json
from workbench.evaluation.checks.comparing import answer_json
from workbench.evaluation.checks.findings import Finding, clipped, quoted, shown
from workbench.evaluation.checks.marks import CheckError

if TYPE_CHECKING:
    from jsonschema.exceptions import SchemaError, ValidationError
    from jsonschema.protocols import Validator
    from referencing import Resource

_LONGEST_CAUSE = 200


def try_schema(source: str) -> None:
    _validator(source)


def matches_schema(text: str, source: str) -> Finding:
    from jsonschema.exceptions import best_match

    if error := best_match(_validator(source).iter_errors(answer_json(text))):
        return Finding(False, _explain(error))
    return Finding(True, tr("must not match the schema"))


@lru_cache(maxsize=16)
def _validator(source: str) -> "Validator":
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012, specification_with

    try:
        schema = parse_json(source)
    except InputError as error:
        raise CheckError(error.message) from None
    if not isinstance(schema, dict):
        raise CheckError(tr("it must be a JSON object"))
    dialect = str(schema.get("$schema"))
    kind = validator_for({"$schema": dialect}, default=Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise CheckError(_explain(error)) from None
    registry: Registry[Any] = Registry()  # unlike the default one, it retrieves nothing
    root = specification_with(dialect, default=DRAFT202012).create_resource(schema)
    _follow_references(root, registry.resolver_with_root(root))
    return kind(schema, registry=registry)


def _follow_references(resource: "Resource[Any]", resolver: Any) -> None:
    """Validation would find a broken one only for an answer that reaches it."""
    from referencing.exceptions import Unresolvable

    reference = resource.contents.get("$ref") if isinstance(resource.contents, dict) else None
    if isinstance(reference, str):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            message = tr("{name} is not in the schema itself, and nothing else is read", name=quoted(reference))
            raise CheckError(message) from None
    for part in resource.subresources():
        _follow_references(part, resolver.in_subresource(part))


def _explain(error: "ValidationError | SchemaError") -> str:
    # The message starts with the whole value as Python writes it, which could crowd out the cause.
    value = repr(error.instance)
    cause = shown(error.instance) + error.message[len(value) :] if error.message.startswith(value) else error.message
    return f"{clipped(error.json_path)}: {clipped(cause, _LONGEST_CAUSE)}"
