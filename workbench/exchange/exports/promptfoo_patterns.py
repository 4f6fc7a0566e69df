"""Translates a regular expression from Python's syntax to JavaScript's, where both can mean the same."""

import re

_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
_CLASS_PARTS = {"w": _WORD, "d": r"\p{Nd}", "D": r"\P{Nd}", "s": r"\s", "S": r"\S"}
_EDGE = rf"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))"
_OUTSIDE = {"w": f"[{_WORD}]", "W": f"[^{_WORD}]", "b": _EDGE, "B": f"(?!{_EDGE})", "A": "^", "Z": "$"}
_SYNTAX = r"^$\.*+?()[]{}|/"
_FLAGS = re.compile(r"\(\?([ims]+)\)")
_TOKEN = re.compile(
    r"""(?P<group>\((?:\?(?::|=|!|<=|<!|P?<\w+>)|(?![?*])))
      | (?P<repeat>(?:[*+?]|\{(?:\d+|\d+,\d*|,\d+)\})\??)(?![+*?])
      | (?P<set>\[\^?\]?(?:[^]\[\\]|\\.)*\])
      | (?P<escape>\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|p\{[A-Z][a-z]?\}|.))
      | (?P<brace>\{(?![\d,eids]))
      | (?P<other>[^(*+?\[{])""",
    re.VERBOSE | re.DOTALL,
)
_IN_SET = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|p\{[A-Z][a-z]?\}|.)|.", re.DOTALL)


class _UnequalError(Exception):
    pass


def javascript_pattern(pattern: str, *, ignore_case: bool = False) -> tuple[str, str] | None:
    """The source, which may stand between slashes, and its flags."""
    inline = _FLAGS.match(pattern)
    flags, at, pieces = inline[1] if inline else "", inline.end() if inline else 0, []
    try:
        while at < len(pattern):
            if not (token := _TOKEN.match(pattern, at)):
                return None
            pieces.append(_translated(token.lastgroup, token[0], flags))
            at = token.end()
    except _UnequalError:
        return None
    return "".join(pieces), "iu" if ignore_case or "i" in flags else "u"


def _translated(kind: str | None, text: str, flags: str) -> str:
    if kind == "group":
        return "(" if re.match(r"\(\?P?<\w", text) else text
    if kind == "repeat":
        return text.replace("{,", "{0,")
    if kind == "set":
        start = "[^" if text.startswith("[^") else "["
        parts = _IN_SET.findall(text[len(start) : -1])
        return start + "".join(_in_set(parts, at) for at in range(len(parts))) + "]"
    if kind == "escape":
        return _OUTSIDE.get(text[1]) or _escape(text)
    special = {
        ".": r"[\s\S]" if "s" in flags else r"[^\n]",
        "^": r"(?<![^\n])" if "m" in flags else "^",
        "$": r"(?![^\n])" if "m" in flags else r"(?=\n?$)",
    }
    return special.get(text) or (text if text in "|)" else _literal(text))


def _in_set(parts: list[str], at: int) -> str:
    part = parts[at]
    if part == "-":
        beside = [*parts[max(at - 1, 0) : at], *parts[at + 1 : at + 2]]
        is_range = len(beside) == 2 and not any(each[1:2] in (*_CLASS_PARTS, "p") for each in beside)
        return "-" if is_range else r"\-"
    return r"\-" if part == r"\-" else _escape(part) if len(part) > 1 else _literal(part)


def _escape(text: str) -> str:
    letter = text[1]
    if len(text) > 2 or letter in "ntrfv":
        return text
    if letter in _CLASS_PARTS:
        return _CLASS_PARTS[letter]
    if letter.isascii() and letter.isalnum():
        raise _UnequalError
    return _literal(letter)


def _literal(character: str) -> str:
    """Braces get a code, so that Nunjucks takes none of them for its own."""
    if character in "{}\n\r\u2028\u2029":
        return f"\\u{ord(character):04x}"
    return "\\" + character if character in _SYNTAX else character
