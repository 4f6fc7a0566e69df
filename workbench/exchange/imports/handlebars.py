"""Rewrites Dotprompt's Handlebars, and the Mustache of other tools, as Jinja2."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.dialogue import Item, RoleMark
from workbench.exchange.imports.draft import Draft, is_usable
from workbench.exchange.imports.handlebars_tokens import Mustache, tokens
from workbench.exchange.imports.jinja import STRING
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import (
    Piece,
    Tag,
    Template,
    length_of,
    merged,
    printing,
    quoted,
    statement,
    with_steps,
)
from workbench.exchange.imports.turns import History, role_of

HISTORY = "history"
_MOST_NESTED = 50
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*)?({STRING}|\(.*\)|(?:\[[^\][]*\]|\S)+)", re.DOTALL)
_BLOCK_NAMES = re.compile(r"(?<!\s)\s++as\s+\|([^|]*)\|$")
_STEP = re.compile(r"\[([^\]]*)\]|([^./]+)")
_CONSTANTS = {"true": "true", "false": "false", "null": "none", "undefined": "none"}
_LOOP_DATA = {"@index": "loop.index0", "@first": "loop.first", "@last": "loop.last"}
_COMPARISONS = {"ifEquals": "==", "unlessEquals": "!="}


class _Call(NamedTuple):
    name: str
    arguments: list[str]
    named: dict[str, str]


class _UnknownError(Exception):
    """Names something that only the program's own code defines."""


@dataclass(slots=True)
class _Block:
    name: str
    line: int
    kind: Literal["if", "for", "none"]
    context: str = ""  # what `this` is inside it
    listed: str = ""  # what it loops over
    start: int = 0  # where its opening tag is
    names: tuple[str, ...] = ()  # as in `as |item index|`
    is_section: bool = False  # Mustache's: a name that the item lacks is looked for outside


def handlebars_items(draft: Draft, text: str, first_line: int) -> list[Item]:
    return _Translation(draft, is_mustache=False).run(text, first_line)


def mustache_pieces(draft: Draft, text: str, first_line: int = 1) -> list[Piece]:
    items = _Translation(draft, is_mustache=True).run(text, first_line)
    return [item for item in items if isinstance(item, str | Tag)]


def _call(content: str) -> _Call:
    found = _ARGUMENT.findall(content)
    plain = [value for name, value in found if not name] or [""]
    return _Call(plain[0], plain[1:], {name: value for name, value in found if name})


def _string(argument: str) -> str | None:
    return argument[1:-1].replace(f"\\{argument[0]}", argument[0]) if re.fullmatch(STRING, argument, re.S) else None


