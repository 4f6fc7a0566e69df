"""The key under which an answer is cached. With another, every stored answer would be paid for again."""

import hashlib
import json

from workbench.calls.prepare import Call

KEY_BYTES = 16

_HOW_IT_ARRIVES = ("stream", "stream_options")


def call_key(call: Call, sample: int = 0) -> bytes:
    """The same for calls that one answer serves, whether it is streamed or comes from a batch."""
    body = {name: value for name, value in call.request.body.items() if name not in _HOW_IT_ARRIVES}
    asked = [call.connection.name, call.request.url, body, call.own_stops, call.prefix, sample]
    return hashlib.sha256(json.dumps(asked).encode()).digest()[:KEY_BYTES]
