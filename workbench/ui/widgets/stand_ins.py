"""Qt's documents change some characters, so others stand in for those while a text is on screen."""

import re
from itertools import chain

AWKWARD = re.compile("[\r\0\u2028\u2029\ufdd0\ufdd1\ufeff\ufffc\ud800-\udfff]")
PICTURES = {"\r": "␍", "\0": "␀", "\u2028": "↵", "\u2029": "¶"}
_PRIVATE_USE = range(0xF0000, 0xFFFFE)


class StandIns:
    """A reversible mapping for one editor. A text whose every line ends in CRLF is shown, and goes on, that way."""

    def __init__(self, text: str) -> None:
        self._crlf = 0 < text.count("\r\n") == text.count("\n")
        self._shown_for: dict[int, str] = {}
        self._real_for: dict[int, str] = {}

    def to_screen(self, text: str, already_shown: str = "") -> str:
        text = text.replace("\r\n", "\n") if self._crlf else text
        # A character that is serving as a stand-in needs one of its own.
        serving = [chr(code) for code in self._real_for if chr(code) in text]
        for character in {*AWKWARD.findall(text), *serving}:
            if ord(character) not in self._shown_for:
                choices = chain(PICTURES.get(character, "\ufffd"), map(chr, _PRIVATE_USE))
                stand_in = next(
                    each
                    for each in choices
                    if each not in text and each not in already_shown and ord(each) not in self._real_for
                )
                self._shown_for[ord(character)], self._real_for[ord(stand_in)] = stand_in, character
        return text.translate(self._shown_for) if self._shown_for else text

    def to_real(self, shown: str) -> str:
        text = shown.translate(self._real_for) if self._real_for else shown
        return text.replace("\n", "\r\n") if self._crlf else text
