"""The likely fix for a call that failed because of its model or its connection."""

from collections.abc import Callable
from functools import partial

from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project.schema import split_model
from workbench.ui.widgets.notice import Link


def model_remedy(
    answer: Answer,
    choose_model: Callable[[], object],
    edit_connection: Callable[[str], object],
    *,
    has_connection: bool = True,
) -> list[Link]:
    kind, connection = answer.error.kind if answer.error else "", split_model(answer.model)[0]
    if kind in ("model_not_found", "context_too_large", "quota"):
        return [(tr("Choose a model…"), choose_model)]
    if connection != EMBEDDED_PRESET and (kind in ("auth", "network", "proxy") or not has_connection):
        return [(tr("Change key…") if kind == "auth" else tr("Edit connection…"), partial(edit_connection, connection))]
    return []
