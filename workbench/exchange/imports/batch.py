"""A batch file, one request a line. What the requests share is the prompt, and what differs is the cases."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.messages import turns_of
from workbench.exchange.imports.request import take_settings
from workbench.exchange.imports.template import Template, printing
from workbench.exchange.imports.turns import History, Picture, Said, Turn, said
from workbench.exchange.imports.vendors import take_messages

BODY_NAMES = ("body", "params", "request")
_ENVELOPE = (*BODY_NAMES, "custom_id", "key", "method", "url")
_ANSWERS = ("completion", "expected", "output")
Row = list[Said]


def read_batch(entries: list[Any], draft: Draft) -> None:
    rows: list[Row] = []
    names, answers = [], []
    for number, entry in enumerate(entries, 1):
        try:
            fields = as_object(entry, "request")
            answers.append(next((fields.pop(name) for name in _ANSWERS if name in fields), None))
            rows.append(_row(draft, fields, is_first=not rows))
        except InputError as error:
            raise InputError(tr("Request {number}: {cause}", number=number, cause=error.message)) from None
        names.append(str(entry.get("custom_id") or entry.get("key") or ""))
    are_distinct = len(set(names)) == len(names)
    draft.cases = [{"__id": name} if name and are_distinct else {} for name in names]
    if any(answer is not None for answer in answers):
        for case, answer in zip(draft.cases, answers, strict=True):
            case["expected"] = "" if answer is None else answer
    elif all(row and row[-1].role == "assistant" for row in rows) and not any(names):
        _add_variable(draft, "expected", [row.pop() for row in rows])  # training data, with its answers
    draft.turns = _shared_turns(draft, rows)
    if not any(case.keys() - {"__id"} for case in draft.cases):
        draft.cases = []


def _row(draft: Draft, entry: dict[str, Any], *, is_first: bool) -> Row:
    body = as_object(next((entry[name] for name in BODY_NAMES if name in entry), entry), "body")
    if entry.keys() & BODY_NAMES:
        draft.drop_fields({name: value for name, value in entry.items() if name not in _ENVELOPE})
    own = Draft(draft.source, files=draft.files, dropped=draft.dropped, secrets=draft.secrets)
    take_settings(own, body, str(entry.get("url") or ""))
    draft.models += [model for model in own.models if model not in draft.models]
    if is_first:
        draft.params, draft.tools, draft.output_schema = own.params, own.tools, own.output_schema
    elif (draft.params, draft.tools, draft.output_schema) != (own.params, own.tools, own.output_schema):
        draft.drop(tr("The requests differ in their parameters, tools or schema. Those of the first are kept."))
    turns = turns_of(own, take_messages(body))
    draft.drop_fields(body)
    if own.variables:
        draft.drop(tr("Tool calls and their results are left out."))
    return [turn for turn in turns if isinstance(turn, Said) and turn.parts]


def _shared_turns(draft: Draft, rows: list[Row]) -> list[Turn]:
    """Where the requests differ in their number of messages, those in the middle are a history."""
    shortest = min(map(len, rows))
    if len({tuple(turn.role for turn in row) for row in rows}) == 1:
        start, end = shortest, 0
    else:
        end = 0
        while end < shortest and len({row[-end - 1].role for row in rows}) == 1:
            end += 1
            if rows[0][-end].role == "user":
                break
        start = next(at for at in range(shortest + 1) if at == shortest - end or not _is_shared(rows, at))
    columns = [[row[at] for row in rows] for at in (*range(start), *range(-end, 0))]
    asked = max((at for at, column in enumerate(columns) if column[0].role == "user"), default=-1)
    turns: list[Turn] = []
    for at, column in enumerate(columns):
        name = "input" if at == asked else "system" if (at, column[0].role) == (0, "system") else f"message_{at + 1}"
        turns.append(column[0] if len(set(column)) == 1 else _add_variable(draft, name, column))
    if any(len(row) > start + end for row in rows):
        turns.insert(start, History("history"))
        for case, row in zip(draft.cases, rows, strict=True):
            case["history"] = [{"role": turn.role, "content": _text(turn)} for turn in row[start : len(row) - end]]
            if any(turn.has_picture for turn in row[start : len(row) - end]):
                draft.drop(tr("The pictures in earlier messages are left out."))
    return turns


def _is_shared(rows: list[Row], at: int) -> bool:
    return len({row[at] for row in rows}) == 1 or all(row[at].role == "system" for row in rows)


def _text(turn: Said) -> str:
    return "\n\n".join(part.literal or "" for part in turn.parts if isinstance(part, Template))


def _add_variable(draft: Draft, name: str, column: list[Said]) -> Said:
    pictures = [[part.path.literal for part in turn.parts if isinstance(part, Picture)] for turn in column]
    names = [f"{name}_picture_{number + 1}" for number in range(max(map(len, pictures)))]
    for case, turn, own in zip(draft.cases, column, pictures, strict=True):
        case |= {name: _text(turn), **dict.fromkeys(names, ""), **dict(zip(names, own, strict=False))}
    return said(column[0].role, Template.of(printing(name)), *(Picture(Template.of(printing(each))) for each in names))
