"""A rendered prompt: messages, a prefix, and all that was learnt on the way."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field

from workbench.core.errors import PromptError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.layers import Layer
from workbench.core.messages import Message, Span, joined
from workbench.core.tokens import estimate_tokens
from workbench.core.tools import ToolSpec
from workbench.rendering.outcome import Use
from workbench.rendering.problems import Problem

SEPARATOR = "\n\n"
_TOKENS_AROUND_A_MESSAGE = 5  # its role, and the marks of a chat template


@dataclass(frozen=True, slots=True)
class RenderedPrompt:
    messages: tuple[Message, ...]
    prefix: tuple[Span, ...]
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    variables: dict[str, Use]  # those that enabled blocks read, in order of first use
    files: tuple[str, ...]  # those that it reads in the project's folder
    tools: tuple[ToolSpec, ...] = ()  # to be offered natively
    may_call: bool = True
    stops: tuple[str, ...] = ()  # on top of the project's
    examples: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # the rows sent, from 0, by block

    @property
    def prefix_text(self) -> str:
        return joined(self.prefix)

    def spans(self) -> Iterator[Span]:
        for message in self.messages:
            yield from message.spans()
        yield from self.prefix

    def as_plain_text(self) -> list[Span]:
        """The prompt for raw completion: labelled texts, with the prefix last and nothing after it."""
        texts = []
        for message in self.messages:
            spans = list(message.spans())
            texts.append([added(f"{message.label} ", spans[0]), *spans] if message.label else spans)
        return join_spans([*texts, list(self.prefix)])

    def check(self, *, may_be_empty: bool = False) -> None:
        """Refuses a prompt that must not be sent."""
        if self.problems:
            raise PromptError("\n".join(map(str, self.problems)))
        if not (self.messages or self.prefix or may_be_empty):
            raise PromptError(tr("The prompt is empty, so there is nothing to send. Write something in a layer first."))


def added(text: str, beside: Span) -> Span:
    return Span(text, beside.layer, beside.block, "added", beside.line)


def join_spans(texts: Iterable[list[Span]]) -> list[Span]:
    spans: list[Span] = []
    for text in filter(None, texts):
        spans += [added(SEPARATOR, spans[-1]), *text] if spans else text
    return spans


def count_tokens(spans: Iterable[Span]) -> Counter[tuple[Layer, str]]:
    """Estimated tokens by layer and block."""
    texts: dict[tuple[Layer, str], list[str]] = {}
    for span in spans:
        texts.setdefault((span.layer, span.block), []).append(span.text)
    return Counter({place: estimate_tokens("".join(parts)) for place, parts in texts.items()})


def estimate_size(prompt: RenderedPrompt) -> int:
    """All that a model reads of it, in tokens."""
    tools = sum(estimate_tokens(format_json(asdict(tool), None)) for tool in prompt.tools)
    return count_tokens(prompt.spans()).total() + _TOKENS_AROUND_A_MESSAGE * len(prompt.messages) + tools
