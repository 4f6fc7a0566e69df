"""What the importers' targets share: a file of each format, a folder of companions, and what counts as a finding."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from workbench.core.errors import InputError
from workbench.exchange.imports.conversion import convert_file, convert_text
from workbench.project.files import parse_project, project_text

PICTURE = "data:image/png;base64,iVBORw0KGgoAAAAN"
SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]}
TOOL = {"name": "find", "description": "Finds.", "parameters": SCHEMA}
CHAT = [{"role": "system", "content": "Be {{tone}}."}, {"role": "user", "content": "{{input}}"}]
COMPANIONS = {
    "dot.png": b"\x89PNG\r\n\x1a\n and so on",
    "part.txt": b"One {{input}}\n---\nTwo",
    "data.json": b'[{"input": "a"}]',
    "data.yaml": b"input: a",
    "tests.csv": b"input,__expected\na,contains: b\n",
    "tests.jsonl": b'{"vars": {"input": "a"}}\n',
}


def _node(kind, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": fields}


def _template(text, engine="f-string"):
    return _node("PromptTemplate", template=text, template_format=engine, partial_variables={"tone": "dry"})


_OPENAI = {
    "model": "gpt-4o",
    "messages": [
        *CHAT,
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "Here"},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": PICTURE, "detail": "low"}}]},
    ],
    "tools": [{"type": "function", "function": TOOL}],
    "response_format": {"type": "json_schema", "json_schema": {"schema": SCHEMA}},
    "temperature": 0.5,
    "stop": ["END"],
    "logprobs": True,
    "top_logprobs": 2,
    "extra_body": {"top_k": 1},
}
_ANTHROPIC = {
    "model": "claude-haiku-4-5",
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        {"role": "user", "content": [{"type": "image", "source": {"data": "iVBORw0KGgoAAAAN"}}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "find", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "Here"}]},
    ],
    "tools": [{"name": "find", "input_schema": SCHEMA}],
}
_GEMINI = {
    "systemInstruction": {"parts": [{"text": "Be brief."}]},
    "contents": [
        {"role": "user", "parts": [{"text": "Hi"}, {"inlineData": {"data": "iVBORw0KGgoAAAAN"}}]},
        {"role": "model", "parts": [{"functionCall": {"name": "find", "args": {}}}]},
        {"parts": [{"functionResponse": {"response": {"a": 1}}}]},
    ],
    "tools": [{"functionDeclarations": [TOOL]}],
    "generationConfig": {"responseMimeType": "application/json", "responseSchema": {"type": "OBJECT"}, "topK": 2},
}
_RESPONSES = {
    "model": "gpt-5",
    "instructions": "Be brief.",
    "input": [
        {"role": "user", "content": "Hi"},
        {"type": "function_call", "call_id": "1", "name": "find", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "Here"},
    ],
    "reasoning": {"effort": "low"},
    "text": {"format": {"type": "json_schema", "schema": SCHEMA}},
}
_OLLAMA = {"model": "phi4", "prompt": "Hi", "images": ["iVBORw0KGgoAAAAN"], "raw": True, "options": {"num_ctx": 9}}
_BATCH = [
    {"custom_id": "a", "url": "/v1/chat/completions", "body": {"model": "gpt-4o", "messages": CHAT}, "expected": "x"},
    {"custom_id": "b", "body": {"messages": [*CHAT, {"role": "assistant", "content": "A"}, CHAT[1]]}},
]
_LANGCHAIN = _node(
    "RunnableSequence",
    first=_node(
        "ChatPromptTemplate",
        messages=[
            _node("SystemMessagePromptTemplate", prompt=_template("Be {tone!r:>9} {a.b[0]}.")),
            _node("MessagesPlaceholder", variable_name="history", optional=True),
            _node("AIMessage", content="Yes"),
            _node(
                "FewShotChatMessagePromptTemplate",
                examples=[{"q": "a"}],
                example_prompt=_node("HumanMessagePromptTemplate", prompt=_template("{{ q | upper }}", "jinja2")),
            ),
            _node(
                "HumanMessagePromptTemplate",
                prompt=[
                    _template("{{#a}}{{b}}{{/a}}", "mustache"),
                    _node("ImagePromptTemplate", template={"url": "{picture}"}),
                    _node("DictPromptTemplate", template={"type": "text", "text": "{a}"}),
                ],
            ),
        ],
        metadata={"model": "gpt-4o", "a": {"__lc_escaped__": {"lc": 1}}},
    ),
    last=_node("RunnableBinding", bound=_node("ChatOpenAI", model_name="gpt-4o"), kwargs={"stop": ["END"]}),
)
_FEW_SHOT = {
    "_type": "few_shot",
    "prefix_path": "part.txt",
    "examples": "data.json",
    "example_prompt": {"_type": "prompt", "template": "Q: {input}"},
    "example_separator": "\n",
    "suffix": "Q: {input}",
}
_PROMPTFOO = {
    "description": "Sorter",
    "prompts": ["Hi {{ input | dump }}", "file://part.txt", {"label": "chat", "raw": json.dumps(CHAT)}],
    "providers": ["echo", {"id": "openai:chat:gpt-4o", "config": {"apiBaseUrl": "http://a.invalid", "tools": [TOOL]}}],
    "assertionTemplates": {"a": {"type": "assert-set", "assert": [{"type": "icontains-any", "value": ["{{a}}"]}]}},
    "defaultTest": {"vars": {"tone": ["dry", "warm"]}, "assert": [{"$ref": "#/assertionTemplates/a"}], "options": {}},
    "tests": [
        "file://tests.*",
        {"path": "data.json"},
        {
            "description": "one",
            "vars": {"input": "{{ 'a' }}", "data": "file://data.yaml"},
            "metadata": {"tags": ["hard"], "must_pass": True},
            "assert": [
                {"type": "equals", "value": "a", "transform": "output.toLowerCase()"},
                {"type": "word-count", "value": {"min": 1}},
                {"type": "is-json", "value": SCHEMA},
                {"type": "llm-rubric", "value": "file://part.txt", "threshold": 0.5},
                {"type": "latency", "threshold": 100},
            ],
        },
    ],
}
_LANGFUSE = [
    {
        "name": "a",
        "type": "chat",
        "prompt": [*CHAT, {"type": "placeholder", "name": "turns"}],
        "config": {"provider": "ollama", "model": "phi4", "top_k": 1, "defaults": {"tone": "dry"}},
    },
    {"name": "a", "version": 2, "type": "text", "prompt": "{{first-name}} @@@langfusePrompt:name=b@@@"},
]
_GITHUB = {
    "model": "openai/gpt-4o",
    "modelParameters": {"temperature": "0.5"},
    "jsonSchema": json.dumps({"schema": SCHEMA}),
    "messages": CHAT,
    "testData": [{"input": "a"}, {"tone": "b"}],
    "evaluators": [{"name": "a", "string": {"endsWith": "a", "contains": "{{tone}}"}}, {"uses": "github/fluency"}],
}
_LLM = {
    "model": "gpt-4o",
    "system": "Be $tone $$",
    "prompt": "${a}",
    "defaults": {"a": 1},
    "options": {"seed": 1},
    "fragments": ["part.txt"],
    "attachments": ["dot.png"],
    "attachment_types": [{"value": PICTURE}],
    "schema_object": SCHEMA,
    "tools": ["clock"],
}
_DESKLLM = {
    "model": {"model": "openai/gpt-4o", "variant": None},
    "system_prompt": [{"id": "a", "text": "{% include 'part.txt' %}", "translations": {"zh": "你"}}],
    "instruction_prompt": [{"examples": [{"input": "a", "output": "b"}], "select": {}}, {"history": "turns"}],
    "purpose_prompt": [{"image": "{{ picture }}"}],
    "variables": {"picture": "dot.png"},
    "sources": {"a": {"file": "part.txt"}},
    "tools": [TOOL | {"mock": "Here"}, {"python": "tools.py:seek"}],
    "agent": {"protocol": "react"},
    "locale": "zh",
    "max_tokens": 9,
}
_PROMPTY = {
    "name": "a",
    "model": {"id": "gpt-4o", "provider": "openai", "configuration": {"type": "azure"}, "options": {"topP": 1}},
    "inputs": [{"name": "turns", "kind": "thread"}, {"name": "picture", "kind": "image", "default": "dot.png"}],
    "sample": "${file:data.yaml}",
    "outputs": {"a": {"kind": "list", "items": {"anyOf": [{"kind": "int", "enumValues": [1]}], "nullable": True}}},
    "tools": [{"name": "find", "kind": "function", "parameters": [{"name": "q", "required": True}]}],
    "template": {"format": {"kind": "jinja2"}},
}
_DOTPROMPT = {
    "model": "googleai/gemini-2.5-flash",
    "config": {"topK": 1},
    "input": {"schema": {"tone?": "string"}, "default": {"picture": PICTURE}},
    "output": {"schema": {"a?(array, some)": {"b": "integer, a count"}, "c?(enum)": ["x"], "(*)": "any"}},
    "toolDefs": [{"name": "find", "inputSchema": SCHEMA}],
    "tools": ["find"],
}
BODIES = {
    "a.prompty": "system:\n{% set a = 1 %}Hi\n{{turns}}\n{% if a %}\nuser[a=1]:\n![x](dot.png){{picture}}{% endif %}",
    "a.prompt": '{{role "system"}}{{#each a as |b|}}{{@key}}{{else}}-{{/each}}{{history}}{{media url=picture}}',
}

# By file name. Those with a body have it under their front matter.
DOCUMENTS = [
    *(("a.json", each) for each in (_OPENAI, _ANTHROPIC, _GEMINI, _RESPONSES, _OLLAMA, CHAT)),
    *(("a.json", each) for each in (_LANGCHAIN, _FEW_SHOT, _LANGFUSE, _DESKLLM)),
    *(("a.yaml", each) for each in (_PROMPTFOO, _GITHUB, _LLM)),
    ("a.jsonl", _BATCH),
    ("a.prompty", _PROMPTY),
    ("a.prompt", _DOTPROMPT),
]


def written(name, document):
    if name == "a.jsonl" and isinstance(document, list):
        return "\n".join(map(json.dumps, document))
    if name in BODIES:
        return f"---\n{json.dumps(document, ensure_ascii=False)}\n---\n{BODIES[name]}"
    return json.dumps(document, ensure_ascii=name != "a.yaml")


def as_yaml(name, document):
    text = yaml.safe_dump(document, sort_keys=False)
    return f"---\n{text}---\n{BODIES[name]}" if name in BODIES else text


@cache
def _folder():
    folder = TemporaryDirectory()
    for name, data in COMPANIONS.items():
        Path(folder.name, name).write_bytes(data)
    return folder


def check_import(name, text):
    """Without a name, the text is pasted. Returns the project, or None after a refusal."""
    with suppress(InputError):
        if name:
            path = Path(_folder().name, name)
            path.unlink(missing_ok=True)  # ext4 waits for the disk when a file is overwritten
            path.write_bytes(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
        imported = convert_file(path) if name else convert_text(text)
        saved = project_text(imported.project)
        try:
            reopened = parse_project(saved, "saved.json")[0]
        except InputError as error:
            raise AssertionError(f"It was imported, but cannot be saved: {error.message}") from None
        assert project_text(reopened) == saved
        return reopened
    return None
