"""Hypothesis strategies for whole projects, as a file holds them, with text that is hard to carry."""

import json

from hypothesis import strategies as st

from tests.support.projects import project_of
from workbench.core.layers import LAYERS
from workbench.core.params import EFFORTS
from workbench.project.silences import RULES

HALF_AN_EMOJI = "\ud83d"
NASTY = (
    *("a", "Be brief.", " ", "\n", "\n\n", "\r\n", "\r", "\t", "\u2028", "\x85", "\x0c", "\x1c", "\x1a", "\0", "\xa0"),
    *(
        "\ufeff",
        "é",
        "字",
        "👩‍👧",
        HALF_AN_EMOJI,
        '"',
        "'",
        "\\",
        "\\n",
        "`",
        "<b>&amp;",
        "no",
        "007",
        "null",
        "# ",
        "- ",
    ),
    *(
        "{",
        "}",
        "{{",
        "}}",
        "{%",
        "%}",
        "{#",
        "{{ input }}",
        "{input}",
        "{% raw %}",
        "{% endraw %}",
        "$input",
        "${env:A}",
    ),
    *("\nuser:\n", "assistant: ", "\n---\n", '{{role "user"}}', "![a](b.png)", "file://a.txt", '[{"role": "user"}]'),
)


def texts_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=4).map("".join)


texts = texts_of(NASTY)
# Keys, ids and the like. A project refuses half a character in them.
names = texts_of([piece for piece in NASTY if piece != HALF_AN_EMOJI]).filter(bool)
variable_names = st.sampled_from(["input", "note", "items", "名"])
variant_names = st.sampled_from(["terse", "v 2.0", "former-main", "简"])
model_names = st.sampled_from(["openai/gpt-4o", "ollama/a/b:1", "local/smollm2-360m"])

_scalars = st.sampled_from([None, True, False, 0, 1, -0.0, 1.0, 1e-7, 1e300, 2**70]) | texts
_flat_objects = st.dictionaries(names, _scalars, max_size=2)
json_values = _scalars | st.lists(_scalars | _flat_objects, max_size=2) | _flat_objects
json_objects = st.dictionaries(names, json_values, max_size=2)
# Among them are the names that Python has for fields and methods.
_unknown_fields = st.dictionaries(
    st.sampled_from(["later", "x-note", "key", "_key", "written_as", "negated", "schema_address", "model_config"]),
    json_values,
    max_size=1,
)


def some_of(most, **fields):
    chosen = st.lists(st.sampled_from(list(fields)), max_size=most, unique=True)
    return chosen.flatmap(lambda picked: st.fixed_dictionaries({name: fields[name] for name in picked}))


def node(required, most=3, /, **optional):
    parts = st.tuples(_unknown_fields, st.fixed_dictionaries(required), some_of(most, **optional))
    return parts.map(lambda each: each[0] | each[1] | each[2])


def _few(strategy, **options):
    return st.lists(strategy, max_size=2, **options)


_lines = texts | _few(texts, min_size=1)
_of_any_block = {"name": texts, "enabled": st.booleans(), "locked": st.booleans()}
_labels = {"input_label": texts, "output_label": texts}
TEXT_FIELDS = {
    "engine": st.sampled_from(["jinja2", "fstring", "static"]),
    "role": st.sampled_from([None, "system", "user", "assistant"]),
    "translations": st.dictionaries(st.sampled_from(["zh", "zh_TW", "de"]), texts, max_size=2),
    **_of_any_block,
}
_selections = node({}, by=st.sampled_from(["similar", "diverse", "random", "order"]), count=st.integers(1, 3))
text_blocks = node({"text": _lines}, **TEXT_FIELDS)
blocks = st.one_of(
    text_blocks,
    node(
        {"examples": _few(st.fixed_dictionaries({"input": _lines, "output": _lines}))},
        **{"as": st.sampled_from(["messages", "text"]), "select": _selections},
        **_labels,
        **_of_any_block,
    ),
    node({"history": variable_names}, **_labels, **_of_any_block),
    node({"image": texts}, **_of_any_block),
)
_layers = some_of(3, **{layer: _lines | _few(text_blocks if layer == "prefix" else blocks) for layer in LAYERS})
_fuller_layers = st.fixed_dictionaries(
    {"system": _few(text_blocks, min_size=1), "instruction": _few(blocks, min_size=2)}
)

