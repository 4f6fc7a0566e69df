"""Sorts a server's complaint into one of our kinds of error."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from workbench.connections.connection import Access
from workbench.core.errors import ContextTooLargeError, FailureKind, ProviderError
from workbench.core.i18n import tr
from workbench.core.secrets import masked

_LONGEST_QUOTE = 600

_TOO_LARGE = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|exceeds the context window"
    r"|prompt is too long|exceeds the maximum allowed length|exceeded model token limit|range of input length"
    r"|greater than the context length|exceeded max context length|input tokens exceed",
    re.IGNORECASE,
)
_CURRENT_SIZE = re.compile(
    r'(?:n_prompt_tokens": ?|resulted in |requested(?: about|:)? |prompt contains |input length \(|total of )(\d+)',
    re.IGNORECASE,
)
_TARGET_SIZE = re.compile(
    r'(?:n_ctx": ?|context length is |allowed length \(|token limit: |should be \[1, |model with )(\d+)',
    re.IGNORECASE,
)
_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_hard_limit|spend_limit_exceeded|exceeded_current_quota"
    r"|credit balance is too low|Arrearage"
)
_NO_MODEL = re.compile(
    r"model_not_found|invalid.model|not a valid model|unknown model|model.{0,80}(not found|not exist)", re.IGNORECASE
)


def http_failure(status: int, headers: Mapping[str, str], text: str, access: Access, model: str) -> ProviderError:
    # Masked before it is shortened, or half a key would slip through.
    text = masked(text, access.secrets)
    quote, title = _quote(text), access.connection.title
    if access.route.proxy and (status == 407 or "tinyproxy" in headers.get("server", "")):
        proxy = access.route.proxy.url
        return ProviderError(
            "proxy", tr("The proxy {proxy} answered {status}: {quote}", proxy=proxy, status=status, quote=quote)
        )
    if 300 <= status < 400:
        target = masked(headers.get("location", ""), access.secrets)
        message = tr("{title} redirects to {target}. Redirects are not followed; change the address.")
        return ProviderError("bad_request", message.format(title=title, target=target))
    message = tr("{title} answered {status}: {quote}", title=title, status=status, quote=quote)
    if status in (400, 413, 422, 500) and _TOO_LARGE.search(text):
        return _too_large(message, text, model)
    kind = _kind(status, text)
    if kind == "auth":
        message += "\n" + access.key_origin
    elif status == 404 and kind == "bad_request":
        message += "\n" + tr("Check the connection's address.")
    passing = kind in ("rate_limit", "overloaded", "timeout") or status == 409
    passing = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    return ProviderError(kind, message, passing=passing, retry_after=_wait_hint(headers))


def stream_failure(text: str, access: Access, model: str) -> ProviderError:
    """An error that came inside a reply with status 200."""
    text = masked(text, access.secrets)
    message = tr("{title} reported an error: {quote}", title=access.connection.title, quote=_quote(text))
    if _TOO_LARGE.search(text):
        return _too_large(message, text, model)
    return ProviderError("quota" if _QUOTA.search(text) else "stream_error", message)


def unreadable(text: str, access: Access) -> ProviderError:
    message = tr("{title} sent something other than an answer: {quote}")
    quote = _quote(masked(text, access.secrets))
    return ProviderError("stream_error", message.format(title=access.connection.title, quote=quote))


def _kind(status: int, text: str) -> FailureKind:
    if status == 402 or _QUOTA.search(text):
        return "quota"
    if status in (401, 403):
        return "auth"
    if status in (400, 404, 422) and _NO_MODEL.search(text):
        return "model_not_found"
    if status == 429:
        return "rate_limit"
    if status in (408, 504):
        return "timeout"
    return "overloaded" if status >= 500 else "bad_request"


def _too_large(message: str, text: str, model: str) -> ContextTooLargeError:
    current, target = (
        int(found[1]) if (found := size.search(text)) else None for size in (_CURRENT_SIZE, _TARGET_SIZE)
    )
    return ContextTooLargeError(message, current_size=current, target_size=target, model_name=model)


def _quote(text: str) -> str:
    """The server's own words, from JSON in any of the usual shapes or from an HTML page."""
    try:
        said: Any = json.loads(text)
        while isinstance(said, dict) and (name := next(filter(said.get, ("error", "message", "detail")), None)):
            said = said[name]
        words = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    except (ValueError, RecursionError):
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        words = title[1] if title else re.sub(r"<[^<>]*>", " ", text[:10_000])
    words = " ".join(words.encode(errors="replace").decode().split())
    return words[:_LONGEST_QUOTE] + "…" if len(words) > _LONGEST_QUOTE else words or tr("(nothing)")


def _wait_hint(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        if (milliseconds := float(headers["retry-after-ms"])) > 0:
            return milliseconds / 1000
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
