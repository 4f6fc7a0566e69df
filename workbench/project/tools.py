"""A project's tools, and the loop that runs them."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictInt, model_validator

from workbench.core.i18n import tr
from workbench.project.base import Lines, Node
from workbench.project.checks import split_function

Builtin = Literal["calculator", "read_file", "save_file", "terminal"]
SOURCES = ("mock", "table", "ask", "python", "mcp", "builtin")
MOST_STEPS = 200
USUAL_SECONDS = 30


class Row(Node):
    when: dict[str, Any] = Field({}, description="The arguments that it is for. Without any, it fits every call.")
    result: Any


class McpServer(Node):
    command: Annotated[tuple[str, ...], Field(min_length=1)] | None = Field(
        None, description="A program and its arguments."
    )
    url: Annotated[str, Field(pattern="^https?://")] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError(tr("An MCP server needs either “command” or “url”."))
        return self


def _tool_name(name: str) -> str:
    if name and not (len(name) <= 64 and name.isascii() and name.replace("_", "a").replace("-", "a").isalnum()):
        raise ValueError(tr("A tool's name has up to 64 letters, digits, _ and -, and “{name}” has not.", name=name))
    return name


def _object_schema(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("type", "object") != "object" or not isinstance(schema.get("properties", {}), dict):
        raise ValueError(tr('It must be the JSON Schema of an object: {"type": "object", "properties": {…}}.'))
    return schema


class Tool(Node):
    """What is not written is taken from its function, its server or the workbench."""

    name: Annotated[str, AfterValidator(_tool_name)] = ""
    description: Lines = ""
    parameters: Annotated[dict[str, Any], AfterValidator(_object_schema)] | None = None
    mock: Lines | None = Field(None, description="A template, rendered with the call's arguments.")
    table: tuple[Row, ...] | None = Field(None, description="The first row that fits gives the result.")
    ask: StrictBool = Field(False, description="The user gives the result.")
    python: str | None = Field(None, description="FILE:FUNCTION")
    mcp: McpServer | None = Field(None, description="Without a name, the entry stands for all of the server's tools.")
    builtin: Builtin | None = None
    timeout: Annotated[float, Field(gt=0, le=86_400, strict=True)] | None = Field(None, description="In seconds.")

    @property
    def source(self) -> str | None:
        return next((name for name in SOURCES if getattr(self, name) not in (None, False)), None)

    @property
    def called(self) -> str:
        """Its name for the model. It has none if it stands for a whole server."""
        return self.name or self.builtin or (split_function(self.python)[1] if self.python else "")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [name for name in SOURCES if getattr(self, name) not in (None, False)]
        if len(given) > 1:
            raise ValueError(
                tr("A tool has one source of results, not both “{one}” and “{other}”.", one=given[0], other=given[1])
            )
        if self.python is not None:
            split_function(self.python)
        if not (self.called or self.mcp):
            raise ValueError(tr("A tool needs a “name”."))
        if self.builtin and self.parameters is not None:
            raise ValueError(tr("A built-in tool has its own “parameters”."))
        return self


def _distinct(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    names = [tool.called for tool in tools if tool.called]
    for name in (name for name in names if names.count(name) > 1):
        raise ValueError(tr("Two tools are called “{name}”.", name=name))
    return tools


Tools = Annotated[tuple[Tool, ...], AfterValidator(_distinct)]
_Label = Annotated[str, Field(pattern=r"^[^\n]*\S[^\n]*$")]


class Wording(Node):
    """Of ReAct. What is not given is the language's own."""

    language: Literal["en", "zh"] = "en"
    instruction: Lines | None = Field(
        None, description="{tools}, {names} and the labels, such as {action}, are filled in."
    )
    last: Lines | None = Field(None, description="Asks for the answer once the steps are used up.")
    thought: _Label | None = None
    action: _Label | None = None
    action_input: _Label | None = None
    observation: _Label | None = None
    final_answer: _Label | None = None


class Agent(Node):
    protocol: Literal["native", "react"] = "native"
    max_steps: Annotated[StrictInt, Field(ge=1, le=MOST_STEPS)] = Field(
        8, description="Model calls that may use tools."
    )
    wording: Wording = Wording.model_construct()
