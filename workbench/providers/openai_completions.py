"""The `openai-completions` protocol: POST /completions with one text, answered in the framing of chat."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from workbench.connections.access import Access
from workbench.connections.protocols import raw_url
from workbench.core.chunks import Chunk
from workbench.providers.base import Question, Request
from workbench.providers.openai_chat import ChatReader, sampling_fields, stream_fields
from workbench.providers.reading import Event, Reader, listed_odds, odds, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import given


class OpenAICompletions(RemoteProvider):
    def url(self, question: Question) -> str:
        return raw_url(question.connection)

    def body(self, question: Question) -> dict[str, Any]:
        body = given(model=question.model, prompt=question.raw_text) | sampling_fields(question)
        return body | given(logprobs=question.params.logprobs) | stream_fields(question)

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)


class _Reader(ChatReader):
    def choice_chunks(self, choice: Event) -> Iterator[Chunk]:
        yield from written(choice.get("text"))
        table = choice.get("logprobs") or {}
        yield from listed_odds(table.get("content"))  # llama.cpp answers in the shape of chat
        columns = (table.get(name) or () for name in ("tokens", "token_logprobs", "top_logprobs"))
        for token, logprob, others in zip_longest(*columns):
            yield odds(token, logprob, list((others or {}).items()))
