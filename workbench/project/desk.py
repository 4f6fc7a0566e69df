"""How a project works in rounds, and the rounds that its session keeps."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from workbench.core.answer import Answer, CarriedData
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.project.base import Node

Files = Mapping[str, str]  # texts by name, with "\n" for every line end
Changes = dict[str, str | None]  # the new text of each file that changed; None if it is gone
TEXT_NAME = "text"  # of a desk that was started from a text


class DeskRules(Node):
    whole_answers: StrictBool = Field(False, description="An answer without code block or edits is the new text.")


class Memory(Node):
    """What a round is told of the earlier ones."""

    kind: Literal["buffer", "window", "summary", "facts"] = "buffer"
    keep: Annotated[StrictInt, Field(ge=0)] = Field(
        4, description="The latest rounds that stay whole. A buffer keeps all."
    )
    model: str | None = Field(
        None, pattern=".+/.+", description="It writes summaries and facts. By default, the round's."
    )


class Remembered(Node):
    kind: Literal["summary", "facts"] = "summary"
    rounds: Annotated[StrictInt, Field(ge=0)] = Field(0, description="How many rounds it takes in.")
    summary: str = ""
    facts: dict[str, str] = Field({}, description="By entity.")

    def is_of(self, kind: str) -> bool:
        """After a change to another kind of memory, it starts again from the rounds."""
        return self.kind == kind


class ToolUse(Node):
    id: str
    name: str
    arguments: Any  # an object, or the model's text when that is none
    result: str | None = None  # None until it has run
    is_error: StrictBool = False
    approved: StrictBool | None = Field(None, description="The user's word on a command.")

    @property
    def written(self) -> str:
        """Its arguments as a text."""
        return as_text(self.arguments)


class Step(Node):
    """A call of the model that was not the round's last."""

    run: str = Field("", description="Its id in the history.")
    text: str = ""
    uses: tuple[ToolUse, ...] = ()
    report: str = Field("", description="What the model was told about an edit that did not apply.")
    changes: Changes = {}
    carried: CarriedData | None = None


class Link(Node):
    """Another prompt's answer, which a variable took."""

    variable: str
    prompt: str
    text: str


class Round(Node):
    id: str
    parent: str | None = None
    purpose: str
    links: tuple[Link, ...] = ()
    steps: tuple[Step, ...] = ()
    answer: Answer  # the final text, every tool call, and the summed usage
    prose: str | None = Field(None, description="The answer without the parts that were applied, if any were.")
    changes: Changes = Field({}, description="Those of its steps and its answer together.")
    report: str = Field("", description="Why the answer's edit changed nothing.")
    remembered: Remembered | None = None

    @property
    def reply(self) -> str:
        return self.answer.text if self.prose is None else self.prose

    @property
    def lone_answer(self) -> Answer:
        """Of a round outside any desk, with the files that its tools saved."""
        return self.answer.model_copy(update={"desk": changed({}, [self.changes]) or None})

    @property
    def counts(self) -> bool:
        """One that failed or was stopped changes nothing, and later rounds are not told of it."""
        return self.answer.finish not in ("error", "cancelled")


class Origin(Node):
    """Where a file of the desk came from."""

    path: str | None = Field(None, description="Only for a file in the project's folder.")
    digest: str = Field(description="Of its bytes when they were last read or written.")


class Desk(Node):
    """The rounds form a tree, and `head` is the one that the next will follow."""

    original: dict[str, str] = {}
    origins: dict[str, Origin] = {}
    rounds: tuple[Round, ...] = ()
    head: str | None = None
    model: str | None = None

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        known: set[str | None] = {None}
        for each in self.rounds:
            if each.id in known or each.parent not in known:
                raise ValueError(tr("The round “{id}” occurs twice, or before the one that it follows.", id=each.id))
            known.add(each.id)
        if self.head not in known:
            raise ValueError(tr("There is no round “{id}”.", id=self.head))
        return self

    def line(self, last: str | None) -> list[Round]:
        """The rounds from the start up to that one."""
        by_id, found = {each.id: each for each in self.rounds}, []
        while last is not None:
            found.append(by_id[last])
            last = found[-1].parent
        return found[::-1]

    def counted(self, last: str | None) -> list[Round]:
        """Those of that line that later rounds are told of."""
        return [each for each in self.line(last) if each.counts]

    def ends(self) -> list[Round]:
        """The last round of each branch."""
        followed = {each.parent for each in self.rounds}
        return [each for each in self.rounds if each.id not in followed]

    def with_round(self, new: Round) -> Self:
        return self.model_copy(update={"rounds": (*self.rounds, new), "head": new.id})


def changed(files: Files, changes: Iterable[Changes]) -> dict[str, str]:
    result: dict[str, str | None] = dict(files)
    for each in changes:
        result |= each
    return {name: text for name, text in result.items() if text is not None}


def changes_between(old: Files, new: Files) -> Changes:
    return {name: new.get(name) for name in {**old, **new} if old.get(name) != new.get(name)}


def files_after(original: Files, rounds: Sequence[Round]) -> dict[str, str]:
    return changed(original, (each.changes for each in rounds))
