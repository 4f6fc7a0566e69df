"""What tells apart projects that have neither a name nor a file, such as pasted ones."""

import re

from workbench.project.blocks import TextBlock
from workbench.project.schema import Project

_LONGEST_TITLE = 28
_TAG = re.compile(r"\{[{%#].*?[}%#]\}")


def working_title(project: Project) -> str:
    """Its first words. The purpose goes first, as many prompts open with the same system text."""
    blocks = (*project.layers.get("purpose", ()), *project.layers.get("system", ()))
    for text in (block.text for block in blocks if isinstance(block, TextBlock)):
        if words := re.findall(r"\w[\w'’-]*", _TAG.sub(" ", text[:500])):
            title = " ".join(words)
            return title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
    return ""
