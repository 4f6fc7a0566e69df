"""A tool while it is edited. Only the fields that the user touches are read back from the form."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pydantic import ValidationError

from workbench.agent.tools.arguments import schema_fault
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, as_text, format_json, parse_json, parse_number
from workbench.project.encode import encode
from workbench.project.server_command import server_title
from workbench.project.tools import SOURCES, McpServer, Tool
from workbench.project.validation import findings
from workbench.ui.tools.conditions import condition_text, read_condition
from workbench.ui.tools.kinds import builtin_words, kind_words
from workbench.ui.tools.schema_rows import Parameter, rows_of, schema_of


class TableRow(NamedTuple):
    when: str
    result: str
    stored: dict[str, Any]  # as the file has it, for what is not edited


class Draft:
    def __init__(self, tool: Tool | None = None, kind: str = "") -> None:
        self.original = tool
        self.stored: dict[str, Any] = encode(tool) if tool else {}
        self.kind = (tool.builtin or tool.source or "") if tool else kind
        # As typed, and also for the kinds that it had before, so that changing back loses nothing.
        self.typed: dict[str, Any] = {}

    @property
    def called(self) -> str:
        own = self.text("python").partition(":")[2].strip() if self.kind == "python" else ""
        return self.text("name").strip() or (self.kind if self.kind in builtin_words() else own)

    @property
    def title(self) -> str:
        name, kind = self.text("server") if self.is_whole_server else self.called, kind_words()[self.kind].title
        return f"{name}  ·  {kind}" if name and self.kind else name or kind

    @property
    def is_whole_server(self) -> bool:
        return self.kind == "mcp" and not self.text("name").strip()

    @property
    def takes_parameters(self) -> bool:
        return not (self.is_whole_server or self.kind in builtin_words())

    @property
    def takes_time(self) -> bool:
        return self.kind in ("mock", "python", "mcp", "calculator", "terminal")

    @property
    def properties(self) -> dict[str, Any]:
        """The schema of each parameter; none while they are not valid."""
        try:
            found = (self.parameters() or {}).get("properties")
        except InputError:
            return {}
        return found if isinstance(found, dict) else {}

    def table_rows(self) -> list[TableRow]:
        properties, rows = self.properties, self.stored.get("table", ())
        stored = [
            TableRow(condition_text(row.get("when", {}), properties), as_text(row["result"]), row) for row in rows
        ]
        return list(self.typed.get("table", stored))

    def add_parameters(self, names: Sequence[str]) -> None:
        """Required texts. Raises `InputError`."""
        schema: dict[str, Any] = {"type": "object"} | (self.parameters() or {})
        schema["properties"] = self.properties | {name: {"type": "string"} for name in names}
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        schema["required"] = [*required, *(name for name in names if name not in required)]
        self.typed["parameters"] = rows_of(schema) or format_json(schema)

    def text(self, field: str) -> str:
        if field in self.typed:
            return str(self.typed[field])
        if field == "server":
            return server_title(self.original.mcp) if self.original and self.original.mcp else ""
        value = getattr(self.original, field, None)
        return f"{value:g}" if isinstance(value, float) else value or ""

    def tool(self) -> Tool:
        """Raises `InputError`."""
        if self.original and not self.typed:
            return self.original
        fields = {name: value for name, value in self.stored.items() if name not in SOURCES} | self._source()
        fields |= {"name": self.text("name").strip(), "description": self.text("description")}
        if "timeout" in self.typed and self.takes_time:
            with _about(tr("Time-out")):
                fields["timeout"] = parse_number(self.typed["timeout"]) if self.typed["timeout"].strip() else None
        if self.kind in builtin_words():
            fields["parameters"] = None
        elif "parameters" in self.typed and self.takes_parameters:
            with _about(tr("Parameters")):
                fields["parameters"] = self.parameters()
                if fields["parameters"] and (fault := schema_fault(fields["parameters"])):
                    raise InputError(tr("This is no JSON Schema: {cause}.", cause=fault))
        with _about(""):
            return Tool.model_validate(fields)

    def parameters(self) -> dict[str, Any] | None:
        """Raises `InputError`."""
        typed: str | list[Parameter] | None = self.typed.get("parameters")
        if typed is None:
            return self.stored.get("parameters")
        if isinstance(typed, list):
            return schema_of(typed)
        return _schema(typed) if typed.strip() else None

    def server(self) -> McpServer:
        """Raises `InputError`."""
        if "server" not in self.typed and self.original and self.original.mcp:
            return self.original.mcp
        if not (text := self.text("server").strip()):
            raise InputError(tr("Give the command that starts the server, or its address."))
        kept = {name: value for name, value in self.stored.get("mcp", {}).items() if name not in ("command", "url")}
        with _about(tr("Server")):
            is_address = "://" in text.split()[0]
            return McpServer.model_validate(kept | ({"url": text} if is_address else {"command": _words(text)}))

    def _source(self) -> dict[str, Any]:
        match self.kind:
            case "":
                return {}
            case "ask":
                return {"ask": True}
            case "mock":
                return {"mock": self.text("mock")}
            case "python" if not self.text("python").strip():
                raise InputError(tr("Name the function as FILE:FUNCTION, such as tools.py:add."))
            case "python":
                return {"python": self.text("python").strip()}
            case "mcp":
                return {"mcp": self.server()}
            case "table" if "table" in self.typed:
                rows = (_row(number, each, self.properties) for number, each in enumerate(self.typed["table"], 1))
                return {"table": [row for row in rows if row]}
            case "table":
                return {"table": self.stored.get("table", [])}
        return {"builtin": self.kind}


def _row(number: int, row: TableRow, properties: dict[str, Any]) -> dict[str, Any] | None:
    if not (row.when.strip() or row.result or row.stored):
        return None
    with _about(tr("Row {n}", n=number)):
        when = read_condition(row.when, properties)
    result: Any = row.result
    if not isinstance(row.stored.get("result", ""), str):  # data stays data for as long as it reads as such
        try:
            result = parse_json(row.result, deepest=VALUE_DEPTH)
        except InputError:
            result = row.result
    return row.stored | {"when": when, "result": result}


def _schema(text: str) -> dict[str, Any]:
    value, example = parse_json(text, deepest=VALUE_DEPTH), '{"type": "object", "properties": {…}}'
    if not isinstance(value, dict):
        raise InputError(tr("It must be a JSON object, such as {example}.", example=example))
    return value


def _words(command: str) -> list[str]:
    splitter = shlex.shlex(command, posix=True)
    splitter.whitespace_split, splitter.commenters, splitter.escape = True, "", ""  # Windows paths have backslashes
    try:
        return list(splitter)
    except ValueError:
        raise InputError(tr("A quotation mark is not closed.")) from None


@contextmanager
def _about(field: str) -> Iterator[None]:
    try:
        yield
    except (InputError, ValidationError) as error:
        if isinstance(error, ValidationError):
            place, cause = findings(error)[0]
            titles = {"timeout": tr("Time-out"), "parameters": tr("Parameters"), "url": tr("Address")}
            field = titles.get(str(place[0]), field) if place else field
        else:
            cause = error.message
        raise InputError(tr("{field}: {cause}", field=field, cause=cause) if field else cause) from None
