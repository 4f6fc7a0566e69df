"""The project file, format 1."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, LONG_NAMES, Layer
from workbench.core.params import Params
from workbench.core.suggest import did_you_mean, nearest_or_all
from workbench.project.base import Keyed, Node
from workbench.project.blocks import Block, ExamplesBlock, StoredBlocks, TextBlock
from workbench.project.cases import StoredCases
from workbench.project.checks import Check
from workbench.project.desk import Desk, DeskRules, Memory
from workbench.project.silences import Silence
from workbench.project.tools import Agent, Tools

FORMAT = 1
MAIN_VARIANT = "main"
DEFAULT_MODEL = "local/smollm2-360m"
MOST_COLUMNS = 8  # that the window adds
MOST_REPEATS = 1000


def _short_layer_names(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    layers = {}
    for given, blocks in value.items():
        layer = LONG_NAMES.get(given, given)
        if layer not in LAYERS:
            hint = did_you_mean(given, [*LAYERS, *LONG_NAMES]) or nearest_or_all(given, LAYERS)
            raise ValueError(tr("“{name}” is not a layer.", name=given) + hint)
        if layer in layers:
            raise ValueError(tr("The layer “{name}” is given under both of its names.", name=layer))
        layers[layer] = blocks
    return layers


def _usable_blocks(layers: dict[Layer, tuple[Block, ...]]) -> dict[Layer, tuple[Block, ...]]:
    if not all(isinstance(block, TextBlock) for block in layers.get("prefix", ())):
        raise ValueError(tr("The prefix layer takes only text blocks."))
    ids = Counter(block.id for blocks in layers.values() for block in blocks if block.id)
    if twice := next((name for name, count in ids.items() if count > 1), None):
        raise ValueError(tr("Two blocks have the id “{id}”. Remove it from one of them.", id=twice))
    return layers


Layers = Annotated[dict[Layer, StoredBlocks], BeforeValidator(_short_layer_names), AfterValidator(_usable_blocks)]


def split_model(reference: str) -> tuple[str, str]:
    connection, _, model = reference.partition("/")
    if not connection or not model:
        raise ValueError(
            tr(
                "“{name}” is not a model. Write CONNECTION/MODEL, such as {example}.",
                name=reference,
                example=DEFAULT_MODEL,
            )
        )
    return connection, model


def _model_reference(reference: str) -> str:
    split_model(reference)
    return reference


class ModelEntry(Keyed):
    """One output column."""

    model: Annotated[str, AfterValidator(_model_reference)]
    params: Params = Params.model_construct()
    variant: str | None = None
    mode: Literal["chat", "raw"] = "chat"
    prefix: Literal["auto", "native", "emulated"] = "auto"
    own_stops: StrictBool = Field(False, description="The workbench applies the stop texts, and sends none.")

    @property
    def variant_name(self) -> str:
        return self.variant or MAIN_VARIANT


StoredModelEntry = Annotated[
    ModelEntry,
    BeforeValidator(
        lambda value: {"model": value} if isinstance(value, str) else value, json_schema_input_type=str | ModelEntry
    ),
]


class Source(Node):
    """Gives a variable its value from elsewhere."""

    file: str | None = None
    prompt: str | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.file is None) == (self.prompt is None):
            raise ValueError(tr("A source needs either “file” or “prompt”."))
        return self


class Variant(Node):
    layers: Layers = {}
    blocks: dict[str, str | list[str] | dict[str, Any]] = Field({}, description="The fields to override, by block id.")
    params: Params = Params.model_construct()
    tools: Tools | None = None
    output_schema: dict[str, Any] | None = None


class Column(Node):
    model: str
    variant: str | None = None
    answers: tuple[Answer, ...] = Field((), description="Oldest first.", fail_fast=True)


class Ruling(Node):
    """The user's own word on one answer to one case."""

    case: str = Field(description="The case's identity.")
    answer: Annotated[str, Field(pattern="^[0-9a-f]{1,16}$", description="A digest of the answer.")]
    passed: StrictBool


class Session(Node):
    """What the user was looking at."""

    preview: Literal["messages", "plain", "request"] = "messages"
    markdown: StrictBool = False
    scroll_together: StrictBool = False
    variant: str = MAIN_VARIANT
    columns: tuple[Column, ...] = Field((), fail_fast=True)  # each fault that is gathered takes memory
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1
    pinned: str | None = Field(None, description="The earlier evaluation that the Test view compares with.")
    overruled: tuple[Ruling, ...] = ()
    desk: Desk = Desk.model_construct()


_DEFAULT_PURPOSE: tuple[Block, ...] = (TextBlock.model_construct(text="{{ input }}"),)
_DEFAULT_MODELS = (ModelEntry.model_construct(model=DEFAULT_MODEL),)


class Project(Node):
    schema_address: str | None = Field(None, alias="$schema")
    format: Annotated[int, Field(ge=1, le=FORMAT)]
    id: str | None = None
    name: str = ""
    description: str = ""
    locale: str | None = Field(None, description="Chooses among the translations of text blocks.")
    layers: Layers
    variables: dict[str, Any] = {}
    sources: dict[str, Source] = {}
    params: Params = Params.model_construct()
    models: tuple[StoredModelEntry, ...] = ()
    variants: dict[str, Variant] = {}
    tools: Tools = ()
    agent: Agent | None = None
    desk: DeskRules = DeskRules.model_construct()
    memory: Memory = Memory.model_construct()
    output_schema: dict[str, Any] | None = None
    cases: StoredCases = []
    checks: tuple[Check, ...] = ()
    silenced: tuple[Silence, ...] = ()
    save_session: StrictBool = True
    session: Session = Session.model_construct()

    @classmethod
    def blank(cls) -> Self:
        return cls.model_validate({"format": FORMAT, "layers": {"system": ""}, "variables": {"input": ""}})

    def blocks(self, layer: Layer) -> tuple[Block, ...]:
        return self.layers.get(layer, _DEFAULT_PURPOSE if layer == "purpose" else ())

    def all_blocks(self) -> Iterator[tuple[Layer, Block]]:
        return ((layer, block) for layer in LAYERS for block in self.blocks(layer))

    def find(self, key: str) -> tuple[Layer, Block] | None:
        return next(((layer, block) for layer, block in self.all_blocks() if block.key == key), None)

    @property
    def needs_vectors(self) -> bool:
        blocks = (block for _, block in self.all_blocks() if isinstance(block, ExamplesBlock) and block.enabled)
        return any(block.select and block.select.needs_vectors for block in blocks)

    def columns(self) -> tuple[ModelEntry, ...]:
        return self.models or _DEFAULT_MODELS
