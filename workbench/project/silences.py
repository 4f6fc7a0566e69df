"""The lint findings that a project does not want to hear of."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from workbench.core.i18n import tr
from workbench.core.suggest import nearest_or_all
from workbench.project.base import Node

Rule = Literal[
    "unused-variable",
    "misspelt-variable",
    "single-braces",
    "invisible-character",
    "unclosed-tag",
    "unclosed-fence",
    "prefix-whitespace",
    "stop-in-prefix",
    "example-fails-check",
    "case-in-examples",
    "context-limit",
    "early-variable",
    "unreadable-cases",
]
RULES: tuple[Rule, ...] = get_args(Rule)


def _known_rule(name: Any) -> Any:
    if isinstance(name, str) and name not in RULES:
        raise ValueError(
            tr("“{name}” is not a lint rule that can be silenced.", name=name) + nearest_or_all(name, RULES)
        )
    return name


class Silence(Node):
    """Of one lint rule: everywhere, unless it names a block or a variable."""

    rule: Annotated[Rule, BeforeValidator(_known_rule)]
    block: str | None = Field(None, description="The block's id.")
    variable: str | None = None