PARAMETERS = {
    "temperature": st.sampled_from([None, 0, 0.7, 1.0]),
    "top_p": st.sampled_from([None, 1e-7, 1]),
    "max_tokens": st.sampled_from([None, 1, 256]),
    "stop": st.none() | _few(texts.filter(bool)),
    "seed": st.sampled_from([None, 0, -1, 2**70]),
    "reasoning": st.sampled_from([None, *EFFORTS]),
    "logprobs": st.sampled_from([None, True, 0, 3]),
    "timeout": st.sampled_from([None, 0.5]),
    "retries": st.sampled_from([None, 0]),
    "stream": st.sampled_from([None, True, False]),
    "extra": st.none() | json_objects,
}
params = some_of(3, **PARAMETERS)

# Python takes some of these for equal, but a model is sent something else for each.
schemas = st.sampled_from(
    [
        {"type": "object", "properties": {name: {"const": value} for name in order}}
        for order in ("ab", "ba")
        for value in (1, True)
    ]
)
_results = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"mock": _lines}),
    st.fixed_dictionaries({"table": _few(node({"result": json_values}, when=json_objects))}),
    st.sampled_from([{"ask": True}, {"python": "tools.py:find"}, {"mcp": {"command": ["serve", ""]}}]),
)
_tool = node({"name": st.sampled_from(["find", "a-2"]), "parameters": schemas}, description=_lines, timeout=st.just(2))
tools = _few(st.builds(dict.__or__, _tool, _results), unique_by=lambda tool: tool["name"])

_filled = texts.filter(str.strip)
_extracts = st.sampled_from(["code", "json", {"regex": "(a)"}, {"file": "a.txt"}])
checks = _few(
    st.one_of(
        node(
            {"type": st.sampled_from(["contains", "starts-with", "rubric"]), "value": _filled},
            **{"name": texts, "not": st.booleans(), "extract": _extracts, "engine": st.just("static")},
        ),
        node({"type": st.just("equals"), "value": json_values.filter(lambda value: value is not None)}, name=texts),
        node({"type": st.just("not-icontains-any"), "value": _few(_filled, min_size=1)}, name=texts),
        node({"type": st.just("length"), "max": st.sampled_from([0, 2.0])}, unit=st.just("words")),
        node({"type": st.just("sql"), "value": _filled}, setup=_lines),
        node({"type": st.just("json-schema"), "value": schemas}, extract=_extracts),
    )
)
case = some_of(
    3,
    input=json_values,
    note=texts,
    __expected=texts,
    __tags=_few(texts),
    __checks=checks,
    __must_pass=st.booleans(),
    __turns=_few(_filled),
    __desk=texts,
)
_cases = _few(case) | names | node({"file": names}, separator=st.just(";"), header_row=st.just(0), more=_few(case))

_answers = st.fixed_dictionaries(
    {"id": names, "model": model_names, "finish": st.just("stop"), "text": texts},
    optional={"tool_calls": _few(st.fixed_dictionaries({"name": names, "arguments": json_values}))},
)
_sessions = node(
    {},
    variant=variant_names,
    repeats=st.integers(1, 3),
    columns=_few(node({"model": model_names}, answers=_few(_answers))),
    desk=node(
        {"original": st.dictionaries(names, texts, max_size=2)},
        origins=st.dictionaries(names, node({"digest": names}, path=texts), max_size=1),
        rounds=_few(node({"id": names, "purpose": texts, "answer": _answers}, prose=texts)),
    ),
)
_settings = node(
    {},
    6,
    **{"$schema": texts, "name": texts, "description": texts, "locale": st.sampled_from(["zh", "zh-TW", "fr"])},
    variables=st.dictionaries(variable_names, json_values, max_size=3),
    sources=st.dictionaries(variable_names, st.sampled_from([{"file": "a.txt"}, {"prompt": "b.json"}]), max_size=1),
    params=params,
    tools=tools,
    output_schema=schemas,
    cases=_cases,
    checks=checks,
    agent=node({}, protocol=st.just("react"), wording=node({}, instruction=_lines, language=st.just("zh"))),
    memory=node({}, kind=st.sampled_from(["buffer", "window", "summary", "facts"]), keep=st.integers(0, 3)),
    silenced=_few(node({"rule": st.sampled_from(RULES)}, variable=variable_names)),
    session=_sessions,
)
_overrides = _lines | some_of(2, text=_lines, **TEXT_FIELDS) | blocks
_variants = st.dictionaries(
    variant_names, node({}, layers=_layers, params=params, tools=tools, output_schema=schemas), max_size=2
)


