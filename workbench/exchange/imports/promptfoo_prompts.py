"""promptfoo's prompts: texts, and lists of messages that may be JSON only once they are rendered."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from workbench.core.errors import FileError, InputError
from workbench.core.i18n import tr
from workbench.core.phrases import labelled
from workbench.exchange.imports.dialogue import closing, opens
from workbench.exchange.imports.documents import as_objects, as_string, listed, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.jinja import constant, nunjucks_pieces, template_of
from workbench.exchange.imports.messages import turns_of
from workbench.exchange.imports.promptfoo_collected import OPENING, collected_turns
from workbench.exchange.imports.promptfoo_files import FILE, file_names
from workbench.exchange.imports.template import Piece, Tag, Template, printing
from workbench.exchange.imports.turns import Turn, said
from workbench.exchange.imports.vendors import take_messages

_PATH = re.compile(r"[^\s{}]+\.(?:txt|md|json|jsonl|ya?ml|j2|csv|py|[cm]?[jt]s)(?::\w+)?|exec:.*")
_SEPARATOR = re.compile(r"^---[ \t]*$", re.MULTILINE)
_QUOTE = re.compile(r'\\.|(")', re.DOTALL)
_DUMPED = re.compile(r"(.*?)\s*\|\s*tojson(?:\s*\|\s*safe)?", re.DOTALL)
_MARK = re.compile("\0(\\d+)\0")  # stands for a tag while the JSON around it is read


class Prompt(NamedTuple):
    label: str
    turns: list[Turn]


def read_prompts(draft: Draft, given: Any) -> list[Prompt]:
    entries = [{"id": name, "label": label} for name, label in given.items()] if isinstance(given, dict) else given
    prompts = []
    for entry in listed(entries):
        fields = dict(entry) if isinstance(entry, dict) else {"raw": entry}
        label = as_string(fields.pop("label", None), "label")
        written = [fields.pop(name, None) for name in ("raw", "id")]
        draft.drop_fields(fields, "prompts")
        content = next(filter(None, written), "")
        try:
            texts = list(_texts(draft, json.dumps(content) if isinstance(content, list) else as_string(content, "raw")))
        except FileError as error:
            draft.drop(tr("A prompt is left out: {cause}", cause=error.message))
            continue
        for name, text in texts:
            try:
                prompts.append(Prompt(label or PurePosixPath(name).stem * (len(texts) == 1), _turns(draft, text)))
            except InputError as error:
                place = name or tr("Prompt {number}", number=len(prompts) + 1)
                raise InputError(labelled(place, error.message)) from None
    return prompts


def _texts(draft: Draft, written: str) -> Iterator[tuple[str, str]]:
    """Each prompt with the name of its file."""
    if not (written.startswith(FILE) or _PATH.fullmatch(written)):
        yield "", written
        return
    for name in file_names(draft, written):
        text, suffix = draft.companion_text(name), PurePosixPath(name).suffix.lower()
        if suffix in (".yaml", ".yml"):
            yield name, json.dumps(parse_data(text, name), ensure_ascii=False)
        elif suffix == ".csv":
            raise FileError(tr("{name} is a table of prompts, which is not supported.", name=name))
        elif suffix in (".txt", ".jsonl"):
            parts = _SEPARATOR.split(text) if suffix == ".txt" else text.split("\n")
            yield from ((name, part.strip()) for part in parts if part.strip())
        else:
            yield name, text.removesuffix("\n")


def nunjucks_template(draft: Draft, text: str) -> Template:
    return template_of(draft, nunjucks_pieces(text))


def _turns(draft: Draft, text: str) -> list[Turn]:
    if text.startswith(OPENING):
        return list(collected_turns(draft, nunjucks_pieces(text)))
    if not (re.match(r"\s*(?:\{[%#].*?[%#]\}\s*)*+\[\s*\{", text, re.DOTALL) and '"role"' in text):
        return [said("user", nunjucks_template(draft, text))]
    try:
        messages = json.loads(text)
    except ValueError:
        return _Unrendered(draft).turns(nunjucks_pieces(text))
    return turns_of(draft, take_messages({"messages": messages}), lambda each: nunjucks_template(draft, each))


class _Unrendered:
    """Puts marks in the place of the tags, which makes the template JSON."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._marked: list[list[Piece]] = []
        self._definitions: dict[str, list[Piece]] = {}

    def turns(self, pieces: list[Piece]) -> list[Turn]:
        source, is_in_string, at = "", False, 0
        while at < len(pieces):
            piece, end = pieces[at], at
            if isinstance(piece, str):
                source += piece
                is_in_string ^= sum(map(bool, _QUOTE.findall(piece))) % 2 == 1
            elif is_in_string:
                source += self._mark([piece])
            else:
                end = closing(pieces, at) if opens(piece) and piece.statement != "if" else at
                source += self._between_strings(piece, pieces[at + 1 : end])
            at = end + 1
        # Loops and conditions bring their own commas, so those between messages are set anew.
        parts = re.split(r'("(?:[^"\\]|\\.)*+")', source)
        parts[::2] = (re.sub(r"\}[\s,]*\{", "},{", re.sub(r",[\s,]*\]", "]", part)) for part in parts[::2])
        messages = as_objects(parse_data("".join(parts), tr("Without its tags")), "messages")
        return turns_of(self._draft, messages, self._restored)

    def _mark(self, pieces: list[Piece]) -> str:
        self._marked.append(pieces)
        return rf"\u0000{len(self._marked) - 1}\u0000"

    def _between_strings(self, tag: Tag, inside: list[Piece]) -> str:
        if tag.source.startswith("{{"):
            dumped = _DUMPED.fullmatch(tag.body)
            expression = dumped[1] if dumped else tag.body
            return f'"{self._mark(self._definitions.get(expression) or [constant(printing(expression, tag.line))])}"'
        if named := re.fullmatch(r"set\s+(\w+)(?:\s*=(.*))?", tag.body, re.DOTALL):
            self._definitions[named[1]] = [printing(named[2].strip(), tag.line)] if named[2] else inside
        elif (loop := re.fullmatch(r"for\s+(\w+)\s+in\s+\(?(\w+)(?:\s+or\s+\[\]\)?)?", tag.body)) and _is_history(
            loop[1], inside
        ):
            return json.dumps({"type": "placeholder", "name": loop[2]})
        elif tag.statement == "for":
            cause = tr("The loop in line {line} of a prompt is left out: only one over a history can make messages.")
            self._draft.drop(cause.format(line=tag.line))
        elif tag.statement == "if":
            self._draft.drop(
                tr("The condition in line {line} of a prompt is left out, and all it holds is sent.", line=tag.line)
            )
        return ""

    def _restored(self, text: str) -> Template:
        pieces: list[Piece] = []
        for at, part in enumerate(_MARK.split(text)):
            pieces += self._marked[int(part)] if at % 2 and int(part) < len(self._marked) else [part]
        return template_of(self._draft, pieces)


def _is_history(item: str, inside: list[Piece]) -> bool:
    """Whether the loop writes each item as one message."""
    tags = " ".join(piece.source for piece in inside if isinstance(piece, Tag))
    whole = rf"\{{\{{\s*{item}\s*\|\s*tojson|for\s+\w+\s*,\s*\w+\s+in\s+{item}\b"
    return bool(re.search(whole, tags) or (f"{item}.role" in tags and f"{item}.content" in tags))
