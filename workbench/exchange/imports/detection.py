"""Tells a text's format: by its content, and where that leaves a doubt, by the file's name."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, parse_json
from workbench.core.layers import LONG_NAMES
from workbench.exchange.imports import batch, llm, modelfile
from workbench.exchange.imports.curl import read_curl
from workbench.exchange.imports.deskllm import read_deskllm
from workbench.exchange.imports.documents import Headed, parse_yaml, split_front_matter
from workbench.exchange.imports.dotprompt import read_dotprompt
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.github import read_github
from workbench.exchange.imports.langchain import read_langchain
from workbench.exchange.imports.langfuse import read_langfuse
from workbench.exchange.imports.literals import literal_value
from workbench.exchange.imports.promptfoo import read_promptfoo
from workbench.exchange.imports.prompty import read_prompty
from workbench.exchange.imports.request import is_request, read_messages, read_request
from workbench.exchange.imports.text import read_text

_READERS: dict[str, Callable[[Any, Draft], None]] = {
    "prompty": read_prompty,
    "dotprompt": read_dotprompt,
    "langchain": read_langchain,
    "promptfoo": read_promptfoo,
    "langfuse": read_langfuse,
    "github": read_github,
    "llm": llm.read_llm,
    "modelfile": modelfile.read_modelfile,
    "deskllm": read_deskllm,
    "batch": batch.read_batch,
    "messages": read_messages,
    "request": read_request,
    "curl": read_curl,
    "text": read_text,
}
_JSON, _YAML = (".json", ".jsonl", ".ndjson"), (".yaml", ".yml")
_TEXT = ("", ".txt", ".text", ".md", ".markdown", ".mdx", ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl")
_FENCED = re.compile(r"\s*```[\w-]*[ \t]*\n(.*)\n```\s*", re.DOTALL)
_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*"
_CURL = re.compile(
    r"(?:\s*[\w ]{1,30}:\n)?"  # a caption
    r"(?:[ \t]*(?:#.*|(?:export |set |: |\w+=(?!.*\$\(curl)).*|\| sed .*)?\n)*+[ \t]*(?:[$%>] |\w+=\"?\$\()?"
    r"(?:(?:cat|echo) (?s:.*?)\b)?curl(?:\.exe)?[\s\\^`]+(?:-|['\"^$]|https?:|[\w.-]+[:/])"
)
_STARTS_AS_JSON = re.compile(
    r"""\s*(?P<name>(?:(?:const|let|var) )?\w+\s*=\s*|["']messages["']\s*:\s*)?(?=\[\s*\{|\{\s*(?:["']|\w+\s*:))"""
)
_STARTS_AS_YAML = re.compile(_COMMENTS + r"(?:---\s+)?(?:- )?[\w$-]+:(?:\s|$)")
_SURELY_YAML = re.compile(r"^(?:prompts|providers|_type|modelParameters|testData):", re.MULTILINE)
_FROM = re.compile(r"^[ \t]*FROM[ \t]+\S+[ \t]*$", re.MULTILINE)
_PROMPTY_KEYS = {"inputs", "sample", "template", "outputs", "inputSchema"}
_DOTPROMPT_KEYS = {"input", "config", "output"}
_GITHUB_KEYS = {"modelParameters", "testData", "evaluators", "jsonSchema", "responseFormat"}


class Found(NamedTuple):
    format: str
    document: Any

    @property
    def read(self) -> Callable[[Any, Draft], None]:
        return _READERS[self.format]


def detect(text: str, file_name: str, source: str) -> Found:
    """`file_name` is empty for pasted text, and `source` is what errors call it."""
    if not text.strip():
        raise InputError(tr("It is empty."))
    name, suffix = file_name.lower(), PurePath(file_name).suffix.lower()
    inner = fenced[1] if (fenced := _FENCED.fullmatch(text)) and "\n```" not in fenced[1] else text
    if _CURL.match(inner) or ((suffix == ".sh" or inner.startswith("#!")) and "curl " in inner):
        return Found("curl", inner)
    if found := _as_json(inner, name) or _with_front_matter(inner, suffix, source) or _as_yaml(inner, name, source):
        return found
    starts_as_one = re.match(_COMMENTS + rf"(?:{'|'.join(modelfile.INSTRUCTIONS)})[ \t]", inner)
    if (starts_as_one and _FROM.search(inner)) or ("modelfile" in name and suffix not in (".md", ".markdown")):
        return Found("modelfile", inner)
    if suffix not in _TEXT:
        raise _unknown()
    return Found("text", Headed({}, text))


def _unknown() -> InputError:
    return InputError(
        tr(
            "This is in no format that can be imported. Those are Prompty, Dotprompt, LangChain, promptfoo, Langfuse, "
            "GitHub prompts, llm templates, Modelfiles, deskllm, batch files, message lists, request bodies, curl "
            "commands, and plain text as .txt or .md."
        )
    )


def _as_json(text: str, name: str) -> Found | None:
    start = _STARTS_AS_JSON.match(text)
    if not name.endswith(_JSON) and (start is None or name.endswith(_YAML)):
        return None
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if (
        len(lines) > 1
        and all(line.lstrip("\ufeff \t").startswith("{") for _, line in lines[:2])
        and lines[0][1].rstrip().endswith("}")
    ):
        entries = [parse_json(line.lstrip("\ufeff"), deepest=VALUE_DEPTH, first_line=at) for at, line in lines]
        if _is_batch_line(entries[0]) or is_request(entries[0]):
            return Found("batch", entries)
        if isinstance(entries[0], dict) and "role" in entries[0]:
            return Found("messages", entries)
        raise _unknown()
    try:
        data = parse_json(text, deepest=VALUE_DEPTH)
    except InputError:
        data = literal_value(text[start.end() :]) if start and not name.endswith(_JSON) else None
        if data is None and (name.endswith(_JSON) or re.search(r"""\b(?:role|messages|contents|lc)["']?\s*:""", text)):
            if start and start["name"]:
                cause = tr("It is code with names, calls or a mistake in it, not plain values. Write each value out.")
                raise InputError(cause) from None
            raise
    if found := _of_data(data, is_yaml=False, name=name):
        return found
    if data is None and not name.endswith(_JSON):
        return None
    raise _unknown()


