"""What an exported module must do to make the workbench's own request, in either language."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from workbench.calls import adapt_messages
from workbench.calls.display import header_variables, key_variables, secret_variables
from workbench.calls.prepare import Call
from workbench.calls.retries import LONGEST_HINT_SECONDS
from workbench.connections.access import Access
from workbench.connections.protocols import raw_protocol
from workbench.connections.proxies import DIRECT, choose_route
from workbench.core import tokens
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.messages import Message, Span, Text
from workbench.core.params import DEFAULT_RETRIES
from workbench.exchange.exports.calling import server_of
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import Example, History, Part, Picture, Words
from workbench.providers.catalogue import Abilities, abilities
from workbench.providers.ernie_token import signed_url, token_url
from workbench.providers.remote import RemoteProvider

# The fields of the body that the module writes itself.
_PROMPT_FIELDS = {
    "openai-chat": ("messages",),
    "openai-responses": ("instructions", "input"),
    "openai-completions": ("prompt",),
    "anthropic": ("system", "messages"),
    "gemini": ("systemInstruction", "contents"),
    "ollama": ("messages", "prompt"),
    "ernie-token": ("system", "messages"),
}
MARK = "\0"  # around what stands for code in an address or a header, which cannot hold one


class Header(NamedTuple):
    name: str
    text: str
    variables: tuple[str, ...] = ()  # the value of the first that is set follows the text


class Program:
    """The templates in `resources/exports` read it."""

    prefix_instruction = adapt_messages.PREFIX_INSTRUCTION
    shortest_cached = adapt_messages.SHORTEST_CACHED
    token_pattern = tokens.ASCII_TOKEN.pattern
    tokens_per_other_character = tokens.TOKENS_PER_OTHER_CHARACTER
    longest_wait = LONGEST_HINT_SECONDS

    def __init__(self, outline: Outline) -> None:
        self._outline, self._connection = outline, server_of(outline)
        self.has_prefix = bool(outline.prefix)
        bare, call = self._probe(with_prefix=False), self._probe(with_prefix=self.has_prefix)
        wire = self._connection.wire
        self.is_raw, self.protocol = call.is_raw, (raw_protocol(wire) if call.is_raw else None) or wire
        if self.protocol not in _PROMPT_FIELDS or not isinstance(call.provider, RemoteProvider):
            raise InputError(tr("No code can be written for the protocol “{name}”. Export curl instead.", name=wire))
        self._read_parts()
        self._read_request(bare, call)
        self._read_access(call)
        able = abilities(self._connection, outline.model, self.protocol)
        self.cache_marks = able.cache_marks and not self.is_raw and self._may_be_cached()
        self.has_parts = self.has_pictures or self.cache_marks
        self.alternating_roles, self.calls_need_reasoning = able.alternating_roles, able.calls_need_reasoning
        self.call_ids = able.call_ids.pattern if able.call_ids else ""
        self.adaptations = [name for name, is_needed in self._adaptations(able) if is_needed]
        finishes = call.provider.reader(call.request, Access(self._connection, choose_route("", DIRECT))).finishes
        self.failing_reasons = [reason for reason, finish in finishes.items() if finish == "error"]
        self.streams_lines = call.provider.streams_lines and self.streams

    def _probe(self, *, with_prefix: bool) -> Call:
        """All but the prompt's own fields are the same in every request."""
        today, span = self._outline.today, Span("?", "purpose", "")
        images = tuple(image for message in today.prompt.messages for image in message.images)
        prompt = replace(
            today.prompt, messages=(Message("user", (Text((span,)), *images)),), prefix=(span,) * with_prefix
        )
        return self._outline.bench.prepare(replace(today, prompt=prompt), self._connection)

    def _read_parts(self) -> None:
        parts = self._outline.parts
        self.has_examples = any(isinstance(part, Example) for part in parts)
        self.has_history = any(isinstance(part, History) for part in parts)
        self.has_pictures = any(isinstance(part, Picture) for part in parts)
        is_named = any(isinstance(part, Picture) and not part.path.is_literal for part in parts)
        self.pictures_folder = self._outline.files_folder if is_named else ""
        if self.has_pictures and (self.is_raw or self.protocol == "ernie-token"):
            raise InputError(tr("{model} cannot be sent a picture in this way.", model=self._outline.order.entry.model))

    def _read_request(self, bare: Call, call: Call) -> None:
        own, params = _PROMPT_FIELDS[self.protocol], self._outline.params
        for name in (name for name in own if name in (params.extra or {})):
            raise InputError(tr("“extra” replaces “{name}”, so the request would not hold the prompt.", name=name))
        self.settings = {name: value for name, value in bare.request.body.items() if name not in own}
        self.prefix_settings = {n: v for n, v in call.request.body.items() if n not in own and n not in self.settings}
        native = self._connection.vendor.prefix
        self.prefix_message_fields = native.message_fields if native else {}
        self.continues_prefix = self.has_prefix and call.prefix_mode == "native"
        self.echoes_prefix, self.own_stops, self.streams = call.echoes_prefix, call.own_stops, call.request.streams
        self.url, self.prefix_url, self.timeout = bare.request.url, call.request.url, call.request.timeout
        self.retries = DEFAULT_RETRIES if params.retries is None else params.retries

    def _read_access(self, call: Call) -> None:
        connection, keys = self._connection, key_variables(self._connection)
        extra = [Header(name, "", (variable,)) for name, variable in header_variables(connection).items()]
        sent = call.provider.headers(connection, MARK if connection.needs_key or connection.key_variables else "")
        own = [
            Header(name, text.removesuffix(MARK), keys if MARK in text else ())
            for name, text in {**sent, "User-Agent": "prompt-workbench-export"}.items()
            if name.lower() not in (header.name.lower() for header in extra)
        ]
        self.optional_key = next((header for header in own if header.variables and not connection.needs_key), None)
        self.headers = [header for header in (*own, *extra) if header != self.optional_key]
        self.halves = {"key": keys, "secret": secret_variables(connection)} if connection.takes_secret else {}
        self.token_url = token_url(connection, f"{MARK}key{MARK}", f"{MARK}secret{MARK}") if self.halves else ""
        self.signed_url = signed_url(self.url, f"{MARK}token{MARK}").replace(self.url, f"{MARK}url{MARK}")
        read = [*(header.variables for header in self.headers if header.variables), *self.halves.values()]
        self.secrets = [variables[0] for variables in read]
        self.secret_variables = [name for names in (*read, keys if self.optional_key else ()) for name in names]
        if connection.proxy:
            self._outline.drop(
                tr("The connection's proxy is not carried. Set HTTPS_PROXY, and for Node also NODE_USE_ENV_PROXY=1.")
            )
        if connection.ca_file:
            self._outline.drop(
                tr("The connection's CA file is not carried. Set SSL_CERT_FILE, or NODE_EXTRA_CA_CERTS for Node.")
            )

    def _may_be_cached(self) -> bool:
        size = 0
        for part in filter(is_stable, self._outline.parts):
            texts = [part.template] if isinstance(part, Words) else []
            texts += [part.input, part.output] if isinstance(part, Example) else []
            if isinstance(part, History) or not all(text.is_literal for text in texts):
                return True
            size += sum(tokens.estimate_tokens(text.literal) + 2 for text in texts)  # with its separator
        return size >= self.shortest_cached

    def _adaptations(self, able: Abilities) -> Iterator[tuple[str, bool]]:
        """In the order of `calls.prepare`."""
        yield "emulate_prefix", self.has_prefix and not self.continues_prefix
        if not self.is_raw:
            yield "gather_system", able.one_system
            yield "trim_prefix", self.continues_prefix and not able.trailing_whitespace
            yield "alternate_roles", able.alternating_roles
            yield "join_user_to_result", self.has_history and not able.user_after_result
            yield "fit_call_ids", self.has_history and bool(self.call_ids)
            yield "mark_for_cache", self.cache_marks


def is_stable(part: Part) -> bool:
    return part.layer in adapt_messages.STABLE_LAYERS


def with_code(text: str, code: Mapping[str, str], literal: Callable[[str], str]) -> str:
    """An expression for a text with marks in it."""
    pieces = text.split(MARK)
    return " + ".join(code[each] if at % 2 else literal(each) for at, each in enumerate(pieces) if each)
