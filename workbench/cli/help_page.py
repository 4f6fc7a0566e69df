"""What `--help` prints. typer's own page is partly English in any language, and wraps Chinese at twice the width."""

import shutil
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.core.widths import padded, width_of, wrapped

_NARROWEST, _WIDEST, _WIDEST_NAME = 50, 110, 28


def help_page(path: str, command: Any) -> str:
    width = max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns - 1))
    sections = {
        tr("Commands:"): [(name, each.help) for name, each in getattr(command, "commands", {}).items()],
        tr("Arguments:"): [(spelling(each), meaning(each)) for each in command.params if not is_option(each)],
        tr("Options:"): [(spelling(each), meaning(each)) for each in command.params if is_option(each)],
    }
    lines = [tr("Usage: {command}", command=usage(path, command)), "", *wrapped(command.help, width)]
    for title, rows in sections.items():
        lines += ["", title, *_table(rows, width)] if rows else []
    return "\n".join(lines) + "\n"


def usage(path: str, command: Any) -> str:
    words = [
        spelling(each) if each.required else f"[{spelling(each)}]"
        for each in command.params
        if each.required or not is_option(each)
    ]
    if hasattr(command, "commands"):
        words.append("[COMMAND]" if command.invoke_without_command else "COMMAND")
    return " ".join([path, *words, "[OPTIONS]"])


def is_option(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "option")


def spelling(parameter: Any) -> str:
    """Dots mark what may be repeated."""
    names = ", ".join([*parameter.opts, *parameter.secondary_opts]) if is_option(parameter) else ""
    dots = "..." if parameter.multiple or parameter.nargs == -1 else ""
    return " ".join(filter(None, [names, parameter.metavar])) + dots


def meaning(parameter: Any) -> str:
    if parameter.default is None or isinstance(parameter.default, bool):
        return str(parameter.help)
    return sentences(parameter.help, tr("Default: {value}.", value=parameter.default))


def _table(rows: Sequence[tuple[str, str]], width: int) -> Iterator[str]:
    names = max((width_of(name) for name, _ in rows if width_of(name) <= _WIDEST_NAME), default=0)
    for name, text in rows:
        if width_of(name) > names:
            yield f"  {name}"
            name = ""
        for number, line in enumerate(wrapped(text, width - names - 4)):
            yield f"  {padded('' if number else name, names)}  {line}"
