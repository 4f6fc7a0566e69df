"""Made-up replies in each protocol's shape, so that one scenario can run against all of them."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.projects import KEY
from tests.support.server import DONE, Reply, delta, event, usage

SECRET = "test-secret-1111-planted"
TOKEN = "24.test-token-2222-planted"


def body(data):
    return json.dumps(data, ensure_ascii=False).encode()


def line(data):
    return body(data) + b"\n"


def grant(token=TOKEN):
    return Reply([body({"access_token": token, "expires_in": 2592000})])


@dataclass(frozen=True)
class Wire:
    """Every finished reply counts 11 tokens in and 7 out."""

    name: str
    path: str
    piece: Callable  # text -> bytes
    end: Callable  # cut at the token limit -> bytes
    whole: Callable  # text -> the unstreamed body
    error: Callable  # message -> bytes inside a stream

    def connect(self, connect, monkeypatch, preset="custom", **settings):
        monkeypatch.setenv("TEST_SECRET", SECRET)
        secret = {"secret_variable": "TEST_SECRET"} if self.name == "ernie-token" else {}
        connect(preset, protocol=self.name, key=KEY, **secret, **settings)

    def script(self, *replies):
        return [grant(), *replies] if self.name == "ernie-token" else list(replies)

    def says(self, *pieces, cut=False):
        return Reply([*(self.piece(each) if isinstance(each, str) else each for each in pieces), self.end(cut)])


_OPENAI = {"prompt_tokens": 11, "completion_tokens": 7}
_COUNTS = {"input_tokens": 11, "output_tokens": 7}


def _openai_error(message):
    return event({"error": {"message": message}})


def _response(text=None, cut=False):
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}] if text else []
    details = {"reason": "max_output_tokens"} if cut else None
    return {
        "status": "incomplete" if cut else "completed",
        "incomplete_details": details,
        "output": output,
        "usage": _COUNTS,
    }


def _candidate(text, reason=None):
    counts = {"usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7}} if reason else {}
    return {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}], **counts}


def _ollama_end(text="", cut=False):
    reason = "length" if cut else "stop"
    return {"message": {"content": text}, "done": True, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 7}


WIRES = [
    Wire(
        "openai-chat",
        "/v1/chat/completions",
        delta,
        lambda cut: delta(finish="length" if cut else "stop") + usage(11, 7) + DONE,
        lambda text: {"choices": [{"message": {"content": text}, "finish_reason": "stop"}], "usage": _OPENAI},
        _openai_error,
    ),
    Wire(
        "openai-completions",
        "/v1/completions",
        lambda text: event({"choices": [{"text": text}]}),
        lambda cut: event({"choices": [{"finish_reason": "length" if cut else "stop"}]}) + usage(11, 7) + DONE,
        lambda text: {"choices": [{"text": text, "finish_reason": "stop"}], "usage": _OPENAI},
        _openai_error,
    ),
    Wire(
        "openai-responses",
        "/v1/responses",
        lambda text: event({"type": "response.output_text.delta", "delta": text}),
        lambda cut: event({"type": f"response.{'incomplete' if cut else 'completed'}", "response": _response(cut=cut)}),
        _response,
        lambda message: event({"type": "response.failed", "response": {"error": {"message": message}}}),
    ),
    Wire(
        "anthropic",
        "/v1/messages",
        lambda text: event({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}),
        lambda cut: (
            event(
                {
                    "type": "message_delta",
                    "delta": {"stop_reason": "max_tokens" if cut else "end_turn"},
                    "usage": _COUNTS,
                }
            )
            + event({"type": "message_stop"})
        ),
        lambda text: {
            "type": "message",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": _COUNTS,
        },
        lambda message: event({"type": "error", "error": {"type": "api_error", "message": message}}),
    ),
    Wire(
        "gemini",
        "/v1beta/models/tiny:streamGenerateContent?alt=sse",
        lambda text: event(_candidate(text)),
        lambda cut: event(_candidate("", "MAX_TOKENS" if cut else "STOP")),
        lambda text: _candidate(text, "STOP"),
        _openai_error,
    ),
    Wire(
        "ollama",
        "/api/chat",
        lambda text: line({"message": {"content": text}, "done": False}),
        lambda cut: line(_ollama_end(cut=cut)),
        _ollama_end,
        lambda message: line({"error": message}),
    ),
    Wire(
        "ernie-token",
        f"/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/tiny?access_token={TOKEN}",
        lambda text: event({"result": text, "is_end": False}),
        lambda cut: event({"result": "", "is_end": True, "is_truncated": cut, "usage": _OPENAI}),
        lambda text: {"result": text, "usage": _OPENAI},
        lambda message: event({"error_code": 336000, "error_msg": message}),
    ),
]
BY_NAME = {wire.name: wire for wire in WIRES}
