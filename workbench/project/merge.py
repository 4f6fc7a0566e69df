"""Merges two versions of a project that began as the same one. Their sessions are left out.

It works on the saved form. Each rule below merges one shape of value, and what has no rule is taken whole.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.layers import LAYERS, layer_title
from workbench.project.base import is_lines
from workbench.project.blocks import BLOCK_KINDS
from workbench.project.cases import ID, linked_file, typed_cases
from workbench.project.encode import encode
from workbench.project.files import parse_project
from workbench.project.schema import Project, Session
from workbench.project.three_way import Key, Side, Wording, fingerprint, merged_text, origins, woven

Place = tuple[Hashable, ...]
ABSENT: Any = type("Absent", (), {})()  # as None is a value


class Versions(NamedTuple):
    base: Any
    mine: Any
    theirs: Any


@dataclass(frozen=True, slots=True)
class Difference:
    place: Place  # names it in `choices`
    title: str
    versions: Versions
    is_text: bool = False  # then both sides can be kept


@dataclass(slots=True)
class Merge:
    """Of the saved form. Where `choices` has nothing for a clash, mine stays."""

    choices: Mapping[Place, Side]
    clashes: list[Difference] = field(default_factory=list)
    arrivals: list[Difference] = field(default_factory=list)  # their changes that clash with nothing
    data: dict[str, Any] = field(default_factory=dict)

    def project(self) -> Project:
        """Raises `ProjectError` if changes that are each valid are not so together."""
        return parse_project(fingerprint(self.data), tr("The merged project"))[0]


def merge(base: Project, mine: Project, theirs: Project, choices: Mapping[Place, Side] | None = None) -> Merge:
    result = Merge(choices or {})
    versions = Versions(*map(_taken_apart, (base, mine, theirs)))
    _adopt_their_ids(versions)
    for side, other in (versions[1:], versions[:0:-1]):
        _mark_needed(versions.base, side, other)
    result.data = _put_together(_project(_At(result), versions), theirs)
    return result


@dataclass(frozen=True, slots=True)
class _At:
    merge: Merge
    place: Place = ()
    titles: tuple[str, ...] = ()

    def inside(self, step: Hashable, title: str) -> "_At":
        return replace(self, place=(*self.place, step), titles=(*self.titles, title))

    def clash(self, versions: Versions, *, is_text: bool = False) -> Side:
        self.merge.clashes.append(self._difference(versions, is_text))
        return self.merge.choices.get(self.place, "mine")

    def arrive(self, versions: Versions) -> None:
        self.merge.arrivals.append(self._difference(versions, False))

    def _difference(self, versions: Versions, is_text: bool) -> Difference:
        return Difference(self.place, " › ".join(filter(None, self.titles)), versions, is_text)


_Rule = Callable[[_At, Versions], Any]


def _same(one: Any, other: Any) -> bool:
    return one is other or (one is not ABSENT and other is not ABSENT and fingerprint(one) == fingerprint(other))


def _has_no_news(versions: Versions) -> bool:
    return _same(versions.theirs, versions.base) or _same(versions.theirs, versions.mine)


def _whole(at: _At, versions: Versions) -> Any:
    if _has_no_news(versions):
        return versions.mine
    if _same(versions.mine, versions.base):
        at.arrive(versions)
        return versions.theirs
    return versions.theirs if at.clash(versions) == "theirs" else versions.mine


def _id(_: _At, versions: Versions) -> Any:
    """Each side makes one up at its first edit. Theirs is the one that others have."""
    return versions.mine if _has_no_news(versions) else versions.theirs


def _text(at: _At, versions: Versions) -> Any:
    texts = Versions(*("\n".join(each) if is_lines(each) else each for each in versions))
    if _has_no_news(texts) or not all(isinstance(each, str) for each in texts):
        return versions.mine if _has_no_news(texts) else _whole(at, texts)
    text, clashes = merged_text(*texts, "mine")
    if clashes:
        return merged_text(*texts, at.clash(texts, is_text=True))[0]
    at.arrive(texts)
    return text


def _fields(
    at: _At,
    versions: Versions,
    rules: Mapping[str, _Rule] | None = None,
    rest: _Rule = _whole,
    titles: Mapping[str, str] | None = None,
) -> Any:
    if _has_no_news(versions) or not all(isinstance(each, dict) for each in versions):
        return _whole(at, versions)
    merged = {}
    for name in woven(list(versions.theirs), list(versions.mine)):
        rule, inside = (rules or {}).get(name, rest), at.inside(name, (titles or {}).get(name, name))
        merged[name] = rule(inside, Versions(*(each.get(name, ABSENT) for each in versions)))
    return {name: value for name, value in merged.items() if value is not ABSENT}


@dataclass(frozen=True, slots=True)
class _List:
    """The rule for a list, whose items are matched by `identity` and then as `origins` says."""

    title: Callable[[Any, int], str]  # of an item, which is counted from 1
    identity: Key = lambda _: None
    rule: _Rule = _whole
    keys: Sequence[Key] = (fingerprint,)
    family: Key = lambda _: None
    wording: Wording = fingerprint

    def __call__(self, at: _At, versions: Versions) -> Any:
        if _has_no_news(versions) or not all(isinstance(each, list) for each in versions):
            return _whole(at, versions)
        base = dict(enumerate(versions.base))
        mine, theirs = (self.labelled(versions.base, each) for each in versions[1:])
        numbers = {label: n for side in (theirs, mine) for n, label in enumerate(side, 1)}
        titles = {label: self.title(item, numbers[label]) for label, item in (theirs | mine).items()}
        merged = (
            self.rule(at.inside(label, titles[label]), Versions(*(s.get(label, ABSENT) for s in (base, mine, theirs))))
            for label in _order(at.inside("order", tr("Order")), list(mine), list(theirs), titles)
        )
        return [item for item in merged if item is not ABSENT]

    def labelled(self, base: list[Any], items: list[Any]) -> dict[Any, Any]:
        """By their places in `base`. What both sides have added gets the same label on each."""
        labelled, seen = {}, Counter[Hashable]()
        found = origins(base, items, (self.identity, *self.keys), self.family, self.wording)
        for item, origin in zip(items, found, strict=True):
            name = None if origin is not None else self.identity(item) or self.keys[0](item)
            seen[name] += 1
            labelled[(name, seen[name]) if origin is None else origin] = item
        return labelled


def _order(at: _At, mine: list[Any], theirs: list[Any], titles: Mapping[Any, str]) -> list[Any]:
    shared = {label for label in set(mine) & set(theirs) if isinstance(label, int)}
    orders = sorted(shared), *([label for label in side if label in shared] for side in (mine, theirs))
    named = Versions(*("\n".join(titles[label] for label in order) for order in orders))
    if orders[1] not in (orders[0], orders[2]) and (orders[2] == orders[0] or at.clash(named) != "theirs"):
        return woven(mine, theirs)
    if orders[1] == orders[0] != orders[2]:
        at.arrive(named)
    return woven(theirs, mine)


def _member(name: str) -> Key:
    return lambda item: str(item[name]) if isinstance(item, dict) and item.get(name) else None


def _without(*names: str) -> Key:
    return lambda item: fingerprint(_stripped(item, *names))


def _stripped(item: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name not in names}


def _kind(block: Mapping[str, Any]) -> str:
    return next(kind for kind in BLOCK_KINDS if kind in block)


def _block_wording(block: Mapping[str, Any]) -> str:
    content = block[_kind(block)]
    return "\n".join(content) if is_lines(content) else as_text(content)


def _model_name(entry: Any) -> str:
    return str(entry["model"] if isinstance(entry, dict) else entry)


def _block_title(block: Mapping[str, Any], number: int) -> str:
    if _LAYER not in block:
        return block.get("name") or tr("Block {n}", n=number)
    return " › ".join(filter(None, [layer_title(block[_LAYER]), block.get("name")]))


def _block(at: _At, versions: Versions) -> Any:
    examples = _List(lambda _, n: tr("Example {n}", n=n))
    rules: dict[str, _Rule] = {
        "id": _id,
        "text": _text,
        "translations": partial(_fields, rest=_text),
        "examples": examples,
    }
    return _fields(at, versions, rules, titles={"text": "", "examples": "", _LAYER: tr("Layer")})


_LAYER = "<layer>"  # the blocks of all layers are one list, so that a block can move while the other side edits it
_BLOCKS = _List(
    _block_title,
    _member("id"),
    _block,
    (_without("id"), _without("id", _LAYER)),
    lambda block: (block.get(_LAYER), _kind(block)),
    _block_wording,
)
_TOOLS = _List(
    lambda tool, n: tool.get("name") or tool.get("builtin") or tool.get("python") or str(n),
    _member("name"),
    lambda at, versions: _fields(at, versions, {"description": _text}, titles=_titles()),
)


def _variant(at: _At, versions: Versions) -> Any:
    layers = partial(_fields, rest=_BLOCKS, titles={layer: layer_title(layer) for layer in LAYERS})
    rules: dict[str, _Rule] = {
        "layers": layers,
        "blocks": partial(_fields, rest=_block),
        "params": _fields,
        "tools": _TOOLS,
    }
    return _fields(at, versions, rules, titles=_titles() | {"blocks": ""})


def _project(at: _At, versions: Versions) -> Any:
    rules: dict[str, _Rule] = {
        "id": _id,
        "description": _text,
        "layers": _BLOCKS,
        **dict.fromkeys(("variables", "params", "agent", "desk", "memory"), _fields),
        "models": _List(lambda entry, _: _model_name(entry), keys=(fingerprint, _model_name)),
        "variants": partial(_fields, rest=_variant),
        "tools": _TOOLS,
        "cases": _List(lambda _, n: tr("Case {number}", number=n), _member(ID)),
        "checks": _List(lambda check, _: check.get("name") or check["type"]),
        "silenced": _List(lambda silence, _: silence["rule"]),
    }
    return _fields(at, versions, rules, titles=_titles())


def _titles() -> dict[str, str]:
    return {
        "name": tr("Name"),
        "description": tr("Description"),
        "layers": "",
        "variables": tr("Variables"),
        "params": tr("Parameters"),
        "models": tr("Models"),
        "variants": tr("Variants"),
        "tools": tr("Tools"),
        "agent": tr("The loop"),
        "desk": tr("Desk"),
        "memory": tr("Memory"),
        "cases": "",
        _LINK: tr("The linked file of cases"),
        "checks": tr("Checks"),
        "silenced": tr("Silenced lint findings"),
    }


_LINK = "<link>"
_SOURCED = "<sourced>"  # a source stands among the variables, so that it clashes with a new value; this holds any value
_NEEDED = "<needed>"


def _taken_apart(project: Project) -> dict[str, Any]:
    """With one spelling for each meaning, and with the empty parts that a file leaves out."""
    data: dict[str, Any] = encode(project.model_copy(update={"session": Session()}))
    for name in ("variables", "sources", "params", "desk", "memory"):
        data.setdefault(name, {})
    values = data["variables"]
    data["variables"] = values | {
        name: source | {_SOURCED: [values[name]] if name in values else []}
        for name, source in data.pop("sources").items()
    }
    for name in ("tools", "checks", "silenced"):
        data.setdefault(name, [])
    data["layers"] = [encode(block) | {_LAYER: layer} for layer, block in project.all_blocks()]
    data["models"], data["cases"] = encode(project.columns()), typed_cases(project.cases)
    if file := linked_file(project.cases):
        data[_LINK] = encode(file.model_copy(update={"more": []}))
    data["variants"] = {
        name: {"params": {}}
        | encode(variant)
        | {"layers": {layer: encode(blocks) for layer, blocks in variant.layers.items()}}
        | {"blocks": {key: each if isinstance(each, dict) else {"text": each} for key, each in variant.blocks.items()}}
        for name, variant in project.variants.items()
    }
    return data


def _put_together(data: dict[str, Any], theirs: Project) -> dict[str, Any]:
    """What their file left to its default is left so again."""
    layers: dict[str, list[Any]] = {layer: [] for layer in (*theirs.layers, "purpose")}
    for block in data["layers"]:
        layers.setdefault(block[_LAYER], []).append(_stripped(block, _LAYER, _NEEDED))
    if "purpose" not in theirs.layers and layers["purpose"] == encode(theirs.blocks("purpose")):
        del layers["purpose"]
    values, sources = {}, {}
    for name, value in data["variables"].items():
        if isinstance(value, dict) and _SOURCED in value:
            sources[name] = _stripped(value, _SOURCED)
            if value[_SOURCED]:
                [values[name]] = value[_SOURCED]
        else:
            values[name] = value
    variants = {name: _stripped(variant, _NEEDED) for name, variant in data["variants"].items()}
    data = data | {"layers": layers, "variables": values, "sources": sources, "variants": variants}
    if not theirs.models and data["models"] == encode(theirs.columns()):
        del data["models"]
    if (file := data.pop(_LINK, None)) is not None:
        data["cases"] = (file if isinstance(file, dict) else {"file": file}) | {"more": data["cases"]}
    return data


def _mark_needed(base: dict[str, Any], side: dict[str, Any], other: dict[str, Any]) -> None:
    """A block with a new override, and a variant with a new column, count as edited where `other` removed them."""
    overridden = {
        key
        for name, variant in side["variants"].items()
        for key, override in variant["blocks"].items()
        if not _same(override, base["variants"].get(name, {}).get("blocks", {}).get(key, ABSENT))
    }
    old, left = ({block.get("id") for block in each["layers"]} for each in (base, other))
    needed = [block for block in side["layers"] if block.get("id") in overridden & (old - left)]
    shown = {each.get("variant") for each in side["models"] if isinstance(each, dict) and each not in base["models"]}
    removed = base["variants"].keys() - other["variants"].keys()
    needed += [variant for name, variant in side["variants"].items() if name in shown & removed]
    for each in needed:
        each[_NEEDED] = True


def _adopt_their_ids(versions: Versions) -> None:
    """A block that both sides edited for the first time has two ids, and my overrides must find it by theirs."""
    base, mine = versions.base["layers"], versions.mine
    own, theirs = (_BLOCKS.labelled(base, each["layers"]) for each in versions[1:])
    taken = {block.get("id") for block in own.values()}
    ids = {
        block["id"]: new
        for label, block in own.items()
        if "id" in block and (new := theirs.get(label, {}).get("id")) and new not in taken
        if not isinstance(label, int) or "id" not in base[label]
    }
    for variant in mine["variants"].values():
        variant["blocks"] = {ids.get(key, key): override for key, override in variant["blocks"].items()}
    for part, name in (("layers", "id"), ("silenced", "block")):
        for each in (each for each in mine[part] if each.get(name) in ids):
            each[name] = ids[each[name]]
