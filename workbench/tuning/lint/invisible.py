"""Characters that the model reads and the author cannot see."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

from workbench.core.i18n import tr, trn
from workbench.project.blocks import Block, Engine, ExamplesBlock
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import literal_only

_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_REGIONAL_FLAG = "\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f"
_CANDIDATE = re.compile(
    f"{_REGIONAL_FLAG}|([\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u2064"
    f"\u2066-\u2069\u3164\ufeff\uffa0\U000e0000-\U000e007f{_SELECTORS}])"
)
_SELECTOR = re.compile(f"[{_SELECTORS}]")
_JOINERS = "\u200c\u200d"
_DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_LINE_BREAKS = "\x0b\x0c\x85\u2028\u2029"
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WITHOUT_SPACES = re.compile("[\u0e00-\u109f\u1780-\u18af]")  # Thai, Lao, Tibetan, Burmese, Khmer, Mongolian
_JOINED = re.compile("[\u0590-\u1cff\u2190-\u2bff\ua800-\uabff\ufb1d-\ufefc\U00010000-\U0001faff]")  # scripts and emoji
_SIDES = ("input", "output")


def invisible_characters(subject: Subject) -> Iterator[Finding]:
    for block, source in subject.texts():
        if strays := _strays(block.engine, source):
            change = partial(_cleaned, block.engine)
            fix = subject.text_fix(_label(len(strays)), block.key, change, automatic=True)
            location = subject.locate_characters(block.key, strays[0], strays[0] + 1)
            yield Finding("invisible-character", _message(source[strays[0]], len(strays)), location, fix=fix)
    for table in subject.example_blocks():
        found = [
            (row, side, getattr(example, side)[at])
            for row, example in enumerate(table.examples, 1)
            for side in _SIDES
            for at in _strays("static", getattr(example, side))
        ]
        if found:
            row, side, character = found[0]
            # An example may show how to deal with just such a text, so this fix wants a look.
            fix = subject.block_fix(_label(len(found)), table.key, _with_clean_examples)
            location = subject.locate(table.key, example=row, side=side)
            yield Finding("invisible-character", _message(character, len(found)), location, fix=fix)


def _message(first: str, count: int) -> str:
    return trn(
        "The model reads a character that you cannot see: {name}.",
        "The model reads {n} characters that you cannot see. The first is {name}.",
        count,
        name=f"U+{ord(first):04X} {unicodedata.name(first, '').lower()}".strip(),
    )


def _label(count: int) -> str:
    return tr("Remove it") if count == 1 else tr("Remove them")


def _strays(engine: Engine, source: str) -> list[int]:
    if not _CANDIDATE.search(source):
        return []
    has_right_to_left = bool(_RIGHT_TO_LEFT.search(source))
    return [
        found.start()
        for found in _CANDIDATE.finditer(literal_only(engine, source))
        if found[1] and not (has_right_to_left and found[1] in _DIRECTIONS) and not _has_a_job(source, found.start())
    ]


def _has_a_job(text: str, at: int) -> bool:
    character, before, after = text[at], text[max(at - 1, 0) : at], text[at + 1 : at + 2]
    if before and ((before == "{" and after in ("{", "%", "#")) or before == after == "`"):
        return True  # it keeps them from being a tag or a fence
    if character in _JOINERS:
        return bool(_JOINED.search(before + after))
    if _SELECTOR.match(character):
        return not _SELECTOR.match(before) and (not before.isascii() or after == "\u20e3")
    return character in "\u200b\u2060\u180e" and bool(_WITHOUT_SPACES.search(before + after))


def _cleaned(engine: Engine, source: str) -> str:
    characters = list(source)
    for at in _strays(engine, source):
        characters[at] = "\n" if source[at] in _LINE_BREAKS else ""
    return "".join(characters)


def _with_clean_examples(block: Block) -> Block:
    if not isinstance(block, ExamplesBlock):
        return block
    examples = (
        example.model_copy(update={side: _cleaned("static", getattr(example, side)) for side in _SIDES})
        for example in block.examples
    )
    return block.edited(examples=tuple(examples))
