"""Several turns with one prompt."""

import threading
from collections.abc import Mapping
from typing import Any

from workbench.api.answering import Question
from workbench.api.asking import Asking
from workbench.api.recipe import Recipe
from workbench.core import errors
from workbench.core.i18n import tr
from workbench.project.desk import Desk, Round

_keeping = threading.Lock()  # not one for each, which could not be copied


class Conversation(Asking):
    """Tells each turn of the earlier ones, as the project's `memory` says. `Prompt.conversation` starts one.

    A turn that fails or is left early is forgotten. `copy.copy` gives a branch.
    """

    _recipe: Recipe
    _given: dict[str, Any]
    _desk: Desk

    def __init__(self) -> None:
        raise TypeError(tr("Start a conversation with prompt.conversation()."))

    @property
    def messages(self) -> list[dict[str, str]]:
        """Every input and its answer, in the shape of a history variable."""
        return [
            {"role": role, "content": text}
            for each in self._desk.rounds
            for role, text in (("user", each.purpose), ("assistant", each.answer.text))
        ]

    def _question(self, given: dict[str, Any], model: str | None, params: Mapping[str, Any]) -> Question:
        if not isinstance(given.get("input"), str) or not given["input"].strip():
            raise errors.InputError(tr("Each turn of a conversation needs a text as its “input”."))
        return Question(self._recipe, self._recipe.entry(model, params), self._given | given, self._desk, self._keep)

    def _keep(self, done: Round) -> None:
        with _keeping:
            if done.parent != self._desk.head:  # another turn ended meanwhile, of which this one's memory knows nothing
                done = done.model_copy(update={"parent": self._desk.head, "remembered": None})
            self._desk = self._desk.with_round(done)


def start_conversation(recipe: Recipe, given: dict[str, Any]) -> Conversation:
    conversation = Conversation.__new__(Conversation)
    conversation._recipe, conversation._given, conversation._desk = recipe, given, Desk()
    return conversation