def _is_batch_line(data: Any) -> bool:
    return isinstance(data, dict) and any(is_request(data.get(name)) for name in batch.BODY_NAMES)


def _is_langfuse(data: Any) -> bool:
    if not isinstance(data, dict) or "prompt" not in data:
        return False
    return data.get("type") in ("chat", "text") or ("name" in data and bool(data.keys() & {"labels", "config", "tags"}))


def _of_data(data: Any, *, is_yaml: bool, name: str) -> Found | None:
    if isinstance(data, list) and data and all(isinstance(item, dict) for item in data):
        if _is_langfuse(data[0]):
            return Found("langfuse", data)
        if _is_batch_line(data[0]):
            return Found("batch", data)
        if "lc" in data[0]:
            return Found("langchain", {"_type": "chat", "messages": data})
        return Found("messages", data) if any("role" in item for item in data) else None
    if not isinstance(data, dict):
        return None
    keys = data.keys()
    if "layers" in keys and ("format" in keys or not is_yaml):
        raise InputError(tr("This is a Prompt Workbench project. Open it instead of importing it."))
    if _is_batch_line(data):
        return Found("batch", [data])
    if keys >= {"role", "content"}:
        return Found("messages", [data])
    is_old_langchain = "_type" in keys or (
        "input_variables" in keys and keys & {"template", "template_path", "messages"}
    )
    fitting = {
        "deskllm": keys & LONG_NAMES.keys(),
        "langchain": "lc" in keys or "manifest" in keys or is_old_langchain,
        "promptfoo": "prompts" in keys
        and (keys & {"providers", "targets", "tests", "defaultTest"} or "promptfoo" in name),
        "langfuse": _is_langfuse(data),
        "github": "messages" in keys and (keys & _GITHUB_KEYS or is_yaml),
        "llm": is_yaml and keys & {"system", "prompt"} and (keys <= llm.FIELDS or name.endswith(_YAML)),
        "request": is_request(data) and (keys & {"messages", "contents", "model"}) and not is_yaml,
    }
    return next((Found(each, data) for each, fits in fitting.items() if fits), None)


def _with_front_matter(text: str, suffix: str, source: str) -> Found | None:
    by_name = {".prompty": "prompty", ".prompt": "dotprompt"}.get(suffix)
    if suffix in _YAML:
        return None
    try:
        document = split_front_matter(text, source)
    except InputError:
        if by_name or re.match(r"\s*---\s++(?:.*\n){0,20}?(?:model|inputs?):.*\n(?s:.*?)\n---", text):
            raise
        return None  # a rule in Markdown
    keys = document.head.keys()
    has_role_lines = keys and re.search(r"^(?:system|user):[ \t]*$", document.body, re.MULTILINE)
    if re.search(r"\{\{[~#\s]*role\s+[\"']", document.body) and not keys & _PROMPTY_KEYS:
        return Found("dotprompt", document) if keys or by_name or text.lstrip().startswith("{{") else None
    if keys & _PROMPTY_KEYS or isinstance(document.head.get("model"), dict):
        return Found("prompty", document)
    if keys & _DOTPROMPT_KEYS:
        return Found("dotprompt", document)
    if by_name or has_role_lines:
        return Found(by_name or "prompty", document)
    if "/" in str(document.head.get("model")):
        return Found("dotprompt", document)
    return Found("text", document) if keys & {"name", "description", "title", "model"} else None


def _as_yaml(text: str, name: str, source: str) -> Found | None:
    is_named = name.endswith(_YAML)
    if not (is_named or _STARTS_AS_YAML.match(text)):
        return None
    try:
        data = parse_yaml(text, source)
    except InputError:
        if is_named or _SURELY_YAML.search(text):
            raise
        return None
    if is_named and isinstance(data, str):
        return Found("llm", data)
    found = _of_data(data, is_yaml=True, name=name)
    if found is None and is_named:
        raise _unknown()
    return found
