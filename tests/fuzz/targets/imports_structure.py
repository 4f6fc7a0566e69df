"""Valid JSON or YAML in the wrong shape. The first byte chooses a document, and every five more make one change."""

import json

from tests.fuzz.importing import DOCUMENTS, check_import, written

_MOST_CHANGES = 6


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _nested(levels):
    return {"a": _nested(levels - 1)} if levels else {}


_PARTS = [place for _, document in DOCUMENTS for place in _places(document)]
_ODD_TEXTS = [
    "",
    " ",
    "\0",
    "\ud83d",
    "²",
    "a/",
    "/a",
    "main",
    "__a",
    "..",
    "a" * 300,
    "http://[",
    "file://",
    "{{",
    "{",
]
_ODD = [None, True, False, 0, -1, 1.5, 1e300, 10**400, [], {}, [[]], [{}], [None], {"": None}, _nested(85), *_ODD_TEXTS]
_VALUES = list(dict.fromkeys(json.dumps(holder[key]) for holder, key in _PARTS))
_KEYS = list(dict.fromkeys([*(key for _, key in _PARTS if isinstance(key, str)), *_ODD_TEXTS, "__id", "__tags"]))

SEEDS = [bytes([number]) + change for number in range(len(DOCUMENTS)) for change in (b"", b"\1\2\3\4\5")]


def _change(document, where, how, which):
    places = list(_places(document))
    if not places:
        return
    holder, key = places[where % len(places)]
    odd, borrowed = json.loads(json.dumps(_ODD[which % len(_ODD)])), json.loads(_VALUES[which % len(_VALUES)])
    name = _KEYS[which % len(_KEYS)]
    match how % 8:
        case 0 | 1:
            holder[key] = odd
        case 2:
            holder[key] = borrowed
        case 3:
            del holder[key]
        case 4:
            holder[key] = [holder[key]] if how & 8 else {name: holder[key]}
        case _ if isinstance(holder, list):
            holder.insert(key, borrowed if how & 8 else json.loads(json.dumps(holder[key])))
        case 5:
            holder[name] = holder.pop(key)
        case 6:
            holder[name] = json.loads(json.dumps(_ODD[how // 8 % len(_ODD)]))
        case 7:
            other, field = _PARTS[which % len(_PARTS)]
            holder[str(field)] = json.loads(json.dumps(other[field]))


def check(data):
    name, document = DOCUMENTS[data[0] % len(DOCUMENTS) if data else 0]
    document = json.loads(json.dumps(document))
    for at in range(1, len(data) - 4, 5)[:_MOST_CHANGES]:
        _change(document, data[at], data[at + 1] ^ data[at + 4], int.from_bytes(data[at + 2 : at + 4]))
    check_import(name, written(name, document))
