"""The Jinja2 sandbox, set up so that text passes through unchanged and rendering is repeatable."""

import inspect
import json
import re
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from jinja2 import Template, Undefined, nodes
from jinja2.exceptions import SecurityError, TemplateRuntimeError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import missing

from workbench.core.i18n import tr
from workbench.rendering.sandbox.output import placeholder

FUNCTION_MARK = "_function_"
_LARGEST_POWER_BITS = 100_000
# Jinja2 turns every line end into LF. These count as whitespace too, so one can stand in for CR.
_CARRIAGE_RETURN_STAND_INS = "\x1c\x1d\x1e\x1f\x0b\x0c\x85\u2028\u2029\u1680\u205f\u2000\u2001\u2004\u2005\u2006"
_ESCAPE = re.compile(
    r"\\(?:(?:x|u[0-9a-fA-F]{2}|U0000[0-9a-fA-F]{2})[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2}|[fv]|N\{[\w -]+\})"
)


class Absence(NamedTuple):
    """One use of a value that is not there."""

    name: str
    is_variable: bool  # otherwise it is a field of a variable's value
    lines: tuple[tuple[str | None, int], ...]


absences: ContextVar[dict[Absence, None]] = ContextVar("absences")


class Absent(Undefined):
    """May be tested for. Any other use is recorded and goes on, so that the preview still shows the rest."""

    __slots__ = ()

    def record(self) -> str:
        if self._undefined_exception is SecurityError or self._undefined_name is None:
            self._fail_with_undefined_error()
        name, frames = str(self._undefined_name), list(traceback.walk_stack(inspect.currentframe()))[::-1]
        absences.get()[Absence(name, self._undefined_obj is missing, tuple(template_lines(frames)))] = None
        return placeholder(name)

    def __str__(self) -> str:
        return self.record()

    __repr__ = __str__

    def __format__(self, _: str) -> str:
        return self.record()

    def __iter__(self) -> Iterator[Any]:
        self.record()
        return iter(())

    def __len__(self) -> int:
        self.record()
        return 0

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("unsafe_callable", "alters_data", "jinja_pass_arg"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, _: Any) -> Any:
        return self


def template_lines(frames: list[tuple[FrameType, int]]) -> list[tuple[str | None, int]]:
    """The file and line of each template among Python's frames, outermost first. The block's own file is None."""
    templates: list[tuple[Template | None, int]] = [(f.f_globals.get("__jinja_template__"), at) for f, at in frames]
    return [(template.name, template.get_corresponding_lineno(at)) for template, at in templates if template]


def printable(value: Any) -> Any:
    """Refuses what would be printed as an address in memory."""
    if isinstance(value, Iterator):
        raise TemplateRuntimeError(tr("this is a sequence that has not been written out; add “| join” or “| list”"))
    if callable(value) and not isinstance(value, Undefined):
        name = getattr(value, "__name__", "name")
        raise TemplateRuntimeError(
            tr('this is a function; call it with (), or write ["{name}"] for a field', name=name)
        )
    return value


def return_stand_in(source: str) -> str:
    """One that neither the source holds, nor any escape in its strings stands for."""
    taken = source + "".join(_ESCAPE.findall(source)).encode().decode("unicode_escape", "ignore")
    return next((each for each in _CARRIAGE_RETURN_STAND_INS if each not in taken), "\r")


def _to_json(value: Any, indent: int | None = None) -> str:
    """Jinja2's own filter sorts keys and escapes for HTML."""

    def unserialisable(item: Any) -> Any:
        return str(item) if isinstance(item, Undefined) else list(item)

    return json.dumps(value, ensure_ascii=False, indent=indent, default=unserialisable)


def _from_json(value: Any) -> Any:
    """A case's cell is text, but the same variable may hold the object itself."""
    return json.loads(value) if isinstance(value, str) else value


class Sandbox(ImmutableSandboxedEnvironment):
    # Intercepted operators are not worked out while compiling either.
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(
            keep_trailing_newline=True, undefined=Absent, cache_size=0, optimized=False, finalize=printable
        )
        self.filters["tojson"] = _to_json
        self.filters["fromjson"] = _from_json
        # The same project must always give the same request.
        del self.filters["random"], self.globals["lipsum"]
        # Under their own names they would stand in for a variable called "range" or "namespace".
        self._functions = set(self.globals)
        self.globals = {f"{FUNCTION_MARK}{name}": function for name, function in self.globals.items()}

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        whole = isinstance(left, int) and isinstance(right, int)
        if operator == "**" and whole and abs(left) > 1 and left.bit_length() * right > _LARGEST_POWER_BITS:
            raise SecurityError(tr("this power is too large to work out"))
        return super().call_binop(context, operator, left, right)

    def handle_exception(self, source: str | None = None) -> NoReturn:
        raise  # with Python's own frames, in which `template_lines` finds the templates

    def parse_exactly(self, source: str, name: str | None = None) -> nodes.Template:
        stand_in = return_stand_in(source)
        tree = self.parse(source.replace("\r", stand_in), name)
        if "\r" in source:
            for text in tree.find_all(nodes.TemplateData):
                text.data = text.data.replace(stand_in, "\r")
            for constant in tree.find_all(nodes.Const):
                if isinstance(constant.value, str):
                    constant.value = constant.value.replace(stand_in, "\r")
        if named := {name for name in self._functions if name in source}:
            named -= {macro.name for macro in tree.find_all(nodes.Macro)}
            for call in tree.find_all(nodes.Call):
                if isinstance(call.node, nodes.Name) and call.node.name in named:
                    call.node.name = FUNCTION_MARK + call.node.name
        return tree
