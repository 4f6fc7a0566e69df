"""The blocks that a layer is made of."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, StrictBool, StrictInt, Tag

from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.core.suggest import did_you_mean
from workbench.project.base import Keyed, Lines, Node, is_lines, new_id

Engine = Literal["jinja2", "fstring", "static"]
BlockRole = Literal["system", "user", "assistant"]

BLOCK_KINDS = ("text", "examples", "image", "history")


class _Block(Keyed):
    id: Annotated[str, Field(min_length=1)] | None = Field(None, description="Given when the block is first edited.")
    name: str = ""
    enabled: StrictBool = True
    locked: StrictBool = Field(False, description="Slimming and the optimiser leave it as it is.")

    @property
    def key(self) -> str:
        return self.id or self._key

    def edited(self, **changes: Any) -> Self:
        return self.model_copy(update={"id": self.key, **changes})

    def duplicated(self) -> Self:
        return self.model_copy(update={"id": new_id()})


class TextBlock(_Block):
    text: Lines
    engine: Engine = "jinja2"
    role: BlockRole | None = Field(None, description="Starts a new message with this role.")
    translations: dict[str, Lines] = {}

    def locale_for(self, locale: str | None) -> str | None:
        """The translation that serves `locale`: its own, else that of its language. None is `text`."""
        known = {_normal(name): name for name in self.translations}
        wanted = _normal(locale or "")
        return known.get(wanted) or known.get(wanted.partition("-")[0])

    def text_for(self, locale: str | None) -> str:
        translated = self.locale_for(locale)
        return self.translations[translated] if translated else self.text

    def with_text(self, text: str, locale: str | None) -> Self:
        """Replaces the text that `text_for(locale)` gives."""
        translated = self.locale_for(locale)
        return (
            self.edited(translations={**self.translations, translated: text}) if translated else self.edited(text=text)
        )


def _normal(locale: str) -> str:
    return locale.strip().replace("_", "-").casefold()


class Example(Node):
    input: Lines
    output: Lines


class Selection(Node):
    """Chooses examples for each input. They are sent with the most useful last."""

    by: Literal["similar", "diverse", "random", "order"] = "similar"
    count: Annotated[StrictInt, Field(ge=1)] | None = Field(None, description="4 unless there is a budget of tokens.")
    tokens: Annotated[StrictInt, Field(ge=1)] | None = None
    seed: StrictInt = 0
    embeddings: Annotated[str, Field(pattern="^(lexical|local|.+/.+)$")] = Field(
        "lexical", description="By shared words; with the embedded model; or with CONNECTION/MODEL."
    )

    @property
    def needs_vectors(self) -> bool:
        return self.by in ("similar", "diverse") and self.embeddings != "lexical"


class _LabelledBlock(_Block):
    input_label: str = "Input:"
    output_label: str = "Output:"


class ExamplesBlock(_LabelledBlock):
    examples: tuple[Example, ...]
    written_as: Literal["messages", "text"] = Field("messages", alias="as")
    select: Selection | None = None

    def with_cell(self, row: int, side: str, text: str) -> Self:
        """The row after the last is a new example."""
        old = self.examples[row] if row < len(self.examples) else Example(input="", output="")
        return self.edited(
            examples=(*self.examples[:row], old.model_copy(update={side: text}), *self.examples[row + 1 :])
        )


class HistoryBlock(_LabelledBlock):
    history: str = Field(description="The variable that holds the messages.")


class ImageBlock(_Block):
    image: str = Field(description="A path in the project's folder. It may use variables.")


def _one_kind(value: Any) -> Any:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise ValueError(tr("A block must be an object or a text."))
    kinds = [kind for kind in BLOCK_KINDS if kind in value]
    if len(kinds) != 1:
        hint = "" if kinds else next(filter(None, (did_you_mean(name, BLOCK_KINDS) for name in value)), "")
        raise ValueError(tr("A block needs exactly one of: {kinds}.", kinds=listed(BLOCK_KINDS)) + hint)
    return value


def _tag(value: Any) -> str:
    return next(f"<{kind}>" for kind in BLOCK_KINDS if kind in value)


Block = TextBlock | ExamplesBlock | HistoryBlock | ImageBlock

# Tags appear in the places of validation errors, where the brackets tell them from field names.
StoredBlock = Annotated[
    Annotated[
        Annotated[TextBlock, Tag("<text>")]
        | Annotated[ExamplesBlock, Tag("<examples>")]
        | Annotated[HistoryBlock, Tag("<history>")]
        | Annotated[ImageBlock, Tag("<image>")],
        Discriminator(_tag),
    ],
    BeforeValidator(_one_kind, json_schema_input_type=str | Block),
]


def _block_list(value: Any) -> Any:
    if isinstance(value, str) or is_lines(value):
        return [{"text": value}]
    if not isinstance(value, list):
        raise ValueError(tr("A layer must be a text or a list of blocks."))
    return value


StoredBlocks = Annotated[
    tuple[StoredBlock, ...], BeforeValidator(_block_list, json_schema_input_type=str | list[str | Block])
]
