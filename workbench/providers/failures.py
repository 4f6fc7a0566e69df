"""Sorts a server's complaint into one of our kinds of error."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from workbench.connections.access import Access
from workbench.core.errors import ContextTooLargeError, FailureKind, ProviderError
from workbench.core.i18n import tr
from workbench.core.secrets import masked
from workbench.providers import limits
from workbench.providers.base import Request

_LONGEST_QUOTE = 600
_WORDS_UNDER = ("error_description", "error_msg", "error", "message", "detail")

_TOO_LARGE = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|exceeds the context window"
    r"|prompt is too long|exceeds the maximum allowed length|exceeded model token limit|range of input length"
    r"|greater than the context length|exceeded max context length|input tokens exceed"
    r"|exceeds the maximum number of tokens|exceeds the (available )?context (length|size)|prompt tokens too long"
    r'|"code": ?"?1261\b',
    re.IGNORECASE,
)
_CURRENT_SIZE = re.compile(
    r'(?:n_prompt_tokens": ?|resulted in |requested(?: about|:)? |prompt contains |input length \(|total of '
    r"|too long: |token count \()(\d{1,15})\b",
    re.IGNORECASE,
)
_TARGET_SIZE = re.compile(
    r'(?:n_ctx": ?|context length is |allowed length \(|token limit: |should be \[1, |model with '
    r"|tokens > |tokens allowed \(|configured limit of )(\d{1,15})\b",
    re.IGNORECASE,
)
_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_hard_limit|spend_limit_exceeded|exceeded_current_quota"
    r"|credit balance is too low|Arrearage|billing_error|enforced_spend_limit_reached"
    r'|"quotaId": ?"[^"]*PerDay|"code": ?"(1113|130[89]|131[013-9]|132[01])"'
)
_NO_MODEL = re.compile(
    r"model_not_found|invalid.model|not a valid model|unknown model|model.{0,80}(not found|not exist)"
    r'|DeploymentNotFound|"model: |supported API model names',
    re.IGNORECASE,
)
_OVERLOADED = re.compile(r'overloaded_error|server_is_overloaded|"code": ?"1305"|"UNAVAILABLE"|server busy')
_RATE_LIMIT = re.compile(r'rate_limit_e|"RESOURCE_EXHAUSTED"|"Throttling|"code": ?(429|"1302")')
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_client")
_NO_TOOLS = re.compile(r"not support tools|support tool use|enable-auto-tool-choice|tools param requires")
_PASSING = ("rate_limit", "overloaded", "timeout")
# How servers name what we call so. A complaint about the prefix often names a parameter as well.
_PREFIX = re.compile(
    r"prefill|ending with a model turn|expected last role|(must|should) end with a user|final assistant"
    r"|last (message|role|turn)|continue_final_message|\bprefix\b|\bpartial\b|must be an odd",
    re.IGNORECASE,
)
_PARAMETERS = {
    "temperature": r"temperature",
    "top_p": r"top_?p\b",
    "max_tokens": r"max_?(completion_|output_?)?tokens|num_predict",
    "stop": r"\bstop(_?sequences)?\b",
    "seed": r"(\b|_)seed\b",
    "reasoning": r"reasoning[_.]effort|\breasoning\b(?! model)|think|\beffort\b",
    "logprobs": r"logprobs",
}


def http_failure(
    status: int, headers: Mapping[str, str], text: str, access: Access, request: Request | None
) -> ProviderError:
    text = _masked_start(text, access)
    quote, title = _quote(text).removeprefix(f"{status} "), access.connection.title
    if access.route.proxy and (status == 407 or "tinyproxy" in headers.get("server", "")):
        proxy = access.route.proxy.url
        message = tr("The proxy {proxy} answered {status}: {quote}", proxy=proxy, status=status, quote=quote)
        advice = "\n" + tr("Check the proxy's user and password.") if status in (401, 407) else ""
        return ProviderError("proxy", message + advice)
    if 300 <= status < 400:
        target = masked(headers.get("location", ""), access.secrets)
        message = tr("{title} redirects to {target}. Redirects are not followed; change the address.")
        return ProviderError("bad_request", message.format(title=title, target=target))
    message = tr("{title} answered {status}: {quote}", title=title, status=status, quote=quote)
    too_large = status in (400, 413, 422, 500) and _TOO_LARGE.search(text)
    error = _failure("context_too_large" if too_large else _kind(status, text), message, text, access, request)
    if _NO_TOOLS.search(text):
        error.message += "\n" + react_advice()
    elif status == 404 and error.kind == "bad_request":
        error.message += "\n" + tr("Check the connection's address.")
    error.passing = {"true": True, "false": False}.get(
        headers.get("x-should-retry", ""), error.passing or status == 409
    )
    if (wait := _wait_hint(headers)) is not None:
        error.retry_after = wait
    return error


def stream_failure(
    text: str, access: Access, request: Request | None, kind: FailureKind | None = None
) -> ProviderError:
    """An error that came inside a reply with status 200."""
    text = _masked_start(text, access)
    message = tr("{title} reported an error: {quote}", title=access.connection.title, quote=_quote(text))
    signs: dict[FailureKind, re.Pattern[str]] = {
        "context_too_large": _TOO_LARGE,
        "quota": _QUOTA,
        "overloaded": _OVERLOADED,
        "rate_limit": _RATE_LIMIT,
    }
    kind = kind or next((name for name, sign in signs.items() if sign.search(text)), "stream_error")
    return _failure(kind, message, text, access, request)


def react_advice() -> str:
    return tr(
        'The ReAct protocol works with any model: set "agent": {"protocol": "react"}, '
        "or choose it under Tools… in the window."
    )


def unreadable(text: str, access: Access) -> ProviderError:
    message = tr("{title} sent something other than an answer: {quote}")
    quote = _quote(_masked_start(text, access))
    return ProviderError("stream_error", message.format(title=access.connection.title, quote=quote))


def shortened(words: str, access: Access) -> str:
    return _one_line(_masked_start(words, access))


def _masked_start(text: str, access: Access) -> str:
    """Masked before it is shortened, or half a key would slip through."""
    return masked(text, access.secrets)[: limits.COMPLAINT_BYTES]


def _kind(status: int, text: str) -> FailureKind:
    if status == 402 or _QUOTA.search(text):
        return "quota"
    if status in (401, 403) or _BAD_KEY.search(text):
        return "auth"
    if status in (400, 404, 422) and _NO_MODEL.search(text):
        return "model_not_found"
    if status == 429:
        return "overloaded" if _OVERLOADED.search(text) else "rate_limit"
    if status in (408, 504):
        return "timeout"
    return "overloaded" if status >= 500 else "bad_request"


def _failure(kind: FailureKind, message: str, text: str, access: Access, request: Request | None) -> ProviderError:
    """Adds the likely fix."""
    if kind == "context_too_large":
        if access.connection.wire == "ollama":
            fix = tr("Shorten the prompt, or widen the context with this under “extra”:")
            message += f'\n{fix} {{"options": {{"num_ctx": 16384}}}}'
        current, target = (
            int(found[1]) if (found := size.search(text)) else None for size in (_CURRENT_SIZE, _TARGET_SIZE)
        )
        model = request.model if request else ""
        return ContextTooLargeError(message, current_size=current, target_size=target, model_name=model)
    if kind == "auth":
        message += "\n" + access.key_origin
    elif kind == "quota":
        message += "\n" + tr("Check the account's credit and limits.")
    elif kind == "model_not_found" and request and access.connection.preset == "ollama":
        message += "\n" + tr("Check the name, or run: ollama pull {model}", model=request.model)
    elif kind == "model_not_found":
        message += "\n" + tr("Check the name against the provider's list of models.")
    delay = re.search(r'"retryDelay": ?"(\d{1,9}(\.\d+)?)s"', text)
    return ProviderError(
        kind,
        message,
        passing=kind in _PASSING,
        retry_after=float(delay[1]) if delay else None,
        refused=_refused(text, request.refusable) if request and kind == "bad_request" else None,
    )


def _refused(text: str, held: tuple[str, ...]) -> str | None:
    """Which of the things that the request held the server complains of: the one that it names first."""
    words = _quote(text)
    if "prefix" in held and _PREFIX.search(words):
        return "prefix"
    field = re.search(r'"param": ?"([^"]+)"', text)
    for said in (field[1] if field else "", words):
        named = {
            found.start(): name
            for name, pattern in _PARAMETERS.items()
            if name in held and (found := re.search(pattern, said, re.IGNORECASE))
        }
        if named:
            return named[min(named)]
    return None


def _quote(text: str) -> str:
    """The server's own words, from JSON in any of the usual shapes or from an HTML page."""
    try:
        said: Any = json.loads(text)
        while isinstance(said, dict) and (name := next(filter(said.get, _WORDS_UNDER), None)):
            said = said[name]
        words = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    except (ValueError, RecursionError):
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        words = title[1] if title else re.sub(r"<[^<>]*>", " ", text[:10_000])
    return _one_line(words)


def _one_line(words: str) -> str:
    words = " ".join(words.encode(errors="replace").decode().split())
    return words[:_LONGEST_QUOTE] + "…" if len(words) > _LONGEST_QUOTE else words or tr("(nothing)")


def _wait_hint(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        if (milliseconds := float(headers["retry-after-ms"])) > 0:
            return milliseconds / 1000
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        from email.utils import parsedate_to_datetime

        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
