"""The JSON Schema of the project file. `python -m workbench.project.json_schema` prints it."""

import sys
from typing import Any

from workbench.core.jsontext import format_json
from workbench.core.layers import LAYERS, LONG_NAMES
from workbench.project.schema import FORMAT, Project


def project_schema() -> dict[str, Any]:
    schema = Project.model_json_schema()
    for holder in (schema, schema["$defs"]["Variant"]):
        holder["properties"]["layers"]["propertyNames"] = {"enum": [*LAYERS, *LONG_NAMES]}
    title = f"Prompt Workbench project, format {FORMAT}"
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": title}


if __name__ == "__main__":
    sys.stdout.buffer.write(format_json(project_schema()).encode() + b"\n")
