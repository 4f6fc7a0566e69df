"""Adapts a composition to one model. Preview and run both get their request from here."""

from dataclasses import dataclass, replace
from typing import Literal

from workbench.calls import adapt_messages as adapt
from workbench.calls.adapt_params import Fitted, fit_params
from workbench.calls.compose import Composition
from workbench.connections.connection import Connection
from workbench.connections.protocols import raw_protocol
from workbench.core.errors import InputError
from workbench.core.i18n import tr, tr_shipped
from workbench.core.messages import joined
from workbench.core.phrases import sentences
from workbench.project.schema import split_model
from workbench.providers.base import Provider, Question, Request
from workbench.providers.catalogue import Abilities, abilities, retirement_hint
from workbench.providers.failures import react_advice
from workbench.providers.registry import Providers
from workbench.providers.writing import merged
from workbench.rendering.prompt import RenderedPrompt

PrefixMode = Literal["native", "emulated"]

_REFUSABLE = ("temperature", "top_p", "max_tokens", "stop", "seed", "reasoning", "logprobs")


@dataclass(frozen=True, slots=True)
class Call:
    composition: Composition
    connection: Connection
    provider: Provider
    prompt: RenderedPrompt  # as adapted, with a note for each adaptation
    request: Request
    prefix_mode: PrefixMode
    own_stops: tuple[str, ...]  # those that the provider cannot take
    echoes_prefix: bool = False  # the reply will repeat the prefix
    is_raw: bool = False  # the prompt is sent as one plain text
    context_size: int | None = None

    @property
    def model(self) -> str:
        return self.composition.entry.model

    @property
    def prefix(self) -> str:
        """As the model gets it, which may be trimmed."""
        return (self.prompt if self.prefix_mode == "native" else self.composition.prompt).prefix_text


def prepare(composition: Composition, connection: Connection, providers: Providers) -> Call:
    """Sends nothing and reads no key."""
    entry, schema = composition.entry, composition.project.output_schema
    model = split_model(entry.model)[1]
    is_raw = entry.mode == "raw" or connection.wire == "openai-completions"
    protocol = raw_protocol(connection.wire) if is_raw else connection.wire
    if protocol is None:
        raise InputError(tr("{model} is set to raw completion, which its protocol does not offer.", model=entry.model))
    _check(composition, is_raw=is_raw)
    provider, able = providers.get(protocol), abilities(connection, model, protocol)
    able = able.model_copy(update={"most_stops": 0}) if entry.own_stops else able
    fitted = fit_params(composition.params, able, model)
    continues = (is_raw or able.prefix) and "prefix" not in fitted.refused
    mode: PrefixMode = "native" if entry.prefix == "native" or (entry.prefix == "auto" and continues) else "emulated"
    prompt = _adapted(composition.prompt, able, mode, connection.title, continues=continues, is_raw=is_raw)
    notes = [retirement_hint(able, model), able.warning and tr_shipped(able.warning), *fitted.notes]
    if schema is not None and "output_schema" in fitted.refused:
        schema = None
        notes.append(tr("{model} does not take “{name}” here, so it is not sent.", model=model, name="output_schema"))
    notes.append(_tools_note(prompt, able, fitted, connection, model, is_raw=is_raw))
    raw_text = joined(prompt.as_plain_text()) if is_raw else None
    question = Question(connection, model, prompt.messages, prompt.prefix_text, fitted.params, schema, raw_text)
    question = replace(question, tools=prompt.tools, may_call=prompt.may_call)
    request = _completed(provider.build(question), question, fitted, composition)
    echoed = connection.vendor.prefix.echoed if connection.vendor.prefix and prompt.prefix and not is_raw else "never"
    return Call(
        composition,
        connection,
        provider,
        adapt.noted(prompt, *filter(None, notes), *request.notes),
        request,
        mode,
        fitted.own_stops,
        echoes_prefix=echoed == "always" or (echoed == "unstreamed" and not request.streams),
        is_raw=is_raw,
        context_size=able.context_size or provider.context_size(model),
    )


def _check(composition: Composition, *, is_raw: bool) -> None:
    if composition.project.output_schema is not None and (is_raw or composition.prompt.prefix):
        raise InputError(tr("“output_schema” cannot be used together with a prefix or raw completion."))
    if is_raw and any(message.images for message in composition.prompt.messages):
        raise InputError(tr("Raw completion cannot carry an image. Remove the image, or use chat."))


def _tools_note(
    prompt: RenderedPrompt, able: Abilities, fitted: Fitted, connection: Connection, model: str, *, is_raw: bool
) -> str | None:
    """Tools are never left out in silence, as the model would then make up their results."""
    if not prompt.tools:
        return None
    if connection.is_embedded:
        cause = tr("The embedded model has no native tool calls.")
    elif is_raw:
        cause = tr("Raw completion has no native tool calls.")
    elif "tools" in (*able.lacks, *able.refuses):
        cause = tr("{model} has no native tool calls.", model=model)
    elif "tools" in fitted.refused and prompt.may_call:
        note = tr("{model} refuses tools over this protocol while it reasons. Use the protocol “openai-responses”.")
        return note.format(model=model)
    else:
        return None
    raise InputError(sentences(cause, react_advice()))


def _adapted(
    prompt: RenderedPrompt, able: Abilities, mode: PrefixMode, title: str, *, continues: bool, is_raw: bool
) -> RenderedPrompt:
    if prompt.prefix and mode == "emulated":
        note = tr("The prefix is emulated: the model is told to start with it, and may not.")
        prompt = adapt.noted(adapt.with_emulated_prefix(prompt), note)
    elif prompt.prefix and not continues:
        prompt = adapt.noted(prompt, tr("{title} is not known to continue a prefix, and may ignore it.", title=title))
    if is_raw:
        return prompt
    if able.one_system:
        prompt = adapt.with_one_system(prompt, title)
    if not able.trailing_whitespace:
        prompt = adapt.with_trimmed_prefix(prompt, title)
    if able.alternating_roles:
        prompt = adapt.with_alternating_roles(prompt, title)
    if not able.user_after_result:
        prompt = adapt.with_no_user_after_result(prompt, title)
    if able.call_ids:
        prompt = adapt.with_fitting_call_ids(prompt, able.call_ids, title)
    return adapt.with_cache_marks(prompt) if able.cache_marks else prompt


def _completed(request: Request, question: Question, fitted: Fitted, composition: Composition) -> Request:
    """Adds what no protocol writes itself: the vendor's switch for reasoning, and `extra`."""
    body, extra = merged(request.body, fitted.reasoning_fields), fitted.params.extra or {}
    replaced = [name for name, value in extra.items() if name in body and not isinstance(value, dict)]
    notes = [tr("“extra” replaces “{name}” in the request.", name=name) for name in replaced]
    # Unsetting a parameter mends nothing if the value was our default.
    held = [n for n in _REFUSABLE if None not in (getattr(fitted.params, n), getattr(composition.params, n))]
    return replace(
        request,
        body=merged(body, extra),
        notes=(*request.notes, *notes),
        streams=bool(extra.get("stream", question.streams)),
        refusable=("prefix", *held) if question.prefix and question.raw_text is None else tuple(held),
    )