def _with_ids(draw, layers):
    """An id follows from the block's place, so that a variant's own layers share some with main."""
    for layer, given in layers.items():
        for at, block in enumerate(given):
            if isinstance(block, dict) and draw(st.booleans()):
                block["id"] = f"{layer}-{at}"
                yield layer, block["id"]


@st.composite
def project_data(draw):
    data = json.loads(
        json.dumps({"layers": draw(_layers | _fuller_layers), "variants": draw(_variants), **draw(_settings)})
    )
    known = list(_with_ids(draw, data["layers"]))
    for variant in data["variants"].values():
        own = list(_with_ids(draw, variant.get("layers", {})))
        for layer, key in dict.fromkeys(known + own):
            if draw(st.booleans()):
                variant.setdefault("blocks", {})[key] = draw(_lines if layer == "prefix" else _overrides)
    variants = st.sampled_from([None, "main", *data["variants"]])
    columns = node({"model": model_names}, variant=variants, params=params, mode=st.just("raw"))
    return data | {"models": draw(_few(model_names | columns))}


projects = project_data().map(lambda data: project_of(**data))


def _jinja_text(text):
    return "{{ " + json.dumps(text, ensure_ascii=False) + " }}" if "{" in text else text


def _sendable_blocks(texts):
    """Of the variables of `sendable_values`, and with logic that at least some other tools have."""
    literal = texts.map(_jinja_text)
    printed = st.sampled_from(["{{ input }}", "{{ note }}", "{{ order.id }}", "{{- note | trim -}}"])
    plain = st.lists(literal | printed, min_size=1, max_size=3).map("".join)
    jinja = st.one_of(
        plain,
        st.builds("{}{{% if flag %}}{}{{% endif %}}{}".format, literal, plain, literal),
        st.builds("{{% if not note %}}{}{{% else %}}{}{{% endif %}}".format, plain, plain),
        st.builds("{}{{% for each in items %}}{}{{{{ each }}}}{{% endfor %}}".format, literal, plain),
    )
    doubled = texts.map(lambda text: text.replace("{", "{{").replace("}", "}}"))
    shared = {"role": TEXT_FIELDS["role"], "enabled": st.booleans()}
    words = st.one_of(
        node({"text": jinja}, translations=st.fixed_dictionaries({"zh": jinja}), **shared),
        node({"text": st.builds("{}{{input}}{}".format, doubled, doubled), "engine": st.just("fstring")}, **shared),
        node({"text": texts, "engine": st.just("static")}, **shared),
    )
    examples = _few(st.fixed_dictionaries({"input": texts, "output": texts}), min_size=1)
    others = st.one_of(
        node({"examples": examples}, **{"as": st.just("text")}),
        st.sampled_from([{"history": "turns"}, {"image": "dot.png"}]),
    )
    return words, words | others


def sendable_values(texts):
    turns = st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant"]), "content": texts})
    order = st.fixed_dictionaries({"id": texts})
    return st.fixed_dictionaries(
        {
            "input": texts,
            "note": texts,
            "flag": st.booleans(),
            "items": _few(texts),
            "order": order,
            "turns": _few(turns),
        }
    )


def sendable_projects(texts):
    """They render without a problem in a folder that holds dot.png, and tools.py with `find`.

    Each has the variant `other`.
    """
    words, any_block = _sendable_blocks(texts)
    layers = some_of(3, **{layer: _few(words if layer == "prefix" else any_block) for layer in LAYERS})
    fields = {
        "layers": layers,
        "variables": sendable_values(texts),
        "variants": st.fixed_dictionaries({"other": some_of(1, layers=layers)}),
    }
    settings = some_of(2, name=texts, description=texts, locale=st.just("zh"), params=params, tools=tools)
    return st.builds(lambda data, more: project_of(**data, **more), st.fixed_dictionaries(fields), settings)
