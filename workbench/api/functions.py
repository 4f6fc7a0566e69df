"""A Python function as a tool. It is read as an object, since a closure or a notebook's function has no file."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from docstring_parser import parse
from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticSerializationError, to_jsonable_python

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.tools import ToolSpec
from workbench.project.signatures import Schema, type_schema

_MODE: Literal["validation"] = "validation"


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Function:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self._function = name, function
        self._parameters, self._takes_any = _parameters(name, function)
        self._types = {name: _resolved(each.annotation, function) for name, each in self._parameters.items()}
        self._adapters = {name: adapter for name, kind in self._types.items() if (adapter := _adapter(kind))}
        self.spec = self._described()

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.name, self._function)

    def check_fits(self, schema: Mapping[str, Any]) -> None:
        """A function that does not fit the project's tool would fail at every call, and only the model would hear."""
        offered = schema.get("properties", {})
        for name in self.spec.parameters.get("required", ()):
            if name not in offered:
                message = tr("The function “{function}” needs “{name}”, which the project's tool does not have.")
                raise InputError(message.format(function=self.name, name=name))
        for name in offered:
            if name not in self._parameters and not self._takes_any:
                message = tr("The project's tool “{function}” has “{name}”, which the function does not take.")
                raise InputError(message.format(function=self.name, name=name))

    def with_arguments(self, arguments: Mapping[str, Any]) -> Callable[[], Any]:
        """What it raises is for the model to read, so it is not translated."""
        converted = json.loads(json.dumps(arguments))  # the round keeps the originals
        for name, value in converted.items():
            if name in _fixed(self._function) or not (name in self._parameters or self._takes_any):
                raise TypeError(f'{self.name} takes no argument "{name}"')
            try:
                converted[name] = self._adapters[name].validate_python(value) if name in self._adapters else value
            except ValidationError as error:
                raise ValueError(f"{name}: {'; '.join(each['msg'] for each in error.errors())}") from None
        return partial(self._function, **converted)

    def _described(self) -> ToolSpec:
        docstring = parse(inspect.getdoc(_origin(self._function)) or "")
        documented = {each.arg_name: each for each in docstring.params}
        asked = [(name, _MODE, adapter) for name, adapter in self._adapters.items()]
        derived, shared = TypeAdapter.json_schemas(asked, schema_generator=_WithoutTitles)
        properties = {}
        for name, parameter in self._parameters.items():
            about, kind = documented.get(name), self._types[name]
            written = kind if isinstance(kind, str) else (about and about.type_name) or ""
            schema = properties[name] = dict(derived.get((name, _MODE)) or type_schema(written))
            notes = get_args(kind)[1:] if get_origin(kind) is Annotated else ()
            for text in (*notes, about and about.description):
                if text and isinstance(text, str):
                    schema.setdefault("description", " ".join(text.split()))
            if _may_be_shown(parameter.default, schema):
                schema["default"] = parameter.default
        required = [name for name, each in self._parameters.items() if each.default is each.empty]
        parameters = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return ToolSpec(self.name, (docstring.description or "").strip(), parameters | shared)


def name_of(function: Callable[..., Any]) -> str:
    name = getattr(_unwrapped(function), "__name__", "")
    if not name.isidentifier():
        raise InputError(tr('A tool needs a name. Pass a function that has none as tools={"NAME": function}.'))
    return name


def result_text(value: Any) -> str:
    try:
        return as_text(to_jsonable_python(value, fallback=lambda each: each.tolist()))  # as NumPy's values have
    except (AttributeError, PydanticSerializationError):
        raise TypeError(f"the function returned a {type(value).__name__}, which is not JSON") from None


def _unwrapped(function: Callable[..., Any]) -> Any:
    return _unwrapped(function.func) if isinstance(function, partial) else function


def _origin(function: Callable[..., Any]) -> Any:
    """Where its docstring and its annotations were written."""
    inner = _unwrapped(function)
    is_object = not (inspect.isroutine(inner) or inspect.isclass(inner) or hasattr(inner, "__wrapped__"))
    return inner.__call__ if is_object and inner.__call__.__doc__ not in (None, type.__call__.__doc__) else inner


def _fixed(function: Callable[..., Any]) -> set[str]:
    """What `partial` has set is the program's business, which the model may neither see nor change."""
    return {*function.keywords, *_fixed(function.func)} if isinstance(function, partial) else set()


def _parameters(name: str, function: Callable[..., Any]) -> tuple[dict[str, inspect.Parameter], bool]:
    """Those that a model may give, and whether it takes others too."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        message = tr("The parameters of “{name}” cannot be read. Wrap it in a function of your own.", name=name)
        raise InputError(message) from None
    for each in listed:
        if each.kind is each.POSITIONAL_ONLY and each.default is each.empty:
            message = tr("{function} takes “{name}” only by position, but a tool's arguments are passed by name.")
            raise InputError(message.format(function=name, name=each.name))
    named = (each for each in listed if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY))
    takes_any = any(each.kind is each.VAR_KEYWORD for each in listed)
    return {each.name: each for each in named if each.name not in _fixed(function)}, takes_any


def _resolved(annotation: Any, function: Callable[..., Any]) -> Any:
    """One at a time, so that a name which only type checkers know spoils no other. That one stays a text."""
    if annotation is inspect.Parameter.empty:
        return Any
    names = getattr(inspect.unwrap(_origin(function)), "__globals__", {})
    with suppress(Exception):  # an annotation is any expression
        holder = SimpleNamespace(__annotations__={"it": annotation})
        return get_type_hints(holder, names, include_extras=True)["it"]
    return annotation


def _adapter(kind: Any) -> TypeAdapter[Any] | None:
    """None for a type that JSON cannot describe, whose argument is passed as it comes."""
    if isinstance(kind, str):
        return None
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(kind)
        adapter.json_schema()
    except (PydanticUserError, PydanticUndefinedAnnotation):
        return None
    return adapter


def _may_be_shown(default: Any, schema: Schema) -> bool:
    """A free text may be a secret, as in `token=TOKEN`."""
    is_choice = type(default) is str and default in schema.get("enum", ())
    return is_choice or type(default) in (bool, int) or (type(default) is float and abs(default) < float("inf"))
