"""Checks a call's arguments against its tool's schema. As a program, it is the process that does so."""

import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from workbench.scripts.pool import ChildEndedError, Pool, serve
from workbench.scripts.processes import Stopper

_TIME_LIMIT_SECONDS = 5
_MAY_RUN_AWAY = re.compile(r'"(pattern|patternProperties|\$ref|\$dynamicRef|\$recursiveRef)":')
_MOST_FAULTS = 5
_LONGEST_FAULT = 300


class ArgumentChecker:
    def __init__(self) -> None:
        self._pool = Pool("workbench.agent.tools.arguments")

    def objection(self, schema: Mapping[str, Any], arguments: dict[str, Any], stopper: Stopper) -> str | None:
        """Blocks. The words are for the model."""
        job = [dict(schema), arguments]
        if not _MAY_RUN_AWAY.search(json.dumps(job[0])):
            return _objection(*job)
        try:
            found: str | None = self._pool.run(job, _TIME_LIMIT_SECONDS, stopper=stopper)
        except ChildEndedError:
            return f"The arguments could not be checked against the tool's schema in {_TIME_LIMIT_SECONDS} seconds."
        return found

    def close(self) -> None:
        self._pool.close()


def schema_fault(schema: Mapping[str, Any]) -> str | None:
    """Why it is no JSON Schema, in the words of the library."""
    from jsonschema import SchemaError

    try:
        _validator_kind(schema).check_schema(dict(schema))
    except SchemaError as error:
        return _explain(error)
    return None


def _objection(schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if fault := schema_fault(schema):
        return f"The tool cannot be used, as its schema is not valid: {fault}."
    validator = _validator_kind(schema)(schema, registry=Registry())  # unlike the default one, it retrieves nothing
    try:
        faults = [_explain(error) for error in islice(validator.iter_errors(arguments), _MOST_FAULTS)]
    except Unresolvable as error:
        return f"The tool cannot be used, as its schema refers to {error.ref}, which is not in the schema itself."
    except RecursionError:
        return "The tool cannot be used, as its schema refers to itself without end."
    return f"The arguments do not fit: {'; '.join(faults)}." if faults else None


def _validator_kind(schema: Mapping[str, Any]) -> Any:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for

    return validator_for({"$schema": str(schema.get("$schema"))}, default=Draft202012Validator)


def _explain(error: Any) -> str:
    cause = error.message
    if len(cause) > _LONGEST_FAULT:  # it starts with the whole value, and ends with the rule
        cause = f"{cause[: _LONGEST_FAULT // 3]}…{cause[-_LONGEST_FAULT // 2 :]}"
    return f"{error.json_path.removeprefix('$.')}: {cause}" if error.absolute_path else str(cause)


if __name__ == "__main__":
    serve(lambda job: _objection(*job))
