"""The project file: its bytes, or after a NUL, valid JSON in which every four bytes make one change to the sample."""

import json
from contextlib import suppress
from pathlib import Path

from workbench.cases.load import build_cases
from workbench.core.encodings import decode
from workbench.core.errors import InputError
from workbench.project.cases import typed_cases
from workbench.project.files import parse_project, project_text

_SAMPLE = json.loads((Path(__file__).parents[2] / "project/samples/format-1.json").read_bytes())
_CHECKS = [
    {"type": "not-icontains-any", "value": ["a", 1], "extract": {"regex": "a"}},
    {"type": "sql", "value": "SELECT 1", "setup": ["a", "b"], "extract": {"file": "a"}},
    {"type": "length", "min": 1, "max": 2, "unit": "words"},
    {"type": "python", "value": "a.py:b"},
]
_CASE = {"__id": 1, "__tags": "a", "__turns": ["a"], "__desk": {"a": "b"}, "__checks": _CHECKS, "__expected": "is-json"}
_OTHER = {
    "format": 1,
    "layers": {"system_prompt": [{"id": "a", "examples": [], "select": {"by": "random", "count": 1}}, "text"]},
    "sources": {"a": {"prompt": "a.json"}},
    "params": {"max_tokens": 1, "seed": 1, "logprobs": True, "timeout": 1.5, "stop": "a"},
    "variants": {"b": {"blocks": {"a": {"image": "a"}, "c": ["a"]}, "tools": [], "output_schema": {}}},
    "tools": [{"python": "a.py:b"}, {"mcp": {"command": "a b"}}, {"name": "a", "parameters": {"type": "object"}}],
    "agent": {"protocol": "react"},
    "desk": {},
    "memory": {},
    "silenced": [{"rule": "unclosed-tag", "block": "a"}],
    "cases": {"file": "a.csv", "separator": ";", "header_row": 1, "map": {"a": "b"}, "more": [_CASE]},
    "session": {"repeats": 2, "overruled": [{"case": "a", "answer": "0f", "passed": True}], "desk": {}},
}
_DOCUMENTS = [json.dumps(each, ensure_ascii=False).encode() for each in (_SAMPLE, _OTHER)]
_MOST_CHANGES = 5


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _field_names(schema):
    return [name for holder, key in _places(schema) if key == "properties" for name in holder[key]]


_TEXTS = ["", " ", "\0", "\ud83d", "²", "a\nb", "a/", "main", "__a", "＿＿id", "'", "http://[", "<a", "str"]
_ODD = [None, True, 0, -1, 1.0, 1e300, 10**400, [], {}, [[]], [{}], [None], [""], {"": None}, *_TEXTS]
_PARTS = [holder[key] for each in (_SAMPLE, _OTHER) for holder, key in _places(each)]
_SCHEMA = json.loads((Path(__file__).parents[3] / "docs/project.schema.json").read_bytes())
_NAMES = list(dict.fromkeys([*_field_names(_SCHEMA), *_CASE, *_TEXTS]))

SEEDS = [*_DOCUMENTS, b"\0\0", b"\0\1", b"\0\0\1\2\3\4", b"\0\1\1\2\3\4"]


def _changed(data):
    document = json.loads(_DOCUMENTS[data[0] % 2 if data else 0])
    for at in range(1, len(data) - 3, 4)[:_MOST_CHANGES]:
        where, how, which, name = data[at : at + 4]
        places, values = list(_places(document)), _PARTS if how & 4 else _ODD
        holder, key = places[where % len(places)]
        value, name = json.loads(json.dumps(values[which % len(values)])), _NAMES[name % len(_NAMES)]
        match how % 4:
            case 0:
                del holder[key]
            case 1 if isinstance(holder[key], dict):
                holder[key][name] = value
            case 2 if isinstance(holder, dict):
                holder[name] = holder.pop(key)
            case _:
                holder[key] = value
    return json.dumps(document).encode()


def check(data):
    try:
        text = decode(_changed(data[1:]) if data[:1] == b"\0" else data, "p.json").text
        project = parse_project(text, "p.json")[0]
    except InputError as error:
        assert error.message.startswith("p.json"), error.message
        return
    saved = project_text(project)
    assert project_text(parse_project(saved.encode().decode(), "saved.json")[0]) == saved
    with suppress(InputError):
        build_cases(None, typed_cases(project.cases), project.variables, ["input"])
