"""Templates with `{name}` fields. A field is a plain name, so a template cannot reach into objects."""

import re
from collections.abc import Mapping
from typing import Any

from workbench.core.i18n import tr
from workbench.rendering.outcome import Fault, Outcome, Piece, Use
from workbench.rendering.sandbox.output import Output, OutputTooLargeError, limit_message, missing_value, placeholder

_FIELD = r"\{(?P<name>[^\W\d]\w*)(?P<style>(?:![rsa])?(?::[^{}\n]*)?)\}"
_TOKEN = re.compile(rf"(?P<escaped>\{{\{{|\}}\}})|{_FIELD}|(?P<stray>[{{}}])|[^{{}}]+")


def render_fstring(source: str, values: Mapping[str, Any]) -> Outcome:
    output, line = Output(values), 1
    faults: list[Fault] = []
    variables: dict[str, Use] = {token["name"]: "text" for token in _TOKEN.finditer(source) if token["name"]}
    try:
        for token in _TOKEN.finditer(source):
            name = token["name"]
            if token["stray"]:
                return {"pieces": None, "faults": [_stray(source, token, line)], "variables": variables, "files": []}
            if not name:
                output.add(Piece(token[0][0] if token["escaped"] else token[0], "literal", line, None))
            elif name in values:
                output.add(Piece(f"{{0{token['style']}}}".format(values[name]), "value", line, name))
            else:
                output.add(Piece(placeholder(name), "missing", line, name))
                faults.append(missing_value(name, line))
            line += token[0].count("\n")
    except (ValueError, TypeError, MemoryError, OverflowError, OutputTooLargeError) as error:
        message = limit_message(error) or tr("The value cannot be written in this format: {cause}.", cause=error)
        return {"pieces": None, "faults": [{"message": message, "line": line}], "variables": variables, "files": []}
    return {"pieces": output.pieces(), "faults": faults, "variables": variables, "files": []}


def _stray(source: str, token: re.Match[str], line: int) -> Fault:
    message = tr("This “{brace}” is not part of a field such as {{name}}. Write it twice to send it.", brace=token[0])
    if unclosed := re.compile(r"\{[^\W\d]\w*(?=\s|$)").match(source, token.start()):
        repair = tr("Close it"), source[: unclosed.end()] + "}" + source[unclosed.end() :]
    else:
        # From here on braces are taken for JSON, in which }} is two braces.
        rest = re.sub(
            rf"{_FIELD}|[{{}}]", lambda part: part[0] if part["name"] else part[0] * 2, source[token.start() :]
        )
        repair = tr("Double the braces"), source[: token.start()] + rest
    return {"message": message, "line": line, "repair": repair}
