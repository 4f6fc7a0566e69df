"""Ollama's Modelfile."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_number
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.models import add_model
from workbench.exchange.imports.parameters import keep_as_extra, take_known
from workbench.exchange.imports.template import Template, from_first_line, to_last_line
from workbench.exchange.imports.turns import role_of, said

INSTRUCTIONS = (
    *("FROM", "PARAMETER", "TEMPLATE", "SYSTEM", "ADAPTER", "LICENSE", "MESSAGE", "REQUIRES", "RENDERER", "PARSER"),
    "DRAFT",
)
_BLANK = re.compile(r"(?:\s+|#.*)*+")
_HEAD = re.compile(r"(?:(PARAMETER|MESSAGE)[ \t]+(\S+)|(\S+))[ \t]*", re.IGNORECASE)
_VALUES = {'"""': re.compile(r'"""(.*?)"""[ \t]*$', re.S | re.M), '"': re.compile(r'"(.*?)"[ \t]*$', re.S | re.M)}


def read_modelfile(text: str, draft: Draft) -> None:
    system, options = "", dict[str, Any]()
    for instruction, name, value in _instructions(text):
        match instruction:
            case "FROM" if re.match(r"[./~\\]|[A-Za-z]:[\\/]|.*\.(gguf|bin|safetensors)$", value):
                draft.drop(tr("The model is a file of weights, which is left out. Choose a model."))
            case "FROM":
                add_model(draft, value, "ollama")
            case "SYSTEM":
                system = value
            case "MESSAGE":
                draft.turns.append(said(role_of(name), _text(value)))
            case "PARAMETER" if name == "stop":
                options.setdefault("stop", []).append(value)
            case "PARAMETER":
                options[name] = _setting(value)
            case "TEMPLATE":
                draft.drop(tr("TEMPLATE is left out: it is the model's chat template, not a part of the prompt."))
            case _:
                draft.drop_fields({instruction: value})
    if options.get("num_predict") in (-1, -2):  # no limit
        del options["num_predict"]
    keep_as_extra(draft, take_known(draft, {"options": options}, draft.params), draft.params)
    draft.turns.insert(0, said("system", _text(system)))
    draft.awaits_input = True


def _text(value: str) -> Template:
    return Template.of(from_first_line(to_last_line(value)))


def _setting(text: str) -> Any:
    with suppress(InputError):
        return parse_number(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _instructions(text: str) -> Iterator[tuple[str, str, str]]:
    at = 0
    while (blank := _BLANK.match(text, at)) and (head := _HEAD.match(text, blank.end())):
        instruction, line = (head[1] or head[3]).upper(), text.count("\n", 0, head.start()) + 1
        if instruction not in INSTRUCTIONS or (head[3] and instruction in ("PARAMETER", "MESSAGE")):
            cause = tr("Line {line} starts with “{word}”, which is not a whole instruction of a Modelfile.")
            raise InputError(cause.format(line=line, word=head[0].strip()[:30]))
        quote = next((mark for mark in _VALUES if text.startswith(mark, head.end())), None)
        found = (_VALUES[quote] if quote else re.compile("(.*)")).match(text, head.end())
        if found is None:
            raise InputError(tr("The “{mark}” in line {line} is never closed.", mark=quote, line=line))
        yield instruction, (head[2] or "").lower(), found[1] if quote else found[1].strip()
        at = found.end()