class _Translation:
    def __init__(self, draft: Draft, *, is_mustache: bool) -> None:
        self._draft, self._is_mustache = draft, is_mustache
        self._items: list[Item] = []
        self._blocks: list[_Block] = []
        self._item = "item"  # what a loop calls its item

    def run(self, text: str, first_line: int) -> list[Item]:
        found = tokens(text, first_line, has_escapes=not self._is_mustache)
        tags = " ".join(each.content for each in found if isinstance(each, Mustache))
        while re.search(rf"\b{self._item}\d*(?:_key)?\b", tags):  # it would hide that variable
            self._item += "_"
        for token in found:
            if isinstance(token, str):
                self._items.append(token)
                continue
            try:
                self._add(token)
            except _UnknownError as unknown:
                cause = tr("Line {line} uses “{name}”, which the file does not define, so that tag is left out.")
                self._draft.drop(cause.format(line=token.line, name=unknown))
                if token.sign.startswith(("#", "^")):
                    self._blocks.append(_Block(_call(token.content).name, token.line, "none"))
            if len(self._blocks) > _MOST_NESTED:
                cause = tr("The block in line {line} is nested more than {depth} levels deep.")
                raise InputError(cause.format(line=token.line, depth=_MOST_NESTED))
        for block in self._blocks:
            raise InputError(tr("The “{mark}” in line {line} is never closed.", mark=f"#{block.name}", line=block.line))
        return list(merged(self._items))

    def _add(self, tag: Mustache) -> None:
        call = _call(_BLOCK_NAMES.sub("", tag.content))
        match tag.sign:
            case "":
                self._print(call, tag)
            case "#":
                self._open(call, tag)
            case "^":
                self._push(_Block(call.name, tag.line, "if"), f"if not {self._value(call.name)}")
            case "else":
                self._otherwise(call, tag)
            case "/":
                self._close(call.name, tag.line)
            case "!" if not (tag.content or self._is_mustache):  # it says that the whitespace beside it is meant
                self._items.append(printing('""', tag.line))
            case ">" | "#>" | "#*":
                raise _UnknownError(call.name)

    def _print(self, call: _Call, tag: Mustache) -> None:
        if self._is_mustache:
            self._items.append(printing(self._value(tag.content), tag.line))
        elif call.name == "role" and call.arguments:
            self._items.append(self._role(call, is_spaced=tag.is_alone))
        elif call == (HISTORY, [], {}):
            self._items.append(History(HISTORY))
        elif call.name == "media" and "url" in call.named:
            self._add_media(call, tag.line)
        elif call.name == "section" and call.arguments:
            self._draft.drop(tr("The section in line {line} is filled by the program, and is left out.", line=tag.line))
        else:
            self._items.append(printing(self._result(call), tag.line))

    def _role(self, call: _Call, *, is_spaced: bool) -> RoleMark:
        if (name := _string(call.arguments[0])) is None:
            raise _UnknownError(f"role {call.arguments[0]}")
        return RoleMark(role_of(name), is_spaced)

    def _add_media(self, call: _Call, line: int) -> None:
        kind, url = _string(call.named.get("contentType", "")), _string(call.named["url"])
        if kind and not kind.startswith("image/"):
            self._draft.drop(tr("The {kind} in line {line} is left out: only pictures are sent.", kind=kind, line=line))
        else:
            address = Template.of(printing(self._value(call.named["url"])) if url is None else url)
            self._items += picture_at(self._draft, address)

    def _open(self, call: _Call, tag: Mustache) -> None:
        block = _Block(call.name, tag.line, "if")
        if named := _BLOCK_NAMES.search(tag.content):
            block.names = tuple(named[1].split())
        depth = sum(each.kind == "for" for each in self._blocks)
        item = self._item + (str(depth + 1) if depth else "")
        if not call.arguments:
            value = self._value(call.name)
            block.kind, block.context, block.is_section = "for", item, True
            single = f"{value} is mapping or {value} is string or {value} is not iterable"
            self._push(block, f"for {item} in ([] if not {value} else [{value}] if {single} else {value})")
        elif call.name == "role":
            self._items.append(self._role(call, is_spaced=True))
            self._blocks.append(_Block(call.name, tag.line, "none"))
        elif call.name == "each":
            block.kind, block.listed = "for", self._value(call.arguments[0])
            block.context = next((name for name in block.names[:1] if is_usable(name) and name != "loop"), item)
            self._push(block, f"for {block.context} in {block.listed} or []")
        elif call.name == "with":
            block.context = self._value(call.arguments[0])
            self._push(block, f"if {block.context}")
        else:
            self._push(block, f"if {self._condition(call)}")

    def _condition(self, call: _Call) -> str:
        if call.name in ("if", "unless") and call.arguments:
            return ("not " if call.name == "unless" else "") + self._value(call.arguments[0])
        if call.name in _COMPARISONS and len(call.arguments) == 2:
            return f" {_COMPARISONS[call.name]} ".join(map(self._value, call.arguments))
        raise _UnknownError(call.name)

    def _push(self, block: _Block, words: str) -> None:
        block.start = len(self._items)
        self._blocks.append(block)
        self._items.append(statement(words, block.line))

    def _otherwise(self, call: _Call, tag: Mustache) -> None:
        if not self._blocks:
            raise InputError(tr("The “else” in line {line} belongs to no block.", line=tag.line))
        block = self._blocks[-1]
        block.context, block.names = "", ()
        if call.name and block.kind == "for":
            raise _UnknownError(f"else {call.name}")
        if block.kind != "none":
            self._items.append(statement(f"elif {self._condition(call)}" if call.name else "else", tag.line))

    def _close(self, name: str, line: int) -> None:
        if not self._blocks or self._blocks[-1].name != name:
            raise InputError(tr("Line {line} closes “{name}”, which is not the open block.", line=line, name=name))
        block = self._blocks.pop()
        if block.name == "role":
            self._items.append(RoleMark("user"))
        elif block.kind != "none":
            self._items.append(statement(f"end{block.kind}", line))

    def _result(self, call: _Call) -> str:
        if not (call.arguments or call.named):
            return self._value(call.name)
        if call.name == "json" and call.arguments:
            indent = call.named.get("indent", "")
            return f"{self._value(call.arguments[0])} | tojson" + (
                f"(indent={indent})" if re.fullmatch("0|[1-9][0-9]?", indent) else ""
            )
        if call.name == "lookup" and len(call.arguments) == 2:
            return "{}[{}]".format(*map(self._value, call.arguments))
        raise _UnknownError(call.name)

    def _value(self, written: str) -> str:
        if (text := _string(written)) is not None:
            return quoted(text)
        if written in _CONSTANTS or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", written):
            return _CONSTANTS.get(written, written)
        if written.startswith("("):
            return f"({self._result(_call(written[1:-1]))})"
        scopes = [block for block in self._blocks if block.context]
        if written.startswith("@") and not written.startswith("@root."):
            return self._loop_data(written, scopes)
        path = re.sub(r"^(\.\./)+|^@root\.", "", written)
        depth = 0 if written.startswith("@") else max(len(scopes) - (len(written) - len(path)) // 3, 0)
        steps = [bracketed or plain for bracketed, plain in _STEP.findall(path)]
        if steps[1:] and steps[-1] == "length" and not self._is_mustache:
            return length_of(self._reach(steps[:-1], scopes[:depth]))
        return self._reach(steps, scopes[:depth])

    def _reach(self, steps: list[str], scopes: list[_Block]) -> str:
        for block in reversed(scopes):
            if steps and steps[0] in block.names:
                return with_steps(block.context if steps[0] == block.names[0] else "loop.index0", steps[1:])
        is_own = not steps or steps[0] == "this"
        steps = steps[1:] if is_own else steps
        if not scopes and not steps:
            raise _UnknownError("this")
        if not scopes:
            return with_steps(self._draft.variable(steps[0]), steps[1:])
        context = scopes[-1].context
        if is_own or not scopes[-1].is_section:
            return with_steps(context, steps)
        has_it = f"{context} is mapping and {quoted(steps[0])} in {context}"
        return f"({with_steps(context, steps)} if {has_it} else {self._reach(steps, scopes[:-1])})"

    def _loop_data(self, written: str, scopes: list[_Block]) -> str:
        loop = next((block for block in reversed(scopes) if block.listed), None)
        if loop is None or written not in (*_LOOP_DATA, "@key"):
            raise _UnknownError(written)
        if written == "@key":  # so it loops over an object
            words = f"for {loop.context}_key, {loop.context} in ({loop.listed} or dict()).items()"
            self._items[loop.start] = statement(words, loop.line)
        return _LOOP_DATA.get(written, f"{loop.context}_key")
