"""Plain text or Markdown. Only a field such as `{{ name }}` is more than text."""

import re

from workbench.core.i18n import tr
from workbench.exchange.imports.documents import Headed
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.template import with_fields
from workbench.exchange.imports.turns import said

_FIELD = re.compile(r"\{\{[ \t]*([^\W\d]\w*)[ \t]*\}\}")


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
