"""Plain text or Markdown. Only a field such as `{{ name }}` is more than text."""

import re

from workbench.core.i18n import tr
from workbench.exchange.imports.documents import Headed
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.template import Template, with_fields
from workbench.exchange.imports.turns import Said, said

_FIELD = re.compile(r"\{\{[ \t]*([^\W\d]\w*)[ \t]*\}\}")
_LIKE_A_FIELD = re.compile(rf"{_FIELD.pattern}|(?<![\w$\\{{}}])\{{[^\W\d]\w+\}}")
_MESSAGE = re.compile(r"""\brole["']?\s*[:=]\s*["'](?:system|user)["']|\[\s*\(["'](?:system|human|user)["'],""")


def read_text(document: Headed, draft: Draft) -> None:
    """A text with variables is the task. One without is the system text for the user's input."""
    head = dict(document.head)
    draft.take_title(head)
    draft.drop_fields(head)
    template = with_fields(document.body.strip("\n"), _FIELD, draft.variable)
    if any(isinstance(piece, str) and re.search(r"\{[{%]", piece) for piece in template.pieces):
        draft.drop(tr("Tags other than a plain {{ name }} are kept as text, and do nothing."))
    draft.awaits_input = template.literal is not None
    draft.turns = [said("system" if draft.awaits_input else "user", template)]
    note_idle_fields(draft)
    if _MESSAGE.search(document.body):
        draft.drop(tr("The messages in it stay text. To get them as messages, import only the list of them."))


def note_idle_fields(draft: Draft) -> None:
    """For text that is taken literally, but may have been meant as a template."""
    parts = (part for turn in draft.turns if isinstance(turn, Said) for part in turn.parts)
    texts = (piece for part in parts if isinstance(part, Template) for piece in part.pieces if isinstance(piece, str))
    if found := next(filter(None, map(_LIKE_A_FIELD.search, texts)), None):
        cause = tr("A field such as {field} stays text. If it is a variable, change its block's template engine.")
        draft.drop(cause.format(field=found[0]))
