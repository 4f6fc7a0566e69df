"""The pages of the manual, parsed."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for each in ("README*.md", "docs/*.md") for path in ROOT.glob(each))


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page, language=None):
    found = (each for each in _tokens(page) if each.type in ("fence", "code_block"))
    made = (Block(page, each.map[0] + 1, each.info.strip(), each.content) for each in found)
    return [each for each in made if language in (None, each.language)]


def passages(page):
    """The inline tokens of each paragraph, heading and cell."""
    return [each.children for each in _tokens(page) if each.type == "inline"]


def prose(passage):
    """Without markup and code."""
    return "".join({"text": each.content, "softbreak": " ", "code_inline": "`"}.get(each.type, "") for each in passage)


def code_spans(page):
    return [each.content for passage in passages(page) for each in passage if each.type == "code_inline"]


def links(page):
    """Those of pictures too."""
    tokens = (each for passage in passages(page) for each in passage if each.type in ("link_open", "image"))
    return [each.attrs.get("href") or each.attrs.get("src") for each in tokens]


def anchors(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    headings = (tokens[at + 1].children for at, each in enumerate(tokens) if each.type == "heading_open")
    titles = ("".join(each.content for each in heading) for heading in headings)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
