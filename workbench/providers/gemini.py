"""The `gemini` protocol: POST /models/MODEL:streamGenerateContent or :generateContent."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Usage
from workbench.core.messages import Image, Message, Part, Text
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.carrying import laid_out
from workbench.providers.reading import Event, Reader, count, odds, string, total, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import answered_tool, arguments_object, declared, given, split_system

_FOREIGN_CALL = "skip_thought_signature_validator"  # stands for the signature that a call from history lacks
_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "LANGUAGE")


class Gemini(RemoteProvider):
    list_path = "models?pageSize=1000"

    def url(self, question: Question) -> str:
        return chat_url(question.connection, question.model.removeprefix("models/"), streams=question.streams)

    def key_headers(self, connection: Connection, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def body(self, question: Question) -> dict[str, Any]:
        params, schema = question.params, question.output_schema
        system, messages = split_system(question)
        turns: list[dict[str, Any]] = []
        own_ids: dict[str | None, str | None] = {}  # Gemini's own, if it gave any, by ours
        for index, message in enumerate(messages):
            if message.role != "tool":
                parts = _parts(message)
                calls = (part["functionCall"] for part in parts if "functionCall" in part)
                own_ids |= {ours.id: call.get("id") for ours, call in zip(message.tool_calls, calls, strict=True)}
                turns.append({"role": "model" if message.role == "assistant" else "user", "parts": parts})
                continue
            if not index or messages[index - 1].role != "tool":  # the results of one turn share a message
                turns.append({"role": "user", "parts": []})
            response = {"error" if message.is_error else "output": message.text}
            result = given(id=own_ids.get(message.tool_call_id), name=answered_tool(messages, index), response=response)
            turns[-1]["parts"] += [{"functionResponse": result}, *map(_part, message.images)]
        functions = [declared(tool, "parametersJsonSchema") for tool in question.offered]
        settings = given(
            temperature=params.temperature,
            topP=params.top_p,
            maxOutputTokens=params.max_tokens,
            stopSequences=params.stop or None,
            seed=params.seed,
            responseLogprobs=None if params.logprobs is None else True,
            logprobs=params.logprobs or None,
            responseMimeType=None if schema is None else "application/json",
            responseJsonSchema=schema,
        )
        return given(
            systemInstruction={"parts": [{"text": system.text}]} if system else None,
            contents=[*turns, {"role": "model", "parts": [{"text": question.prefix}]}] if question.prefix else turns,
            tools=[{"functionDeclarations": functions}] if functions else None,
            generationConfig=settings or None,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)

    def listed(self, listing: Any) -> Iterator[ModelInfo]:
        for row in listing["models"]:
            if "generateContent" in row.get("supportedGenerationMethods", ["generateContent"]):
                yield ModelInfo(row["name"].removeprefix("models/"), count(row, "inputTokenLimit"))


def _parts(message: Message) -> list[dict[str, Any]]:
    parts = []
    for piece in laid_out(message, _Reader.protocol):
        signature = piece.picked(thoughtSignature=str)
        if piece.call:
            parts.append({"functionCall": piece.picked(id=str) | _part(piece.call)["functionCall"], **signature})
        elif piece.text:
            parts.append({"text": piece.text, **signature})
        elif signature:
            parts.append({"text": "", **piece.picked(text=str, thought=bool), **signature})
    if parts:  # of parallel calls, only the first is signed
        next(part for part in parts if "functionCall" in part).setdefault("thoughtSignature", _FOREIGN_CALL)
    return parts or [_part(part) for part in message.parts if not isinstance(part, Text) or part.text]


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"text": part.text}
    if isinstance(part, Image):
        return {"inlineData": {"mimeType": part.media_type, "data": part.base64}}
    return {"functionCall": {"name": part.name, "args": arguments_object(part)}, "thoughtSignature": _FOREIGN_CALL}


class _Reader(Reader):
    protocol = "gemini"
    finishes = {
        "STOP": "stop",
        "MAX_TOKENS": "length",
        "CONTINUATION": "length",  # the server paused a long answer
        "MALFORMED_FUNCTION_CALL": "error",
        "MISSING_THOUGHT_SIGNATURE": "error",
        **dict.fromkeys(_FILTERS, "filtered"),
    }

    def __init__(self, request: Request, access: Access) -> None:
        super().__init__(request, access)
        self._place = 0

    def chunks(self, event: Event) -> Iterator[Chunk]:
        feedback = event.get("promptFeedback") or {}
        if reason := string(feedback.get("blockReason")):
            self.reason, self.refusal = reason, string(feedback.get("blockReasonMessage")) or reason
        for candidate in event.get("candidates") or ():
            if not candidate.get("index"):
                yield from self._candidate(candidate)
        if usage := event.get("usageMetadata"):
            thoughts = count(usage, "thoughtsTokenCount")
            yield Usage(
                count(usage, "promptTokenCount"),
                total(count(usage, "candidatesTokenCount"), thoughts),
                count(usage, "cachedContentTokenCount"),
                reasoning_tokens=thoughts,
            )

    def _candidate(self, candidate: Event) -> Iterator[Chunk]:
        for part in (candidate.get("content") or {}).get("parts") or ():
            if call := part.get("functionCall"):
                yield self.tool_call(None, call.get("name"), call.get("args"), call.get("id"))
            self._keep(part)
            yield from written(reasoning=part.get("text")) if part.get("thought") else written(part.get("text"))
        table = candidate.get("logprobsResult") or {}
        for chosen, top in zip_longest(table.get("chosenCandidates") or (), table.get("topCandidates") or ()):
            # Google leaves out a number that is zero.
            others = [(each.get("token"), each.get("logProbability", 0)) for each in (top or {}).get("candidates", ())]
            yield odds(chosen.get("token"), chosen.get("logProbability", 0), others)
        self.reason = string(candidate.get("finishReason")) or self.reason

    def _keep(self, part: Event) -> None:
        """Unsigned text is joined. A signature must go back on the very part that had it."""
        call, signature = part.get("functionCall"), {"thoughtSignature": part.get("thoughtSignature")}
        text = None if part.get("thought") else part.get("text")
        if not (call or part.get("thoughtSignature")):
            self.kept.extend(self._place, "text", "text", text)
            return
        if call:
            self.kept.put(self._place + 1, "call", {"id": call.get("id") or None, **signature})
        else:
            fields = {"text": part.get("text"), "thought": part.get("thought"), **signature}
            self.kept.put(self._place + 1, "text" if text else "own", fields)
        self._place += 2
