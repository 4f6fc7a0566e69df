"""Says in the user's language what typer found wrong with the arguments."""

import re
from typing import Any

import typer

from workbench.cli.help_page import is_option
from workbench.core.i18n import tr
from workbench.core.phrases import listed, sentences
from workbench.core.suggest import did_you_mean, nearest_or_all


def explained(error: typer.TyperException) -> str:
    context = getattr(error, "ctx", None)
    cause = _of_value(error) if isinstance(error, typer.BadParameter) else _of_line(error.message, context)
    advice = tr("See “{command} --help”.", command=context.command_path if context else "workbench")
    return sentences(cause or error.format_message(), advice)


def _of_value(error: typer.BadParameter) -> str | None:
    parameter: Any = error.param
    name, kind = parameter.opts[0] if is_option(parameter) else parameter.metavar, parameter.type_descriptor
    if not error.message:
        return tr("{name} is missing.", name=name)
    if kind.choices:
        return tr("{name} takes one of: {choices}.", name=name, choices=listed(kind.choices))
    if kind.is_path or kind.is_list:
        return tr("{name} names a file that cannot be read.", name=name)
    if kind.annotation is float:
        return tr("{name} takes a number of at least {least}.", name=name, least=parameter.min)
    if kind.annotation is not int:
        return None
    if parameter.min is None:
        return tr("{name} takes a whole number.", name=name)
    if parameter.max is None:
        return tr("{name} takes a whole number of at least {least}.", name=name, least=parameter.min)
    return tr("{name} takes a whole number from {least} to {most}.", name=name, least=parameter.min, most=parameter.max)


def _of_line(message: str, context: Any) -> str | None:
    """These errors have no public classes, so they are known by their words."""
    if found := re.match(r"No such option: (.*)", message):
        known = [name for each in context.command.params if is_option(each) for name in each.opts]
        return tr("There is no option {name}.", name=found[1]) + did_you_mean(found[1], known)
    if found := re.match(r"No such command '(.*?)'", message):
        return tr("There is no command “{name}”.", name=found[1]) + nearest_or_all(found[1], context.command.commands)
    if message == "Missing command.":
        return tr("Give one of these commands: {names}.", names=listed(context.command.commands))
    if found := re.match(r"Option '(.*)' requires an argument", message):
        return tr("{name} needs a value.", name=found[1])
    if found := re.match(r"Option '(.*)' does not take a value", message):
        return tr("{name} takes no value.", name=found[1])
    if found := re.match(r"Got unexpected extra argument\(s\) \((.*)\)", message):
        return tr("There are too many arguments: {given}.", given=found[1])
    return None
